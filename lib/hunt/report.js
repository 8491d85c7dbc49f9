'use strict';
// Turns a decision into the report that users get: names and lines from the source, and its reasons.
const { restoreHolder } = require('../source/path-names.js');
const { holderFields, memoryHolder } = require('../text/holder-text.js');
const { excuseText, reasonText } = require('../text/reason-text.js');
const { sum } = require('../verdict/curve.js');
const { decide } = require('../verdict/verdict.js');
const { describeLeak, describePartLeak } = require('./describe.js');
const { isIgnored } = require('./ignore-list.js');

/** @typedef {import('../verdict/observations').Observations} Observations */
/** @typedef {import('./options.js').Settings} Settings */
/** @typedef {import('../source/sources.js').Sources} Sources */

/** Of a report that is stored as JSON. See docs/files.md. */
const REPORT_VERSION = 1;

/**
 * @param {Settings} settings
 * @returns {import('../verdict/observations').Terms}
 */
const termsOf = ({ toleratedBytesPerRun, ignore }) => ({
  toleratedRate: toleratedBytesPerRun,
  ignoredParts: /** @type {const} */ (['native']).filter((part) =>
    isIgnored({ holder: describePartLeak({ part, rate: 0 }).holderParts, script: '' }, ignore),
  ),
});

/**
 * Adds to the grounds of a verdict what this hunt's user could change.
 * @param {import('../verdict/verdict.js').Grounds} grounds
 * @param {Observations} seen
 * @param {Settings} settings
 * @param {Sources} sources
 * @returns {import('../types').Because}
 */
function becauseOf(grounds, { at, limit }, { warmup, minRuns, maxRuns }, sources) {
  if (grounds.code === 'growing')
    return {
      ...grounds,
      ...(at < warmup + minRuns && { limit: limit === 'work' ? limit : 'time' }),
    };
  if (grounds.code !== 'unsettled') return grounds;
  return {
    code: grounds.code,
    limit: limit ?? (at > 0.8 * maxRuns ? 'work' : 'time'),
    ...(grounds.row && { holderParts: restoreHolder(sources, grounds.row).holder }),
  };
}

/**
 * @param {Observations} seen
 * @param {Settings} settings
 * @param {{ sources: Sources, tracedFrames: import('../types').Frame[], unit: import('../types').Unit, file?: string }} context
 * @returns {import('../types').LeakReport}
 */
function writeUp(seen, settings, { sources, tracedFrames, unit, file }) {
  const decision = decide(seen, termsOf(settings));
  const leaks = [
    ...decision.leaks.map((cause) => describeLeak(cause, sources, tracedFrames)),
    ...decision.partLeaks.map(describePartLeak),
  ];
  const heapRate = sum(leaks.map((leak) => leak.bytesPerRun - leak.externalBytesPerRun));
  const report = {
    version: REPORT_VERSION,
    verdict: decision.verdict,
    reason: '',
    because: becauseOf(decision.grounds, seen, settings, sources),
    unit,
    runs: seen.at,
    elapsedMs: seen.elapsedMs,
    bytesPerRun: decision.rate,
    detectableBytesPerRun: decision.detectableRate,
    runsUntilHeapLimit: heapRate >= 1 ? Math.round(seen.heapRoomBytes / heapRate) : null,
    leaks,
    excused: decision.excused.map(({ row, ...growth }) => ({
      ...holderFields(
        row ? restoreHolder(sources, row).holder : memoryHolder('warm-up and caches'),
      ),
      ...growth,
      reason: excuseText(growth.because, 'run'),
    })),
    growth: decision.partRates,
    curve: seen.curve.map(({ at, bytes }) => ({ runs: at, bytes })),
    notes: sources.notes,
    ...(file && { file }),
  };
  return { ...report, reason: reasonText(report, 'run') };
}

module.exports = { writeUp, termsOf, REPORT_VERSION };
