'use strict';
// The link between `heapline hunt` and a server's or a scenario's process: calls in both
// directions, as lines of JSON over a local socket.
const { codedError, isCoded, messageOf, rebuild } = require('../errors.js');

/** @typedef {Record<string, (argument: any) => unknown>} Handlers */

class Channel {
  #socket;
  #handlers;
  #lastId = 0;
  #isClosed = false;
  /** @type {Map<number, { resolve: (value: any) => void, reject: (error: unknown) => void }>} */
  #pending = new Map();

  /**
   * @param {import('node:net').Socket} socket
   * @param {Handlers} handlers
   */
  constructor(socket, handlers) {
    this.#socket = socket;
    this.#handlers = handlers;
    let partial = '';
    socket.setEncoding('utf8').on('data', (text) => {
      const lines = (partial + text).split('\n');
      partial = lines.pop() ?? '';
      for (const line of lines) void this.#receive(JSON.parse(line));
    });
    socket.on('error', () => {}); // 'close' follows.
    socket.on('close', () => {
      this.#isClosed = true;
      for (const { reject } of this.#pending.values()) reject(this.#closedError());
    });
  }

  #closedError() {
    return codedError('SERVER_CRASHED', 'The server ended in mid-hunt.');
  }

  /** @param {object} message */
  #send(message) {
    if (!this.#isClosed) this.#socket.write(`${JSON.stringify(message)}\n`);
  }

  /** @param {{ id: number, method?: string, value?: unknown, error?: object }} message */
  async #receive({ id, method, value, error }) {
    if (method === undefined) {
      const caller = this.#pending.get(id);
      this.#pending.delete(id);
      return error ? caller?.reject(rebuild(error)) : caller?.resolve(value);
    }
    try {
      this.#send({ id, value: await this.#handlers[method](value) });
    } catch (failure) {
      this.#send({
        id,
        error: {
          code: isCoded(failure) ? failure.code : 'ERR_HEAPLINE_INTERNAL',
          message: messageOf(failure),
        },
      });
    }
  }

  /**
   * @param {string} method
   * @param {unknown} [value]
   * @returns {Promise<any>}
   */
  call(method, value) {
    return new Promise((resolve, reject) => {
      if (this.#isClosed) return reject(this.#closedError());
      this.#pending.set(++this.#lastId, { resolve, reject });
      this.#send({ id: this.#lastId, method, value });
    });
  }

  /**
   * @param {number} timeoutMs
   * @param {string} method
   * @param {() => Error} explainSilence
   * @returns {Promise<any>}
   */
  callWithin(timeoutMs, method, explainSilence) {
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => reject(explainSilence()), timeoutMs);
      this.call(method)
        .then(resolve, reject)
        .finally(() => clearTimeout(timer));
    });
  }
}

module.exports = { Channel };
