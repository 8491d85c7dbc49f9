'use strict';
// The link between `heapline hunt` and a server's or a scenario's process: calls in both
// directions, as lines of JSON over a local socket.
const { codedError, isCoded, messageOf, rebuild } = require('../errors.js');
const { Requests } = require('../requests.js');

/** @typedef {Record<string, (argument: any) => unknown>} Handlers */

class Channel {
  #socket;
  #handlers;
  #requests = new Requests((request) => this.#send(request));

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
    socket.on('close', () => this.#requests.end({ isClosed: true }));
  }

  /** @param {object} message */
  #send(message) {
    if (!this.#socket.destroyed) this.#socket.write(`${JSON.stringify(message)}\n`);
  }

  /** @param {{ id: number, method?: string, value?: unknown }} message */
  async #receive(message) {
    const { id, method, value } = message;
    if (method === undefined) return this.#requests.receive(message);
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
  async call(method, value) {
    const reply = await this.#requests.send({ method, value });
    if (reply.isClosed) throw codedError('SERVER_CRASHED', 'The server ended in mid-hunt.');
    if (reply.error) throw rebuild(reply.error);
    return reply.value;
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
