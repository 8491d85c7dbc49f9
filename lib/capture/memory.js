'use strict';
// Forced collections, and the heap's room.
const v8 = require('node:v8');
const { resourceLimits } = require('node:worker_threads');
const { native } = require('../native/load.js');
const { delay } = require('../native/loop.js');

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

/** @type {typeof import('../types').settle} */
const settle = () => settleWith(forceGC, usedBytes);

/** The young generation is part of V8's limit, but survivors cannot stay there. */
function heapLimitBytes() {
  const limit = v8.getHeapStatistics().heap_size_limit;
  const flags = [process.env.NODE_OPTIONS, ...process.execArgv].join(' ');
  const oldSpaceMb = [...flags.matchAll(/--max[-_]old[-_]space[-_]size[= ](\d+)/g)].at(-1)?.[1];
  const workerMb = resourceLimits.maxOldGenerationSizeMb;
  return Math.min(limit, Number(oldSpaceMb ?? workerMb ?? Infinity) * 2 ** 20);
}

const heapRoomBytes = () => Math.max(0, heapLimitBytes() - v8.getHeapStatistics().used_heap_size);

module.exports = { forceGC, settle, settleWith, usedBytes, heapLimitBytes, heapRoomBytes };
