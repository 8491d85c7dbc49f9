'use strict';
// Where the process's resident memory is.
const v8 = require('node:v8');
const { native } = require('../native/load.js');

/** @typedef {import('../types').MemoryBreakdown} MemoryBreakdown */
/** @typedef {import('../types').MemoryPart} MemoryPart */
/** @typedef {Record<'mallocUsedBytes' | 'mallocFreeBytes' | 'mappedFileBytes', number | null>} SystemFigures Null where the system does not tell. */

/** @param {{ residentBytes: number }[]} spaces */
const residentIn = (spaces) => spaces.reduce((total, space) => total + space.residentBytes, 0);

/**
 * Divides the resident memory that is neither V8's heap, mapped files nor in use from malloc.
 * @param {{ rssBytes: number } & SystemFigures} figures
 * @param {{ heapBytes: number, bufferBytes: number }} ofV8 The heap's resident bytes, and Buffers' contents.
 */
function divideRest({ rssBytes, mallocUsedBytes, mallocFreeBytes, mappedFileBytes }, ofV8) {
  // Buffers come from malloc, so their bytes stand in for its total where it gives none.
  const rest =
    rssBytes - ofV8.heapBytes - (mappedFileBytes ?? 0) - (mallocUsedBytes ?? ofV8.bufferBytes);
  // malloc still counts the free pages that it has handed back to the system.
  const freeBytes = mallocFreeBytes === null ? null : Math.max(0, Math.min(mallocFreeBytes, rest));
  return { mallocFreeBytes: freeBytes, unexplainedBytes: rest - (freeBytes ?? 0) };
}

/**
 * @param {string} json See src/core/system/process_memory.h.
 * @returns {MemoryBreakdown}
 */
function withV8Figures(json) {
  /** @type {SystemFigures} */
  const figures = JSON.parse(json);
  const { mallocUsedBytes, mappedFileBytes } = figures;
  const { rss, heapUsed, external, arrayBuffers } = process.memoryUsage();
  const spaces = v8.getHeapSpaceStatistics().map((space) => ({
    name: space.space_name,
    usedBytes: space.space_used_size,
    residentBytes: space.physical_space_size,
  }));
  const codeBytes = residentIn(spaces.filter(({ name }) => name.startsWith('code')));
  const { mallocFreeBytes, unexplainedBytes } = divideRest(
    { ...figures, rssBytes: rss },
    { heapBytes: residentIn(spaces), bufferBytes: arrayBuffers },
  );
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
    mallocFreeBytes,
    mappedFileBytes,
    unexplainedBytes,
  };
}

/** @type {typeof import('../types').memoryBreakdown} */
const memoryBreakdown = () => withV8Figures(native.processMemory());

/**
 * Does not stall the program, however fragmented malloc is. See src/core/system/process_memory.h.
 * @param {boolean} mayFork
 */
const breakdownLater = async (mayFork) =>
  withV8Figures(await native.processMemoryLater(native.createProgress(), mayFork));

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

module.exports = { memoryBreakdown, breakdownLater, divideRest, PARTS, PART_NAMES };
