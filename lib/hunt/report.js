'use strict';
// Turns a decision into the report that users get: names and lines from the source, and its reasons.
const { restoreHolder } = require('../source/path-names.js');
const { holderFields, memoryHolder } = require('../text/holder-text.js');
const { PART_WORDS } = require('../text/parts.js');
const { excuseText, reasonText } = require('../text/reason-text.js');
const { sum } = require('../verdict/curve.js');
const { SCREEN } = require('../verdict/policy.js');
const { decide } = require('../verdict/verdict.js');
const { describeLeaks, describePartLeak } = require('./describe.js');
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
const termsOf = ({ warmup, minRuns, toleratedBytesPerRun, ignore }) => ({
  minSpan: minRuns && warmup + minRuns,
  toleratedRate: toleratedBytesPerRun,
  ignoredParts: /** @type {const} */ (['native', 'code', 'cached', 'unexplained']).filter((part) =>
    isIgnored({ holder: memoryHolder(PART_WORDS[part].name), script: '' }, ignore),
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
function becauseOf(
  grounds,
  { at, limit },
  { warmup, minRuns = SCREEN.leastSpan, maxRuns },
  sources,
) {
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
 * @param {{ sources: Sources, tracedFrames: import('../types').Frame[], unit: import('../types').Unit, file?: string, threadId?: number }} context
 * @returns {import('../types').LeakReport}
 */
async function writeUp(means, { tracedFrames, unit, file }) {
  const {
    sources,
    settings,
    pacer: { seen },
    thread: { threadId },
  } = means;
  const decision = decide(seen, termsOf(settings));
  const leaks = [
    ...(await describeLeaks(decision.leaks, tracedFrames, means)),
    ...decision.partLeaks.map((finding) => describePartLeak(finding, sources)),
  ]
    .map((leak) => (threadId ? { ...leak, thread: { pid: process.pid, threadId } } : leak))
    .sort((a, b) => b.bytesPerRun - a.bytesPerRun);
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
      ...('ceilingBytes' in growth.because && { ceilingBytes: growth.because.ceilingBytes }),
      reason: excuseText(growth.because, 'run'),
    })),
    growth: decision.partRates,
    curve: seen.curve.map(({ at, bytes }) => ({ runs: at, bytes })),
    notes: sources.notes,
    ...(file && { file }),
  };
  return { ...report, reason: reasonText(report, 'run') };
}

/**
 * The worse of two threads' reports, with the effort of both.
 * @param {import('../types').LeakReport} earlier
 * @param {import('../types').LeakReport} later A Worker's. Its holder says more than native growth.
 */
function joinReports(earlier, later) {
  const severity = { clean: 0, inconclusive: 1, leak: 2 };
  const isLaterWorse =
    later.verdict !== 'clean' && severity[later.verdict] >= severity[earlier.verdict];
  const report = {
    ...(isLaterWorse ? later : earlier),
    runs: later.runs,
    elapsedMs: later.elapsedMs,
    detectableBytesPerRun: Math.max(earlier.detectableBytesPerRun, later.detectableBytesPerRun),
    excused: [...earlier.excused, ...later.excused].sort((a, b) => b.bytes - a.bytes),
    growth: earlier.growth,
    notes: [...earlier.notes, ...later.notes],
    ...(earlier.file && { file: earlier.file }),
  };
  return { ...report, reason: reasonText(report, 'run') };
}

/**
 * A Worker's memory was not flat, and then it could not be looked into. That rules out `clean`.
 * @param {import('../types').LeakReport} earlier
 * @param {number} threadId
 * @param {string} failure
 * @returns {import('../types').LeakReport}
 */
function withUnmeasuredWorker(earlier, threadId, failure) {
  const report = { ...earlier, notes: [...new Set([...earlier.notes, failure])] };
  if (report.verdict === 'clean')
    Object.assign(report, { verdict: 'inconclusive', because: { code: 'unmeasured', threadId } });
  return { ...report, reason: reasonText(report, 'run') };
}

module.exports = { writeUp, joinReports, withUnmeasuredWorker, REPORT_VERSION };
