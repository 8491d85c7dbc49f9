'use strict';
// Requests over HTTP/1.1 or HTTP/2, with or without TLS, behind one interface. Nothing is ever sent
// twice: a request that fails may have been handled all the same.
const { Readable } = require('node:stream');
const zlib = require('node:zlib');

/** @typedef {{ method: string, url: string, headers: Record<string, string> }} Head */
/** @typedef {{ status: number, headers: import('node:http').IncomingHttpHeaders, body: Readable }} Answer */
/** @typedef {{ upload: import('node:stream').Writable, answer: Promise<Answer>, hangUp: () => void }} Exchange */

/** As a browser does. Without it, a server's compression would never run. */
const ACCEPTED = {
  'accept-encoding': `gzip, deflate, br${'createZstdDecompress' in zlib ? ', zstd' : ''}`,
};
const MAX_HEADER_BYTES = 4 * 2 ** 20;
/**
 * Servers close a connection that is idle for some seconds, as during a snapshot. We close it
 * first.
 */
const IDLE_MS = 2000;
/** The server is the one that this command has just started, so its certificate needs no check. */
const TLS = { rejectUnauthorized: false };
const ONLY_IN_HTTP1 = /^(connection|host|keep-alive|transfer-encoding|upgrade)$/;

class Http1Client {
  #module;
  #agent;

  /**
   * @param {URL} origin
   * @param {boolean} keepAlive
   */
  constructor({ protocol }, keepAlive) {
    this.#module = protocol === 'https:' ? require('node:https') : require('node:http');
    this.#agent = new this.#module.Agent({ keepAlive, timeout: IDLE_MS, ...TLS });
  }

  /**
   * @param {Head} head
   * @returns {Exchange}
   */
  open({ method, url, headers }) {
    const upload = this.#module.request(url, {
      method,
      // Without a keep-alive agent Node would send `Connection: close`, and the server would expect
      // the client to go.
      headers: { connection: 'keep-alive', ...ACCEPTED, ...headers },
      agent: this.#agent,
      maxHeaderSize: MAX_HEADER_BYTES,
    });
    const answer = new Promise((resolve, reject) => {
      /** @type {(message: import('node:http').IncomingMessage, body: Readable) => void} */
      const accept = ({ statusCode: status, headers }, body) => resolve({ status, headers, body });
      upload.on('error', reject).on('response', (message) => accept(message, message));
      for (const event of ['upgrade', 'connect'])
        upload.on(event, (message, socket) => {
          socket.destroy();
          accept(message, Readable.from([]));
        });
    });
    return { upload, answer, hangUp: () => upload.destroy() };
  }

  close() {
    this.#agent.destroy();
  }
}

class Http2Client {
  #origin;
  #keepAlive;
  /** @type {Set<import('node:http2').ClientHttp2Session>} */
  #sessions = new Set();

  /**
   * @param {URL} origin
   * @param {boolean} keepAlive
   */
  constructor(origin, keepAlive) {
    this.#origin = origin;
    this.#keepAlive = keepAlive;
  }

  #session() {
    const usable =
      this.#keepAlive && [...this.#sessions].find((one) => !one.closed && !one.destroyed);
    if (usable) return usable;
    const session = require('node:http2').connect(this.#origin, {
      ...TLS,
      maxSendHeaderBlockLength: MAX_HEADER_BYTES,
      maxHeaderListPairs: 4096,
      maxSessionMemory: 1024,
      settings: { maxHeaderListSize: MAX_HEADER_BYTES },
    });
    this.#sessions.add(session);
    // Each of its streams gets the error too.
    session.on('error', () => {}).on('close', () => this.#sessions.delete(session));
    return session.setTimeout(IDLE_MS, () => session.close()) ?? session;
  }

  /**
   * @param {Head} head
   * @returns {Exchange}
   */
  open({ method, url, headers }) {
    const { pathname, search, host } = new URL(url);
    const session = this.#session();
    const fields = Object.entries({ ...ACCEPTED, ...headers }).filter(
      ([name]) => !ONLY_IN_HTTP1.test(name),
    );
    const upload = session.request(
      {
        ':method': method,
        ':path': pathname + search,
        ':authority': headers.host ?? host,
        ...Object.fromEntries(fields),
      },
      { endStream: !(Number(headers['content-length']) > 0) },
    );
    const answer = new Promise((resolve, reject) => {
      upload
        .on('error', reject)
        .on('close', () =>
          reject(Object.assign(new Error('stream closed'), { code: 'ECONNRESET' })),
        )
        .on('response', ({ ':status': status, ...headers }) =>
          resolve({ status, headers, body: upload }),
        );
    });
    // A server ends a session in which many streams are reset. So a request that is to be hung up
    // on has a session of its own, and destroys that.
    return { upload, answer, hangUp: () => (this.#keepAlive ? upload : session).destroy() };
  }

  close() {
    for (const session of this.#sessions) session.destroy();
  }
}

/** @typedef {Http1Client | Http2Client} Client */

/**
 * @param {string} url
 * @param {{ isHttp2: boolean, keepAlive: boolean }} options
 * @returns {Client}
 */
const createClient = (url, { isHttp2, keepAlive }) =>
  new (isHttp2 ? Http2Client : Http1Client)(new URL(new URL(url).origin), keepAlive);

module.exports = { createClient, TLS, MAX_HEADER_BYTES };
