'use strict';
// How each part of the process's memory went in the first stage of a hunt. From the first snapshot
// on, the hunt's own native memory would be in the figures.
const { PARTS, PART_NAMES, memoryBreakdown } = require('../capture/breakdown.js');

/** @typedef {import('../types').MemoryPart} MemoryPart */

const MAX_POINTS = 256;
const COLUMNS = 1 + PART_NAMES.length;
/** Each step must have this much of the mean rate. */
const MIN_STEP_SHARE = 0.4;

class PartLog {
  /** Made once, because the heap is being measured to the byte. */
  #table = new Float64Array(MAX_POINTS * COLUMNS);
  #length = 0;

  constructor() {
    memoryBreakdown(); // Its first call loads and compiles.
  }

  /** @param {number} runs */
  add(runs) {
    const breakdown = memoryBreakdown();
    const row = Math.min(this.#length++, MAX_POINTS - 1);
    this.#length = row + 1;
    this.#table.set([runs, ...PART_NAMES.map((part) => PARTS[part](breakdown))], row * COLUMNS);
  }

  /**
   * @param {MemoryPart} part
   * @returns {import('../types').LeakReport['curve']}
   */
  curveOf(part) {
    return Array.from({ length: this.#length }, (_, row) => ({
      runs: this.#table[row * COLUMNS],
      bytes: this.#table[row * COLUMNS + 1 + PART_NAMES.indexOf(part)],
    }));
  }
}

/**
 * Bytes per run if the points rise by at least `minBytes`, and in every step. Otherwise 0.
 * @param {import('../types').LeakReport['curve']} points
 * @param {number} minBytes
 */
function steadyRate(points, minBytes) {
  const [first, last] = [points[0], points[points.length - 1]];
  if (points.length < 3 || last.bytes - first.bytes < minBytes) return 0;
  const rate = (last.bytes - first.bytes) / (last.runs - first.runs);
  const isSteady = points
    .slice(1)
    .every(
      ({ runs, bytes }, at) =>
        bytes - points[at].bytes >= MIN_STEP_SHARE * rate * (runs - points[at].runs),
    );
  return isSteady ? rate : 0;
}

module.exports = { PartLog, steadyRate };
