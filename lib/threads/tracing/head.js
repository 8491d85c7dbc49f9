'use strict';
// Watches the variable that has a chain's head. Code that sets it and restores it does no harm. The
// chain grows each time that the event loop turns with a new object left in it.
const { delay } = require('../../native/loop.js');
const { isUsersFrame } = require('../../text/whose-code.js');

/** @typedef {import('./stacks.js').Stack} Stack */

class HeadWatch {
  #onLeft;
  /** @type {{ stack: Stack, value?: unknown }[]} In this turn of the loop. */
  #writes = [];

  /** @param {(stack: Stack, value: object) => void} onLeft */
  constructor(onLeft) {
    this.#onLeft = onLeft;
  }

  /**
   * Call just before the variable is set.
   * @param {Stack} stack
   * @param {() => unknown} read
   */
  noteWrite(stack, read) {
    const [earlier, before] = [this.#writes.at(-1), read()];
    if (earlier) earlier.value = before;
    else void delay(0).then(() => this.#endTurn(before, read()));
    this.#writes.push({ stack });
  }

  /**
   * @param {unknown} atStart
   * @param {unknown} left
   */
  #endTurn(atStart, left) {
    const writes = this.#writes.splice(0);
    if (left === atStart || typeof left !== 'object' || left === null) return;
    const last = writes[writes.length - 1];
    // The last write may only have restored what the user's code had set.
    const { stack } =
      writes.findLast(
        (one) => (one === last || one.value === left) && one.stack.calls.some(isUsersFrame),
      ) ?? last;
    this.#onLeft({ ...stack, calls: [...new Set([last.stack.calls[0], ...stack.calls])] }, left);
  }
}

module.exports = { HeadWatch };
