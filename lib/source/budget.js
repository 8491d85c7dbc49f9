'use strict';
// How much of its large scripts one result may parse. A node takes about 400 bytes, with its scopes.

const NODES = { main: 70_000, bounds: 25_000, callees: 25_000 };
/** The nearest pieces that have a name are parsed. The first few are, even if the budget is spent. */
const PIECES_PER_NAME = { most: 48, least: 2 };

class Budget {
  #left;
  /** @type {keyof typeof NODES} */
  #account = 'main';

  constructor(nodes = NODES) {
    this.#left = { ...nodes };
  }

  /** @param {number} nodes */
  spend(nodes) {
    this.#left[this.#account] -= nodes;
  }

  get isSpent() {
    return this.#left[this.#account] <= 0;
  }

  /** Whether code that could have a bound in it may have been left unread. */
  get hasMissedBounds() {
    return this.#left.bounds <= 0;
  }

  get piecesPerName() {
    if (!this.isSpent) return PIECES_PER_NAME.most;
    return this.#account === 'main' ? PIECES_PER_NAME.least : 0;
  }

  /**
   * For work that follows calls from function to function, and so could lead through a whole
   * bundle. It has an account of its own, and sees only what is parsed already once that is spent.
   * @template Result
   * @param {'bounds' | 'callees'} account
   * @param {() => Result} work
   */
  aside(account, work) {
    const before = this.#account;
    this.#account = account;
    try {
      return work();
    } finally {
      this.#account = before;
    }
  }
}

module.exports = { Budget };
