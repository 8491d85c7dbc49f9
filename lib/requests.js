'use strict';
// Matches replies to requests by their ids. It runs inside heaps that are being measured, where a
// library's objects would count as the program's.

class Requests {
  #lastId = 0;
  /** @type {Map<number, (reply: any) => void>} */
  #waiting = new Map();
  /** @type {object | undefined} */
  #lastReply;
  #deliver;

  /** @param {(request: { id: number }) => void} deliver */
  constructor(deliver) {
    this.#deliver = deliver;
  }

  /**
   * @param {object} request
   * @returns {Promise<any>} The reply.
   */
  send(request) {
    return new Promise((resolve) => {
      if (this.#lastReply) return resolve(this.#lastReply);
      this.#waiting.set(++this.#lastId, resolve);
      this.#deliver({ id: this.#lastId, ...request });
    });
  }

  /** @param {{ id: number }} reply */
  receive(reply) {
    this.#waiting.get(reply.id)?.(reply);
    this.#waiting.delete(reply.id);
  }

  /** @param {object} reply For all requests that wait, and for any later ones. */
  end(reply) {
    this.#lastReply = reply;
    for (const id of this.#waiting.keys()) this.receive({ ...reply, id });
  }
}

module.exports = { Requests };
