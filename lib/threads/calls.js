'use strict';
// What a hunt does inside the thread that it looks at. Each call is synchronous and returns plain
// data, so that it also works in a Worker that is blocked and can only be interrupted.
const v8 = require('node:v8');
const { PARTS, memoryBreakdown } = require('../capture/breakdown.js');
const { makeKnownObjects } = require('../capture/known-objects.js');
const { heapRoomBytes, usedBytes } = require('../capture/memory.js');
const { POLL_MS, orderFrom } = require('../capture/snapshot.js');
const { whyUnproven } = require('../capture/walker-proof.js');
const { isCoded } = require('../errors.js');
const { native } = require('../native/load.js');
const { OWN_FOLDER } = require('../native/own-folder.js');

/** @param {import('../types').Memory} memory */
function describe(memory) {
  return {
    usedBytes: usedBytes(memory),
    heapBytes: memory.heapBytes,
    externalBytes: memory.externalBytes,
    residentHeapBytes: v8.getHeapStatistics().total_physical_size,
    heapRoomBytes: heapRoomBytes(),
  };
}

const censusOrder = () => ({
  forks: native.canFork(),
  mayStop: true,
  whyUnproven: whyUnproven(),
  force: true,
  engine: 'walker',
  knownObjects: makeKnownObjects(),
});

module.exports = {
  tryBeginHunt: () => native.tryBeginHunt(),
  endHunt: () => native.endHunt(),
  collect: () => describe(native.collectToMeasure()),
  collectGently: () => describe(native.collectGently()),

  /** With garbage. */
  heapBytes: () => v8.getHeapStatistics().used_heap_size,
  /** With garbage too. `otherBytes` is the resident memory that V8 does not count for this thread. */
  unsettled() {
    const statistics = v8.getHeapStatistics();
    const {
      used_heap_size: used,
      total_physical_size: resident,
      external_memory: external,
    } = statistics;
    return {
      usedBytes: used + external,
      otherBytes: process.memoryUsage.rss() - resident - external,
    };
  },

  codeBytes() {
    const code = v8.getHeapCodeStatistics();
    return code.code_and_metadata_size + code.bytecode_and_metadata_size;
  },

  readParts() {
    const breakdown = memoryBreakdown();
    return {
      heap: PARTS.heap(breakdown),
      buffers: PARTS.buffers(breakdown),
      native: PARTS.native(breakdown),
      fragmentation: PARTS.fragmentation(breakdown),
      unexplained: PARTS.unexplained(breakdown),
      scripts: native.countScripts(),
      /** @type {import('../schedule/driven/steps').PartReading['resources']} */
      resources: JSON.parse(native.openResources()),
    };
  },

  /** With garbage. `isSilent` means that the allocator gives no totals, and samples must stand in for them. */
  readMalloc() {
    const { nativeBytes, bufferBytes } = memoryBreakdown();
    return { nativeBytes, bufferBytes, isSilent: nativeBytes === null && native.canSampleNative() };
  },

  /** @type {(interval: number, shareOfTime: number) => boolean} */
  startNativeSampler: (interval, shareOfTime) =>
    native.startNativeSampler(interval, shareOfTime, OWN_FOLDER),
  readNativeSampler: () => native.readNativeSampler(),
  stopNativeSampler: () => native.stopNativeSampler(),

  startTracker: () => native.startTracker({ stacks: false, inlining: true, intervalMs: 2 ** 31 }),
  /** @type {typeof native.markTracker} */
  markTracker: (ticket, label) => native.markTracker(ticket, label),
  /** @type {typeof native.addTrackerStacks} */
  addTrackerStacks: (ticket) => native.addTrackerStacks(ticket),
  /** @type {typeof native.stopTracker} */
  stopTracker: (ticket) => native.stopTracker(ticket),

  /**
   * @param {string} file
   * @param {number} [tracker]
   */
  writeHeap(file, tracker) {
    const order = { forks: false, force: true, engine: 'v8', ...(tracker && { tracker }) };
    // Without a fork it is finished at once, and asking for the outcome throws if it failed.
    native.pollSnapshot(native.startSnapshot({ file, gzip: false }, order));
  },

  /** @param {import('../native/binding').Output} output */
  writeSnapshot(output) {
    const pending = native.startSnapshot(output, orderFrom('heapline hunt', {}));
    const never = new Int32Array(new SharedArrayBuffer(4));
    while (!native.pollSnapshot(pending)) Atomics.wait(never, 0, 0, POLL_MS);
  },

  canTakeCensus: () => native.canWalk(censusOrder()),

  /**
   * @param {string} file
   * @param {{ strings: boolean, sampler?: number }} how
   * @param {unknown} [start] The object that paths should begin at, if it leads to the holder.
   */
  takeCensus: (file, { strings, sampler }, start) =>
    native.takeCensus({ file, gzip: false }, { ...censusOrder(), strings }, start, sampler),

  /** @param {number} id Of the last capture. The one call whose result is not plain data. */
  valueWithId: (id) => native.valueWithId(id),

  /**
   * V8 has one sampler, so there is none to be had if the program uses it.
   * @param {number} interval
   * @param {boolean} [forCensus] A census finds out by itself which samples are dead, with no collection.
   */
  startSampler(interval, forCensus = false) {
    try {
      return native.startSampler({
        interval,
        stackDepth: 64,
        inlining: true,
        ownFolder: OWN_FOLDER,
        isTimeline: forCensus,
      });
    } catch (error) {
      if (isCoded(error, 'SAMPLER_BUSY') || isCoded(error, 'ALREADY_STARTED')) return undefined;
      throw error;
    }
  },
  /** @param {number} ticket */
  markSampler: (ticket) => native.markSampler(ticket),
  /** @param {number} ticket */
  readSampler: (ticket) => native.readSampler(ticket),
  /** @type {typeof native.stopSampler} */
  stopSampler: (ticket) => native.stopSampler(ticket),

  ...require('./tracing/files.js'),
  ...require('./tracing/trace.js'),
};
