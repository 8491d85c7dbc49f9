'use strict';
// Turns a decision into the report that users get: names and lines from the source, and its reasons.
const { native } = require('../native/load.js');
const { nameHolder } = require('../source/holder-names.js');
const { holderFields, memoryHolder } = require('../text/holder-text.js');
const { noteOnMissingStack } = require('../text/native-text.js');
const { PART_WORDS } = require('../text/parts.js');
const { excuseText, reasonText } = require('../text/reason-text.js');
const { sum } = require('../verdict/curve.js');
const { gainsOf, isMemory } = require('../verdict/native-sources.js');
const { SCREEN } = require('../verdict/policy.js');
const { decide } = require('../verdict/verdict.js');
const { ignoredPartsOf } = require('./ignore-list.js');

/** @typedef {import('../verdict/observations').Observations} Observations */
/** @typedef {import('./options.js').Settings} Settings */
/** @typedef {import('../source/sources.js').Sources} Sources */

/** Of a report that is stored as JSON. See docs/files.md. */
const REPORT_VERSION = 1;
const SEVERITY = { clean: 0, inconclusive: 1, leak: 2 };
/** The patterns in which nothing could be evicting entries. */
const NEVER_A_CACHE = new Set(['worker', 'asyncStorage', 'finalizationRegistry', 'prototypeChain']);

const MAX_NATIVE_SAMPLES = 100;

/**
 * @param {Settings} settings
 * @param {import('../verdict/observations').NativeSeries | undefined} series
 * @returns {import('../verdict/observations').Terms}
 */
const termsOf = ({ warmup, minRuns, toleratedBytesPerRun, ignore }, series) => ({
  minSpan: minRuns && warmup + minRuns,
  toleratedRate: toleratedBytesPerRun,
  ignoredParts: ignoredPartsOf(ignore, series),
});

/** @type {(sources: Sources, row: import('../source/holder-names.js').Row) => import('../types').HolderParts} */
const nameOf = (sources, row) => nameHolder(sources, row, { readsCode: false }).holder;

/**
 * @param {import('../verdict/unheld.js').PartFinding} finding
 * @param {Sources} sources
 * @returns {import('../types').Leak}
 */
const describeCodeLeak = ({ part, rate, stack = [] }, sources) => ({
  bytesPerRun: rate,
  externalBytesPerRun: 0,
  nativeBytesPerRun: 0,
  ...holderFields(memoryHolder(PART_WORDS[part].name)),
  alsoHeldBy: [],
  alsoHeldByParts: [],
  kind: 'code',
  path: [],
  kept: [],
  stack: stack.map(sources.frame),
  advice: PART_WORDS[part].advice,
});

/**
 * @param {import('../verdict/observations').NativeSeries} series
 * @param {Sources} sources
 */
const nativeSamplesOf = (series, sources) =>
  gainsOf(series)
    .filter((row) => (isMemory(row) || row.kind === 'wasm') && row.rate > 0)
    .sort((a, b) => b.rate - a.rate)
    .slice(0, MAX_NATIVE_SAMPLES)
    .map(({ levels, stack, nativeStack }) => ({
      bytes: Math.round(levels[levels.length - 1] - levels[0]),
      stack: stack.map(sources.frame),
      nativeStack,
    }));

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
    ...(grounds.row && { holderParts: nameOf(sources, grounds.row) }),
  };
}

/**
 * The part of a report that is the same whoever made the program work.
 * @param {import('../verdict/verdict.js').Decision} decision
 * @param {object} facts
 * @param {import('../types').Because} facts.because
 * @param {import('./symptoms.js').Described[]} facts.described
 * @param {Observations['curve']} facts.curve
 * @param {number} facts.heapRoomBytes
 * @param {Partial<Observations['native']>} [facts.native]
 * @param {Sources} sources
 * @returns {Omit<import('../types').LeakReport, 'unit' | 'runs' | 'elapsedMs'>} Its reason has yet to be worded.
 */
function assembleReport(
  decision,
  { because, described, curve, heapRoomBytes, native: sampled },
  sources,
) {
  if (because.code === 'growing' && described.length > 0)
    because.mayBeCache &&= described.some(({ pattern }) => !NEVER_A_CACHE.has(pattern));
  const leaks = [
    ...(decision.verdict === 'leak'
      ? require('./native-leaks.js').withNativeLeaks(decision, described, sampled, sources)
      : []),
    ...decision.partLeaks
      .filter(({ part }) => part === 'code' || part === 'cached')
      .map((finding) => describeCodeLeak(finding, sources)),
  ].sort((a, b) => b.bytesPerRun - a.bytesPerRun);
  const heapRate = sum(leaks.map((leak) => leak.bytesPerRun - leak.externalBytesPerRun));
  const series = sampled?.series;
  const lacksStack =
    leaks.some((leak) => leak.kind === 'native' && !leak.nativeStack) ||
    (because.code === 'unheld' && /^(native|unexplained)$/.test(String(because.part)) && series);
  return {
    version: REPORT_VERSION,
    verdict: decision.verdict,
    reason: '',
    because,
    bytesPerRun: leaks.length > 0 ? sum(leaks.map((leak) => leak.bytesPerRun)) : decision.rate,
    detectableBytesPerRun: decision.detectableRate,
    runsUntilHeapLimit:
      heapRate >= 1 && heapRoomBytes < Infinity ? Math.round(heapRoomBytes / heapRate) : null,
    leaks,
    excused: decision.excused.map(({ row, ...growth }) => ({
      ...holderFields(row ? nameOf(sources, row) : memoryHolder('warm-up and caches')),
      ...growth,
      ...('ceilingBytes' in growth.because && { ceilingBytes: growth.because.ceilingBytes }),
      reason: excuseText(growth.because, 'run'),
    })),
    growth: decision.partRates,
    ...(decision.uncollectedBytes > 0 && { uncollectedNativeBytes: decision.uncollectedBytes }),
    ...(series && { nativeSamples: nativeSamplesOf(series, sources) }),
    curve: curve.map(({ at, bytes }) => ({ runs: at, bytes })),
    notes: [
      ...sources.notes,
      ...(lacksStack ? [noteOnMissingStack(series, native.canSampleNative())] : []),
    ],
  };
}

/**
 * @param {import('./tracing/call-sites.js').Means} means For the few runs that tell the user's lines.
 * @param {{ tracedFrames: import('../types').Frame[], unit: import('../types').Unit, file?: string }} context
 * @returns {Promise<import('../types').LeakReport>}
 */
async function writeUp(means, { tracedFrames, unit, file }) {
  const { sources, settings, pacer, thread } = means;
  const [{ seen }, { threadId }] = [pacer, thread];
  const decision = decide(seen, termsOf(settings, seen.native?.series));
  const because = becauseOf(decision.grounds, seen, settings, sources);
  const described =
    decision.leaks.length > 0
      ? await require('./describe.js').describeLeaks(decision.leaks, {
          sources,
          tracedFrames,
          trace: (subjects) => require('./tracing/call-sites.js').traceCallers(subjects, means),
        })
      : [];
  const report = {
    ...assembleReport(decision, { ...seen, because, described }, sources),
    unit,
    runs: seen.at,
    elapsedMs: seen.elapsedMs,
    hasStrings: settings.strings,
    ...(file && { file }),
  };
  if (threadId) for (const leak of report.leaks) leak.thread = { pid: process.pid, threadId };
  return { ...report, reason: reasonText(report, 'run') };
}

/**
 * The worse of two threads' reports, with the effort of both.
 * @param {import('../types').LeakReport} earlier
 * @param {import('../types').LeakReport} later A Worker's or a child's. Its holder says more than native growth.
 */
function withOtherThread(earlier, later) {
  const isLaterWorse =
    later.verdict !== 'clean' && SEVERITY[later.verdict] >= SEVERITY[earlier.verdict];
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
 * A Worker that still runs could not be looked into. That rules out `clean`.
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

module.exports = {
  assembleReport,
  nameOf,
  writeUp,
  withOtherThread,
  withUnmeasuredWorker,
  REPORT_VERSION,
  SEVERITY,
};
