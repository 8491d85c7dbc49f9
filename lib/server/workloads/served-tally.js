'use strict';
// A tally of the answers as the server has counted them, for a client that we cannot look into.
const { missOf } = require('../outcomes.js');
const { Tally } = require('../tally.js');

class ServedTally extends Tally {
  #expected;
  /** @type {Record<string, number>} */
  #known = {};

  /** @param {string[] | undefined} expected */
  constructor(expected) {
    super();
    this.#expected = expected;
  }

  /** @param {import('../served.js').Served} served */
  update({ statuses }) {
    const answers = Object.entries(statuses).map(([outcome, times]) => ({
      outcome,
      miss: missOf(outcome, this.#expected),
      times: times - (this.#known[outcome] ?? 0),
    }));
    this.#known = statuses;
    if (answers.length > 0) this.add({}, answers);
  }
}

module.exports = { ServedTally };
