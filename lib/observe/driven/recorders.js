'use strict';
// The two ways to record a window. Both end in a timeline, from which one analysis makes the rows.
// V8's tracker knows every object, but takes ten times the heap and a second for each ten megabytes.
// A census takes a twentieth of the time, and knows the totals and a sample.
const { isCoded } = require('../../errors.js');
const { DRIVEN } = require('../../verdict/policy.js');
const { stackOfSize } = require('./sampled-stacks.js');

/** @typedef {import('../../threads/thread').Thread} Thread */
/** @typedef {import('../../threads/thread').Captured} Captured */
/** @typedef {import('../../schedule/driven/steps').WindowPlan} WindowPlan */
/**
 * @typedef {object} Recording
 * @property {(label: string) => Promise<unknown>} mark Ends an interval.
 * @property {() => Promise<unknown>} addStacks
 * @property {() => Promise<Captured & { stackOf?: (row: import('../../verdict/looks').Row) => import('../../types').Frame[] }>} capture
 * @property {() => Promise<unknown>} stop
 * @property {number} samplingInterval 0 if it knows every object.
 */
/** @typedef {{ captureStart: (heapBytes: number) => Promise<Captured>, start: (plan: WindowPlan, allocatedBytesPerRun: number) => Promise<Recording> }} Recorder */

/** One sample is taken per quarter of the storage's size, on average, so its successor gets one. */
const SAMPLES_PER_STORE = 4;
const MIN_STORE_INTERVAL = 1024;
/**
 * To tell a rate from chance, `wanted` samples should survive the window. But garbage is sampled too,
 * at up to 40 µs for each stack, so there should be no more than `affordable` samples in all.
 */
const CENSUS_SAMPLES = { wanted: 2000, affordable: 50_000, minInterval: 256, maxInterval: 32_768 };

/**
 * @param {Thread} thread
 * @param {import('../../native/binding').Output} [output] Where each timeline is kept.
 * @returns {Recorder}
 */
const trackerRecorder = (thread, output) => ({
  captureStart: () => thread.capture(),
  async start({ storeBytes }) {
    const tracker = await thread.call('startTracker');
    // Storage grows too seldom to be caught by the round with stacks, but V8's sampler sees it, and
    // knows its exact size.
    const interval = Math.max(MIN_STORE_INTERVAL, Math.round(storeBytes / SAMPLES_PER_STORE));
    const sampler = storeBytes > 0 ? await thread.call('startSampler', interval) : undefined;
    return {
      samplingInterval: 0,
      mark: (label) => thread.call('markTracker', tracker, label),
      addStacks: () => thread.call('addTrackerStacks', tracker),
      async capture() {
        const captured = await thread.capture(tracker, output);
        const profile = sampler && JSON.parse(await thread.call('readSampler', sampler));
        return {
          ...captured,
          stackOf: profile && ((row) => stackOfSize(profile, row.largestStoreBytes)),
        };
      },
      async stop() {
        await thread.call('stopTracker', tracker);
        if (sampler) await thread.call('stopSampler', sampler);
      },
    };
  },
});

/**
 * @param {Thread} thread
 * @param {boolean} strings
 * @returns {Recorder}
 */
const censusRecorder = (thread, strings) => ({
  captureStart: () => thread.takeCensus({ strings }),
  async start({ span, expectedBytes, stackEffort }, allocatedBytesPerRun) {
    const { wanted, affordable, minInterval, maxInterval } = CENSUS_SAMPLES;
    const samplingInterval = Math.round(
      Math.min(
        maxInterval,
        Math.max(
          minInterval,
          expectedBytes / wanted,
          (span * allocatedBytesPerRun) / (affordable * Math.max(1, stackEffort)),
        ),
      ),
    );
    const sampler = await thread.call('startSampler', samplingInterval, true);
    return {
      samplingInterval,
      mark: async () => sampler && thread.call('markSampler', sampler),
      addStacks: async () => {},
      capture: () => thread.takeCensus({ strings, sampler }),
      stop: async () => sampler && thread.call('stopSampler', sampler),
    };
  },
});

/**
 * Chooses by the size that the heap may reach from a start on, and changes only at a new start, since
 * the two number objects differently. A timeline that is to be kept has to be V8's.
 * @param {Thread} thread
 * @param {{ output?: import('../../native/binding').Output, engine?: string, strings: boolean }} wishes
 * @returns {Recorder}
 */
function createRecorder(thread, { output, engine = 'auto', strings }) {
  let chosen = trackerRecorder(thread, output);
  let mayChange = !output && engine !== 'v8';

  /** @param {number} heapBytes */
  async function tryCensus(heapBytes) {
    const mostBytes = Math.max(heapBytes, await thread.call('heapBytes'));
    if (engine === 'auto' && mostBytes < DRIVEN.censusHeapBytes) return undefined;
    mayChange = false;
    if (!(await thread.call('canTakeCensus'))) return undefined;
    try {
      const captured = await thread.takeCensus({ strings });
      chosen = censusRecorder(thread, strings);
      return captured;
    } catch (error) {
      // The tracker needs no file, no fork and no knowledge of V8's layout.
      if (engine === 'auto' && isCoded(error)) return undefined;
      throw error;
    }
  }

  return {
    captureStart: async (heapBytes) =>
      (mayChange && (await tryCensus(heapBytes))) || chosen.captureStart(heapBytes),
    start: (plan, allocatedBytesPerRun) => chosen.start(plan, allocatedBytesPerRun),
  };
}

module.exports = { createRecorder };
