'use strict';
// Where the process's resident memory is.
const v8 = require('node:v8');
const { native } = require('../native/load.js');

/** @typedef {import('../types').MemoryBreakdown} MemoryBreakdown */
/** @typedef {import('../types').MemoryPart} MemoryPart */

/** @param {{ residentBytes: number }[]} spaces */
const residentIn = (spaces) => spaces.reduce((total, space) => total + space.residentBytes, 0);

/**
 * @param {string} json See src/core/system/process_memory.h.
 * @returns {MemoryBreakdown}
 */
function withV8Figures(json) {
  /** @type {Record<'mallocUsedBytes' | 'mallocFreeBytes' | 'mappedFileBytes', number | null>} */
  const { mallocUsedBytes, mallocFreeBytes, mappedFileBytes } = JSON.parse(json);
  const { rss, heapUsed, external, arrayBuffers } = process.memoryUsage();
  const spaces = v8.getHeapSpaceStatistics().map((space) => ({
    name: space.space_name,
    usedBytes: space.space_used_size,
    residentBytes: space.physical_space_size,
  }));
  const codeBytes = residentIn(spaces.filter(({ name }) => name.startsWith('code')));
  // Buffers come from malloc, and so do their bytes if it does not tell.
  const rest =
    rss - residentIn(spaces) - (mappedFileBytes ?? 0) - (mallocUsedBytes ?? arrayBuffers);
  // malloc still counts the free pages that it has handed back to the system.
  const residentFreeBytes =
    mallocFreeBytes === null ? null : Math.max(0, Math.min(mallocFreeBytes, rest));
  return {
    rssBytes: rss,
    heapBytes: heapUsed,
    heapResidentBytes: residentIn(spaces) - codeBytes,
    spaces,
    codeBytes,
    bufferBytes: arrayBuffers,
    otherExternalBytes: Math.max(0, external - arrayBuffers),
    mallocUsedBytes,
    nativeBytes: mallocUsedBytes === null ? null : Math.max(0, mallocUsedBytes - arrayBuffers),
    mallocFreeBytes: residentFreeBytes,
    mappedFileBytes,
    unexplainedBytes: rest - (residentFreeBytes ?? 0),
  };
}

/** @type {typeof import('../types').memoryBreakdown} */
const memoryBreakdown = () => withV8Figures(native.processMemory());

/** Asking malloc can take milliseconds on a fragmented heap, so this asks on another thread. */
const breakdownLater = async () =>
  withV8Figures(await native.processMemoryLater(native.createProgress()));

/** @type {Record<MemoryPart, (breakdown: MemoryBreakdown) => number>} */
const PARTS = {
  heap: (breakdown) => breakdown.heapBytes,
  buffers: (breakdown) => breakdown.bufferBytes,
  native: (breakdown) => breakdown.nativeBytes ?? 0,
  fragmentation: (breakdown) => breakdown.mallocFreeBytes ?? 0,
  // What malloc has handed out and nobody has touched is not resident, and makes the rest negative.
  unexplained: (breakdown) => Math.max(0, breakdown.unexplainedBytes),
};
const PART_NAMES = /** @type {MemoryPart[]} */ (Object.keys(PARTS));

module.exports = { memoryBreakdown, breakdownLater, PARTS, PART_NAMES };
