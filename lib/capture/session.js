'use strict';
// The life of a native recorder: running until it is stopped, or until a debugger ends it.
const { codedError, isCoded } = require('../errors.js');

class Session {
  #name;
  #ticket;
  #stop;
  /** @type {'running' | 'stopped' | import('../errors.js').CodedError} */
  #state = 'running';

  /**
   * @param {string} name
   * @param {number} ticket
   * @param {(ticket: number) => void} stop
   */
  constructor(name, ticket, stop) {
    this.#name = name;
    this.#ticket = ticket;
    this.#stop = stop;
  }

  /**
   * @template T
   * @param {(ticket: number) => T} call
   * @returns {T}
   */
  use(call) {
    if (this.#state === 'stopped') {
      throw codedError(
        'ALREADY_STOPPED',
        `This ${this.#name} has already stopped. Use what stop() returned, or start a new one.`,
      );
    }
    if (this.#state !== 'running') throw this.#state;
    try {
      return call(this.#ticket);
    } catch (error) {
      throw this.#failed(error);
    }
  }

  /** @param {unknown} error */
  #failed(error) {
    this.#state = isCoded(error, 'INTERRUPTED') ? error : 'running';
    if (this.#state !== 'running') this.#stop(this.#ticket);
    return error;
  }

  /**
   * Stops only if the call succeeds, so that a failed write can be tried again.
   * @template T
   * @param {() => T | Promise<T>} call
   * @returns {Promise<T>}
   */
  async finish(call) {
    const result = this.use(call);
    this.#state = 'stopped';
    try {
      const value = result instanceof Promise ? await result : result;
      this.#stop(this.#ticket);
      return value;
    } catch (error) {
      throw this.#failed(error);
    }
  }

  discard() {
    if (this.#state !== 'running') return;
    this.#state = 'stopped';
    this.#stop(this.#ticket);
  }
}

module.exports = { Session };
