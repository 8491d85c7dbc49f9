'use strict';
// Makes a number of calls, several at a time.

/**
 * Each lane is one async function for as long as the lanes live, as a caller's own loop would be.
 * So whatever a call chains to its caller's async context builds up from one batch to the next.
 */
class Lanes {
  #call;
  #next = 0;
  #end = 0;
  #busy = 0;
  /** @type {(() => void)[]} What starts each idle lane. */
  #idle;
  /** @type {{ resolve: () => void, reject: (error: unknown) => void } | undefined} */
  #batch;

  /**
   * @param {number} concurrency
   * @param {(i: number) => unknown} call
   */
  constructor(concurrency, call) {
    this.#call = call;
    this.#idle = Array.from({ length: concurrency }, () => () => void this.#lane());
  }

  async #lane() {
    try {
      for (;;) {
        while (this.#next < this.#end) await this.#call(this.#next++);
        await new Promise((resolve) => {
          this.#idle.push(() => resolve(undefined));
          if (--this.#busy === 0) this.#batch?.resolve();
        });
      }
    } catch (error) {
      this.#next = Infinity;
      this.#batch?.reject(error);
    }
  }

  /**
   * After a failure it starts no more calls.
   * @param {number} first
   * @param {number} count
   * @returns {Promise<void>}
   */
  run(first, count) {
    return new Promise((resolve, reject) => {
      if (count === 0) return resolve();
      [this.#next, this.#end, this.#batch] = [first, first + count, { resolve, reject }];
      const starters = this.#idle.splice(0, count);
      this.#busy = starters.length;
      for (const start of starters) start();
    });
  }
}

/** @type {(first: number, count: number, concurrency: number, call: (i: number) => unknown) => Promise<void>} */
const runInLanes = (first, count, concurrency, call) =>
  new Lanes(concurrency, call).run(first, count);

module.exports = { Lanes, runInLanes };
