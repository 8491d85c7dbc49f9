'use strict';
// Whether a part of the process's memory climbs steadily.
const { PARTS } = require('../capture/breakdown.js');
const { steadyRate } = require('../verdict/steady.js');
const { thin } = require('./ledger.js');
const { READINGS } = require('./survival.js');

/** @typedef {import('../types').MemoryPart} MemoryPart */
/** @typedef {{ ms: number, bytes: number }} Point */

const MB = 2 ** 20;
/** @type {Record<MemoryPart, number>} */
const MIN_GROWTH_BYTES = {
  heap: 64 * MB,
  buffers: 16 * MB,
  native: 16 * MB,
  fragmentation: 64 * MB,
  unexplained: 128 * MB,
};
const MAX_POINTS = 200;
const STRETCHES = 5;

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
    const point = { ms, bytes: PARTS[this.part](breakdown) };
    for (const points of hasCollected ? [this.#points, this.#afterCollections] : [this.#points]) {
      points.push(point);
      thin(points, MAX_POINTS);
    }
  }

  /**
   * Garbage makes a sawtooth, so each stretch counts with its lowest point.
   * @param {number} spanMs
   * @returns {import('./survival.js').Growth | undefined}
   */
  #growthOver(spanMs) {
    const endMs = this.#points[this.#points.length - 1].ms;
    const floors = Array.from({ length: STRETCHES }, (_, at) => {
      const toMs = endMs - (spanMs * (STRETCHES - 1 - at)) / STRETCHES;
      return Math.min(
        ...this.#points
          .filter(({ ms }) => ms > toMs - spanMs / STRETCHES && ms <= toMs)
          .map(({ bytes }) => bytes),
      );
    });
    const steps = floors.slice(1).map((floor, at) => floor - floors[at]);
    const grownBytes = floors[STRETCHES - 1] - floors[0];
    if (!floors.every(Number.isFinite)) return undefined;
    const bytesPerMs = steadyRate(
      floors.map((bytes, at) => ({ at: (at * spanMs) / STRETCHES, bytes })),
      MIN_GROWTH_BYTES[this.part],
    );
    // Dead objects and their Buffers climb too, until a major collection. What malloc holds may
    // climb in a process that never has one.
    const needsProof = this.part === 'heap' || this.part === 'buffers';
    const isProven = this.#afterCollections.some(
      ({ ms }) => ms > endMs - 0.6 * spanMs && ms < endMs,
    );
    if (bytesPerMs === 0 || (needsProof && !isProven)) return undefined;
    return {
      bytesPerMs,
      evidence: { spanMs, liveBytes: floors[STRETCHES - 1], grownBytes, samples: 0, steps },
    };
  }

  /** @param {number} intervalMs */
  findGrowth(intervalMs) {
    const wholeMs = this.#points[this.#points.length - 1].ms - this.#points[0].ms;
    for (let spanMs = READINGS.watched * intervalMs; spanMs <= wholeMs; spanMs *= 1.5) {
      const growth = this.#growthOver(spanMs);
      if (growth) return growth;
    }
    return undefined;
  }
}

module.exports = { PartTrend };
