'use strict';
// Forced collections, and the heap's room.
const v8 = require('node:v8');
const { native } = require('../native/load.js');
const { delay } = require('../native/loop.js');
const { OLD_SPACE_MB } = require('./heap-limit.js');

const MAX_PASSES = 6;
/** A smaller fall is the loop's own bookkeeping, not finalizers at work. */
const STILL_FALLING_BYTES = 1024;

/** @param {import('../types').Memory} memory */
const usedBytes = (memory) => memory.heapBytes + memory.externalBytes;

/** @type {typeof import('../types').forceGC} */
function forceGC() {
  return { ...native.forceGC() };
}

/**
 * A WeakRef holds its target until the loop turns, and finalizers run a turn after the collection.
 * What they release can have finalizers in turn.
 * @template Reading
 * @param {() => Reading | Promise<Reading>} collect
 * @param {(reading: Reading) => number} bytesOf
 * @returns {Promise<Reading>}
 */
async function settleWith(collect, bytesOf) {
  let previous = Infinity;
  for (let pass = 1; ; pass++) {
    await delay(1);
    const reading = await collect();
    if (pass === MAX_PASSES || previous - bytesOf(reading) < STILL_FALLING_BYTES) return reading;
    previous = bytesOf(reading);
  }
}

/** @param {boolean} onlyReads Runs the same code with no collection, to have it compiled. */
const settleOrRehearse = (onlyReads) =>
  settleWith(() => ({ ...native.collectToMeasure(onlyReads) }), usedBytes);

/** @type {typeof import('../types').settle} */
const settle = () => settleOrRehearse(false);

/** The young generation is part of V8's limit, but survivors cannot stay there. */
const heapLimitBytes = () =>
  Math.min(v8.getHeapStatistics().heap_size_limit, (OLD_SPACE_MB ?? Infinity) * 2 ** 20);

const heapRoomBytes = () => Math.max(0, heapLimitBytes() - v8.getHeapStatistics().used_heap_size);

module.exports = { forceGC, settle, settleOrRehearse, settleWith, usedBytes, heapRoomBytes };
