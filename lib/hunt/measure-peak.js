'use strict';
// The peak of one call in this thread.
const { makeKnownObjects } = require('../capture/known-objects.js');
const { codedError } = require('../errors.js');
const { native } = require('../native/load.js');
const { delay } = require('../native/loop.js');
const { heightOf, heldAtPeak, weigh } = require('../observe/peak.js');
const { checkArgument, checkOptions, is, withDefault } = require('../options.js');
const { load } = require('../results/open.js');
const { SOURCE_RULES, Sources, mapFolders } = require('../source/sources.js');
const { peakDetails } = require('../text/peak-text.js');
const { palette } = require('../text/terminal.js');
const { bytes } = require('../text/units.js');
const calls = require('../threads/calls.js');
const { PEAK } = require('../verdict/policy.js');
const { withHuntLock } = require('./lock.js');

/** @typedef {import('../types').Heap} Heap */

const RULES = { strings: withDefault(is.boolean, false), ...SOURCE_RULES };
const SAMPLING_INTERVAL = 65_536;

/**
 * @param {NonNullable<ReturnType<typeof native.finishPeak>>} outcome
 */
async function heldIn({ first, best, samplingInterval }) {
  if (!first || !best) return [];
  const heaps = /** @type {Heap[]} */ ([await load(first, {}), await load(best, {})]);
  try {
    return await heldAtPeak(heaps[1], { samplingInterval, before: await weigh(heaps[0]) });
  } finally {
    for (const heap of heaps) heap.close();
  }
}

/**
 * @param {() => unknown} fn
 * @param {{ strings?: boolean, sourceMaps?: string[] | false, findsHolders: boolean }} how
 * @returns {Promise<import('../types').Peak>}
 */
async function peakOfCall(fn, { strings, sourceMaps = [], findsHolders }) {
  const hasCensus = findsHolders && calls.canTakeCensus();
  const sampler = hasCensus ? calls.startSampler(SAMPLING_INTERVAL, true) : undefined;
  let outcome;
  try {
    const order = {
      forks: native.canFork(),
      mayStop: true,
      strings,
      knownObjects: makeKnownObjects(),
    };
    native.startPeak(hasCensus ? order : undefined, sampler);
    try {
      await fn();
    } finally {
      while (!(outcome = native.finishPeak())) await delay(2);
    }
  } finally {
    if (sampler) calls.stopSampler(sampler);
  }
  const terms = { minNativeBytes: PEAK.minNativeBytes / 8, hasStart: true };
  const height = /** @type {import('../observe/peak.js').Height} */ (
    heightOf(JSON.parse(outcome.looks), terms)
  );
  const held = await heldIn(outcome);
  return held.length + height.nativeBytes === 0
    ? { ...height, holders: [] }
    : require('../explain/peak.js').describePeak(height, { held }, new Sources(sourceMaps));
}

/**
 * @param {string} caller
 * @param {() => unknown} fn
 * @param {unknown} options
 */
function measure(caller, fn, options) {
  checkArgument(caller, 'fn', fn, is.function);
  const { strings, sourceMaps } = checkOptions(caller, options, RULES);
  const how = { strings, sourceMaps: mapFolders(sourceMaps), findsHolders: true };
  return withHuntLock(undefined, () => peakOfCall(fn, how));
}

/** @type {typeof import('../types').measurePeak} */
const measurePeak = async (fn, options) => measure('measurePeak', fn, options);

/** @type {(caller: string, fn: () => unknown, limit: number, options: unknown) => Promise<{ isWithin: boolean, message: string, peak: import('../types').Peak }>} */
async function checkPeak(caller, fn, limit, options) {
  checkArgument(caller, 'bytes', limit, is.number(0));
  const peak = await measure(caller, fn, options);
  const message = `The call held ${bytes(peak.bytes)} at its peak, and the limit is ${bytes(limit)}.\n\n${peakDetails(peak, palette(false))}`;
  return { isWithin: peak.bytes <= limit, message: message.trimEnd(), peak };
}

/** @type {typeof import('../types').assertPeakAtMost} */
async function assertPeakAtMost(fn, limit, options) {
  const { isWithin, message, peak } = await checkPeak('assertPeakAtMost', fn, limit, options);
  // Hidden, or runners would print all of it below the message.
  if (!isWithin) throw Object.defineProperty(codedError('PEAK', message), 'peak', { value: peak });
}

module.exports = { assertPeakAtMost, checkPeak, measurePeak, peakOfCall };
