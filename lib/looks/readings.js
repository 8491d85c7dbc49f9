'use strict';
// Readings of memory that were taken from outside. See src/capture/reading_rows.h for the other side.
const { divideRest } = require('../capture/breakdown.js');
const { sum } = require('../verdict/curve.js');

/**
 * @typedef {object} ThreadMemory
 * @property {number} heapBytes With garbage.
 * @property {number} heapLimitBytes
 * @property {number} residentHeapBytes
 * @property {number} externalBytes
 * @property {number} allocatedBytes Since the observation began.
 * @property {number} majorCollections Since then too.
 */
/**
 * @typedef {{ atMs: number, rssBytes: number, resources: import('../verdict/observations').ResourceCounts }
 *   & import('../capture/breakdown.js').SystemFigures} ProcessMemory
 */

/**
 * @param {ProcessMemory} reading
 * @param {ThreadMemory[]} threads
 * @returns {import('../verdict/looks').OutsideReading}
 */
function outsideOf(reading, threads) {
  /** @param {keyof ThreadMemory} figure */
  const total = (figure) => sum(threads.map((memory) => memory[figure]));
  const bufferBytes = total('externalBytes');
  const rest = divideRest(reading, { heapBytes: total('residentHeapBytes'), bufferBytes });
  return {
    at: reading.atMs / 1000,
    native: (reading.mallocUsedBytes ?? bufferBytes) - bufferBytes,
    fragmentation: rest.mallocFreeBytes ?? 0,
    collections: total('majorCollections'),
    resources: reading.resources,
    isMallocSilent: reading.mallocUsedBytes === null,
    unexplained: Math.max(0, rest.unexplainedBytes),
  };
}

module.exports = { outsideOf };
