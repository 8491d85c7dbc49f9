'use strict';
// A sampling profile, from a running sampler or from a file.
const { checkArgument, is } = require('../options.js');
const { bottomUp, functionCosts, linkCalls, topDown } = require('./call-tree.js');

/**
 * @typedef {object} ProfileData
 * @property {import('./call-tree.js').RecordedCall[]} calls
 * @property {number[]} samples Four numbers each: call id, scaled bytes, ordinal, the object's own bytes.
 * @property {Pick<import('../types').Profile, 'interval' | 'includeCollected' | 'durationMs' | 'gc'>} [notes]
 */

/** @typedef {import('../types').Profile} PublicProfile */

/** @implements {PublicProfile} */
class Profile {
  /** @readonly */
  kind = 'profile';
  #calls;

  /**
   * @param {ProfileData} data
   * @param {string} [file]
   */
  constructor({ calls, notes }, file) {
    this.#calls = linkCalls(calls);
    this.file = file;
    this.totalBytes = calls.reduce((sum, call) => sum + call.selfBytes, 0);
    this.interval = notes?.interval;
    this.includeCollected = notes?.includeCollected;
    this.durationMs = notes?.durationMs;
    this.gc = notes?.gc;
  }

  top(n = 10) {
    checkArgument('profile.top', 'n', n, is.number(0));
    return functionCosts(this.#calls)
      .filter((cost) => cost.selfBytes > 0)
      .slice(0, n);
  }

  topDown() {
    const [root] = this.#calls;
    return topDown(
      [root, ...root.callees].map((call) => (call === root ? { ...root, callees: [] } : call)),
    );
  }

  bottomUp() {
    return bottomUp(this.#calls);
  }

  /** @returns {string} */
  format(n = 10) {
    return require('../text/profile-text.js').formatProfile(this, this.top(n));
  }

  toString() {
    return this.format();
  }

  /** Holds nothing native. It is here so that whatever `open` returns can be closed. */
  close() {}
}

module.exports = { Profile };
