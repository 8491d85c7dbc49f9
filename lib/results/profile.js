'use strict';
// A sampling profile, from a running sampler or from a file.
const { checkArgument, is, rule } = require('../options.js');
const { Sources } = require('../source/sources.js');
const { bottomUp, functionCosts, linkCalls, topDown } = require('./call-tree.js');

/**
 * @typedef {object} ProfileData
 * @property {import('./call-tree.js').RecordedCall[]} calls
 * @property {number[]} samples Four numbers each: call id, scaled bytes, ordinal, the object's own
 *   bytes.
 * @property {Pick<import('../types').Profile, 'interval' | 'includeCollected' | 'durationMs' | 'gc'> & { sourceMapped?: boolean, intervals?: import('./sampled-recording.js').SampledInterval[] }} [notes]
 */

/** @typedef {import('../types').Profile} PublicProfile */

/** @typedef {{ calls: import('./call-tree.js').Call[], samples: number[], notes: string[] }} Contents */

/** @type {WeakMap<object, () => Contents>} */
const contents = new WeakMap();

/** @param {object} profile */
const contentsOf = (profile) => /** @type {() => Contents} */ (contents.get(profile))();
/** @param {object} profile */
const callsOf = (profile) => contentsOf(profile).calls;

/** @type {import('../options.js').Rule<PublicProfile | undefined>} */
const isProfile = rule('a sampling profile', (value) => contents.has(value));

/** @implements {PublicProfile} */
class Profile {
  /** @readonly */
  kind = 'profile';

  /**
   * @param {ProfileData} data
   * @param {string | undefined} file
   * @param {string[] | false} sourceMaps
   */
  constructor({ calls, samples, notes }, file, sourceMaps) {
    /** @type {Contents | undefined} */
    let mapped;
    // Maps are read when a frame is first asked for, and let go at once.
    contents.set(this, () => {
      if (mapped) return mapped;
      const sources = new Sources(!notes?.sourceMapped && sourceMaps);
      return (mapped = { calls: linkCalls(calls, sources.frame), samples, notes: sources.notes });
    });
    this.file = file;
    this.totalBytes = calls.reduce((sum, call) => sum + call.selfBytes, 0);
    this.interval = notes?.interval;
    this.includeCollected = notes?.includeCollected;
    this.durationMs = notes?.durationMs;
    this.gc = notes?.gc;
  }

  get notes() {
    return [...contentsOf(this).notes];
  }

  top(n = 10) {
    checkArgument('profile.top', 'n', n, is.number(0));
    return functionCosts(callsOf(this))
      .filter((cost) => cost.selfBytes > 0)
      .slice(0, n);
  }

  topDown() {
    const [root] = callsOf(this);
    return topDown(
      [root, ...root.callees].map((call) => (call === root ? { ...root, callees: [] } : call)),
    );
  }

  bottomUp() {
    return bottomUp(callsOf(this));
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

module.exports = { Profile, isProfile, callsOf, contentsOf };
