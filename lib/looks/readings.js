'use strict';
// Readings of memory that were taken from outside. See src/capture/reading_rows.h for the other side.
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
 *   & Record<'mallocUsedBytes' | 'mallocFreeBytes' | 'mappedFileBytes', number | null>} ProcessMemory
 */

/**
 * @param {ProcessMemory} reading
 * @param {ThreadMemory[]} threads
 * @returns {import('../verdict/looks').OutsideReading}
 */
function outsideOf(reading, threads) {
  /** @param {keyof ThreadMemory} figure */
  const total = (figure) => sum(threads.map((memory) => memory[figure]));
  // Buffers come from malloc, and so do their bytes if it does not tell.
  const mallocBytes = reading.mallocUsedBytes ?? total('externalBytes');
  const rest =
    reading.rssBytes - total('residentHeapBytes') - (reading.mappedFileBytes ?? 0) - mallocBytes;
  const fragmentation = Math.max(0, Math.min(reading.mallocFreeBytes ?? 0, rest));
  return {
    at: reading.atMs / 1000,
    native: mallocBytes - total('externalBytes'),
    fragmentation,
    collections: total('majorCollections'),
    resources: reading.resources,
    isMallocSilent: reading.mallocUsedBytes === null,
    unexplained: Math.max(0, rest - fragmentation),
  };
}

module.exports = { outsideOf };
