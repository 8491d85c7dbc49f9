'use strict';
// The requests of a hunt on one route.
const { codedError, messageOf } = require('../errors.js');
const { runInLanes } = require('../hunt/lanes.js');

/**
 * @typedef {object} Request
 * @property {string} url
 * @property {string} method
 * @property {Record<string, string>} headers
 * @property {Buffer} [body]
 * @property {number} concurrency
 * @property {number} timeoutMs
 * @property {number} [expectStatus] The only status that is not an error.
 */

const PLACEHOLDER = '{{i}}';
/** A hunt that gets only errors measures the error page, and must not call the route clean. */
const MAX_ERRORS = { atFirst: 50, inARow: 500 };

/**
 * @param {string} text
 * @param {number} i
 */
const fillIn = (text, i) => text.replaceAll(PLACEHOLDER, String(i));

class Traffic {
  /** @type {Record<string, number>} */
  statuses = {};
  errors = 0;
  #request;
  #client;
  #agent;
  #errorsInARow = 0;
  #answers = 0;

  /** @param {Request} request */
  constructor(request) {
    this.#request = request;
    this.#client = request.url.startsWith('https:') ? require('node:https') : require('node:http');
    // The server is the one that this command has just started, so its certificate needs no check.
    this.#agent = new this.#client.Agent({
      keepAlive: true,
      maxSockets: request.concurrency,
      rejectUnauthorized: false,
    });
  }

  /**
   * @param {number} i
   * @returns {Promise<number>} The status.
   */
  #exchange(i) {
    const { url, method, body, timeoutMs } = this.#request;
    const headers = Object.fromEntries(
      Object.entries(this.#request.headers).map(([name, value]) => [name, fillIn(value, i)]),
    );
    // Latin-1 leaves every other byte as it is.
    const content = body && Buffer.from(fillIn(body.toString('latin1'), i), 'latin1');
    if (content) headers['content-length'] = String(content.length);
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => {
        reject(
          codedError(
            'SERVER_TIMEOUT',
            `${method} ${fillIn(url, i)} got no complete answer within ${timeoutMs} ms. If the route is just slow, raise --request-timeout.`,
          ),
        );
        request.destroy();
      }, timeoutMs);
      const request = this.#client.request(
        fillIn(url, i),
        { method, headers, agent: this.#agent },
        (response) => {
          response
            .on('error', reject)
            .on('end', () => resolve(Number(response.statusCode)))
            .resume();
        },
      );
      request.on('close', () => clearTimeout(timer));
      // The server closes idle connections, and a snapshot makes them idle for long.
      request.on('error', (error) =>
        request.reusedSocket && !this.#isClosed ? resolve(this.#exchange(i)) : reject(error),
      );
      request.end(content);
    });
  }

  #isClosed = false;

  /** @param {number} i */
  #send = async (i) => {
    const { method, url, expectStatus } = this.#request;
    const outcome = await this.#exchange(i).catch((error) => {
      if (error.code === 'ERR_HEAPLINE_SERVER_TIMEOUT') this.close();
      if (this.#isClosed) throw error;
      return String(error.code ?? messageOf(error));
    });
    this.statuses[outcome] = (this.statuses[outcome] ?? 0) + 1;
    this.#answers++;
    const isError =
      expectStatus === undefined
        ? typeof outcome === 'string' || outcome >= 400
        : outcome !== expectStatus;
    this.errors += Number(isError);
    this.#errorsInARow = isError ? this.#errorsInARow + 1 : 0;
    if (
      this.#errorsInARow >= (this.errors === this.#answers ? MAX_ERRORS.atFirst : MAX_ERRORS.inARow)
    )
      throw this.#onlyErrors(`${method} ${url}`);
  };

  /** @param {string} route */
  #onlyErrors(route) {
    const seen = Object.entries(this.statuses)
      .map(([status, count]) => `${status} × ${count}`)
      .join(', ');
    return codedError(
      'SERVER_ERRORS',
      `The server answers ${route} only with errors (${seen}). Check the URL, headers and body, or pass --expect-status to hunt in the error itself.`,
    );
  }

  /** For a hunt that was too short to reach the limit above. */
  throwIfOnlyErrors() {
    if (this.errors === this.#answers)
      throw this.#onlyErrors(`${this.#request.method} ${this.#request.url}`);
  }

  /** @param {{ first: number, count: number }} batch */
  send = ({ first, count }) => runInLanes(first, count, this.#request.concurrency, this.#send);

  close() {
    this.#isClosed = true;
    this.#agent.destroy();
  }
}

module.exports = { Traffic, fillIn };
