'use strict';
// Whether a part of the process's memory climbs steadily.
const { PARTS } = require('../capture/breakdown.js');
const { risingFloors } = require('../verdict/floors.js');
const { WATCH } = require('../verdict/policy.js');
const { thin } = require('./thin.js');

/** @typedef {import('../types').MemoryPart} MemoryPart */
/** @typedef {import('../verdict/observations').Point} Point In milliseconds. */

const MAX_POINTS = 200;

class PartTrend {
  part;
  /** @type {Point[]} */
  #points = [];
  /** @type {Point[]} */
  #afterCollections = [];

  /** @param {MemoryPart} part */
  constructor(part) {
    this.part = part;
  }

  /**
   * @param {import('../types').MemoryBreakdown} breakdown
   * @param {number} ms
   * @param {boolean} hasCollected There was a major collection since the last reading.
   */
  add(breakdown, ms, hasCollected) {
    const point = { at: ms, bytes: PARTS[this.part](breakdown) };
    for (const points of hasCollected ? [this.#points, this.#afterCollections] : [this.#points]) {
      points.push(point);
      thin(points, MAX_POINTS, ({ at }) => at);
    }
  }

  /**
   * @param {number} spanMs
   * @returns {import('./survival.js').Growth | undefined}
   */
  #growthOver(spanMs) {
    const endMs = this.#points[this.#points.length - 1].at;
    const rising = risingFloors(
      this.#points.filter(({ at }) => at > endMs - spanMs),
      WATCH.partBytes[this.part],
    );
    // Dead objects and their Buffers climb too, until a major collection. What malloc holds may
    // climb in a process that never has one.
    const needsProof = this.part === 'heap' || this.part === 'buffers';
    const isProven = this.#afterCollections.some(
      ({ at }) => at > endMs - 0.6 * spanMs && at < endMs,
    );
    if (rising.rate === 0 || (needsProof && !isProven)) return undefined;
    const floors = rising.floors.map(({ bytes }) => bytes);
    const liveBytes = floors[floors.length - 1];
    const steps = floors.slice(1).map((floor, at) => floor - floors[at]);
    return {
      bytesPerMs: rising.rate,
      evidence: { spanMs, liveBytes, grownBytes: liveBytes - floors[0], samples: 0, steps },
    };
  }

  /** @param {number} intervalMs */
  findGrowth(intervalMs) {
    const wholeMs = this.#points[this.#points.length - 1].at - this.#points[0].at;
    for (let spanMs = WATCH.readings.watched * intervalMs; spanMs <= wholeMs; spanMs *= 1.5) {
      const growth = this.#growthOver(spanMs);
      if (growth) return growth;
    }
    return undefined;
  }
}

module.exports = { PartTrend };
