'use strict';
// When the watcher takes a census. All it has to go by is memory with its garbage, which in a healthy
// program is a sawtooth that stays under its earlier peaks. Times count in readings.
const { JUDGE, LIVE, WATCHED } = require('../verdict/policy.js');
const { AT_OWN_PACE } = require('./live.js');

class Suspicion {
  #reading = 0;
  #dueAt = WATCHED.readings.beforeFirst;
  #gap = WATCHED.readings.between;
  #isPursuing = false;
  /** @type {number | undefined} The highest that memory had been at the last census. */
  #knownBytes;
  #peakBytes = 0;
  #recentPeakBytes = 0;

  /**
   * @param {number} bytes Of old objects and Buffers, dead or alive.
   * @returns {boolean} Whether a census is due.
   */
  read(bytes) {
    this.#knownBytes ??= bytes;
    this.#peakBytes = Math.max(this.#peakBytes, bytes);
    this.#recentPeakBytes = Math.max(this.#recentPeakBytes, bytes);
    // One great peak, as at start-up, must not hide all that comes later.
    if (++this.#reading % WATCHED.readings.peakLasts === 0) {
      this.#peakBytes = this.#recentPeakBytes;
      this.#knownBytes = Math.min(this.#knownBytes, this.#recentPeakBytes);
      this.#recentPeakBytes = 0;
    }
    const isNewPeak = bytes >= this.#knownBytes + LIVE.minOutside.bytes;
    return this.#reading >= this.#dueAt && (this.#isPursuing || isNewPeak);
  }

  /**
   * @param {object} census
   * @param {number} census.took How long.
   * @param {number} [census.followUp] When another would show more of a holder that is growing.
   */
  noteCensus({ took, followUp }) {
    const { between, longestBetween } = WATCHED.readings;
    this.#isPursuing = followUp !== undefined;
    this.#knownBytes = this.#peakBytes;
    this.#gap = this.#isPursuing ? between : Math.min(longestBetween, 2 * this.#gap);
    const gap = Math.max(this.#gap, Math.min(followUp ?? 0, longestBetween));
    // On a large heap, a fork is at work for half as much of the time as under `diagnose`.
    this.#dueAt = this.#reading + Math.max(gap - took, took * (2 * LIVE.spacing.overLookTime - 1));
  }
}

/**
 * @param {import('../verdict/looks').Look[]} looks
 * @param {{ minBytes: number, intervalMs: number }} watcher
 * @returns {import('../verdict/looks').Terms}
 */
function watchedTerms(looks, { minBytes, intervalMs }) {
  const { watched, beforeFirst } = WATCHED.readings;
  return {
    minBytes: Math.max(WATCHED.minBytes, minBytes),
    lifetimes: AT_OWN_PACE,
    unheld: { minBytes: Infinity },
    // The censuses cannot have seen the readings before the first, nor be quite on time.
    minSpan: ((watched - beforeFirst - 2) * intervalMs) / 1000,
    isTooEarlyFor: { leak: looks.length <= JUDGE.parts.confirmed },
  };
}

module.exports = { Suspicion, watchedTerms };
