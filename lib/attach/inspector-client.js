'use strict';
// A session with the inspector of another process, and through it with that process's Workers.
const { once } = require('node:events');
const http = require('node:http');
const net = require('node:net');
const { json } = require('node:stream/consumers');
const { WebSocket } = require('ws');
const { asciiJson } = require('../ascii-json.js');
const { native } = require('../native/load.js');
const { Requests } = require('../requests.js');
const { threadIdOf } = require('../threads/inspector.js');

/** @typedef {(method: string, params?: object) => Promise<any>} Post */

/** The inspector's own thread answers this, whatever the program is doing. */
const LIST_MS = 2000;
/** The message of a request whose thread has ended, or has closed its inspector. */
const HUNG_UP = 'its inspector hung up';

/** @type {Set<number | undefined>} The ports that this process has connected from. */
const ownPorts = new Set();

/**
 * Passed as `createConnection`, it also keeps any proxy in the environment from being asked.
 * @type {any}
 */
const createConnection = (/** @type {net.TcpNetConnectOpts} */ { host, port }) => {
  const socket = net.connect({ host, port: Number(port), noDelay: true });
  return socket.once('connect', () => ownPorts.add(socket.localPort));
};

/**
 * @param {{ host: string, port: number }} listener
 * @returns {Promise<string | undefined>} Where to connect, if that is an inspector.
 */
async function inspectorUrlOf(listener) {
  const host = { '0.0.0.0': '127.0.0.1', '::': '::1' }[listener.host] ?? listener.host;
  const authority = `${net.isIPv6(host) ? `[${host}]` : host}:${listener.port}`;
  try {
    const options = { createConnection, signal: AbortSignal.timeout(LIST_MS) };
    const [response] = await once(http.get(`http://${authority}/json/list`, options), 'response');
    const [{ type, id }] = /** @type {{ type: string, id: string }[]} */ (await json(response));
    return type === 'node' ? `ws://${authority}/${encodeURIComponent(id)}` : undefined;
  } catch {
    return undefined;
  }
}

/** A session with one thread. */
class Session extends Requests {
  /** @param {(message: string) => void} deliver */
  constructor(deliver) {
    super((request) => deliver(asciiJson(request)));
  }

  /** @type {Post} */
  post = async (method, params) => {
    const { result, error } = await this.send({ method, params });
    if (error) throw new Error(error.message);
    return result;
  };

  hangUp = () => this.end({ error: { message: HUNG_UP } });
}

class InspectorClient {
  #socket;
  #main;
  /** @type {Map<string, Session & { threadId: number }>} */
  #workers = new Map();

  /** @param {string} url */
  static async connect(url) {
    const client = new InspectorClient(
      new WebSocket(url, { perMessageDeflate: false, createConnection }),
    );
    await once(client.#socket, 'open');
    return client;
  }

  /** @param {WebSocket} socket */
  constructor(socket) {
    this.#socket = socket;
    this.#main = new Session((message) => socket.send(message));
    this.post = this.#main.post;
    this.hasHungUp = new Promise((resolve) => socket.on('close', resolve));
    let descriptor = -1;
    socket.on('upgrade', (response) => (descriptor = Reflect.get(response.socket, '_handle').fd));
    socket.on('message', (data) => {
      // The inspector holds a message back until its last one has been acknowledged.
      if (socket.readyState === socket.OPEN) native.acknowledgeNow(descriptor);
      this.#receive(JSON.parse(String(data)));
    });
    socket.on('error', () => socket.terminate());
    socket.on('close', () =>
      [this.#main, ...this.#workers.values()].forEach((one) => one.hangUp()),
    );
  }

  /** @param {{ id: number, method?: string, params: any }} message */
  #receive(message) {
    const { method, params } = message;
    const sessionId = params?.sessionId;
    if (method === 'NodeWorker.attachedToWorker') {
      const worker = new Session((text) =>
        this.post('NodeWorker.sendMessageToWorker', { sessionId, message: text }).catch(() =>
          worker.hangUp(),
        ),
      );
      const threadId = threadIdOf(params.workerInfo);
      this.#workers.set(sessionId, Object.assign(worker, { threadId }));
    } else if (method === 'NodeWorker.receivedMessageFromWorker')
      this.#workers.get(sessionId)?.receive(JSON.parse(params.message));
    else if (method === 'NodeWorker.detachedFromWorker') this.#workers.get(sessionId)?.hangUp();
    else this.#main.receive(message);
  }

  /** @returns {Promise<{ threadId: number, post: Post }[]>} One for each Worker that runs now. */
  async workers() {
    await this.post('NodeWorker.enable', { waitForDebuggerOnStart: false });
    return [...this.#workers.values()];
  }

  close() {
    this.#socket.terminate();
  }
}

module.exports = { HUNG_UP, InspectorClient, inspectorUrlOf, ownPorts };
