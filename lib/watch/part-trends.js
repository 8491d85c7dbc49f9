'use strict';
// Keeps the readings of one part of the process's memory, and has them judged.
const { PARTS } = require('../capture/breakdown.js');
const { thin } = require('../observe/thin.js');
const { trendOfPart } = require('../verdict/parts.js');
const { PARTS: LEAST } = require('../verdict/policy.js');

/** @typedef {import('../types').MemoryPart} MemoryPart */

const MAX_POINTS = 200;
/** These are read with garbage in them for days, so they need this many times the usual growth. */
const FACTORS = { heap: 4, buffers: 1, native: 1, fragmentation: 4, unexplained: 8 };

class PartTrend {
  part;
  /** @type {{ at: number, bytes: number }[]} In milliseconds. */
  #points = [];
  #collectedMs = -Infinity;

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
    this.#points.push({ at: ms, bytes: PARTS[this.part](breakdown) });
    thin(this.#points, MAX_POINTS, ({ at }) => at);
    if (hasCollected) this.#collectedMs = ms;
  }

  /**
   * @param {number} minSpanMs
   * @returns {import('../verdict/trend.js').Trend | undefined} If it leaks.
   */
  findLeak(minSpanMs) {
    const trend = trendOfPart(
      { points: this.#points, minBytes: FACTORS[this.part] * LEAST.residentBytes },
      minSpanMs,
    );
    if (trend?.status !== 'leak') return undefined;
    // Dead objects and their Buffers climb too, until a major collection. What malloc holds may
    // climb in a process that never has one.
    const { at } = trend.stretch[trend.stretch.length - 1];
    const isProven =
      this.#collectedMs > at - trend.span / 2 &&
      this.#collectedMs < this.#points[this.#points.length - 1].at;
    return isProven || !['heap', 'buffers'].includes(this.part) ? trend : undefined;
  }
}

module.exports = { PartTrend };
