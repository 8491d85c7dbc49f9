'use strict';
// The report on a hunt, in one thread and in several.
const { uncollectedIn } = require('../observe/parts.js');
const { assembleReport } = require('../report/assemble.js');
const { SEVERITY, joinReports } = require('../report/join.js');
const { decideHunt } = require('../schedule/driven/terms.js');
const { inWordsOf } = require('../text/reason-text.js');
const { totalsOf } = require('../verdict/curve.js');
const { DRIVEN } = require('../verdict/policy.js');

/** @typedef {import('../types').LeakReport} LeakReport */

/**
 * @param {import('../explain/tracing/call-sites.js').Means} means For the few runs that tell the user's lines.
 * @param {{ tracedFrames: import('../types').Frame[], cacheStack: import('../types').Frame[], unit: import('../types').Unit, file?: string }} context
 * @returns {Promise<LeakReport>}
 */
async function writeUp(means, { tracedFrames, cacheStack, unit, file }) {
  const { sources, settings, pacer, thread } = means;
  const [{ seen }, { threadId }] = [pacer, thread];
  const { warmup, minRuns = DRIVEN.spans.screen, maxRuns } = settings;
  const decision = decideHunt(seen, settings);
  const facts = {
    curve: totalsOf(seen.looks),
    heapRoomBytes: seen.heapRoomBytes,
    limit: seen.limit ?? (seen.at > 2 * DRIVEN.shareOfBudget * maxRuns ? 'work' : 'time'),
    isCutShort: seen.at < warmup + minRuns,
    native: seen.native,
    uncollectedBytes: uncollectedIn(seen.readings),
    cacheStack,
  };
  const described =
    decision.leaks.length > 0
      ? await require('../explain/describe.js').describeLeaks(decision.leaks, {
          sources,
          tracedFrames,
          trace: (subjects) =>
            require('../explain/tracing/call-sites.js').traceCallers(subjects, means),
        })
      : [];
  const report = {
    ...assembleReport(decision, { ...facts, described }, sources),
    unit,
    runs: seen.at,
    elapsedMs: seen.elapsedMs,
    hasStrings: settings.strings,
    ...(file && { file }),
  };
  for (const leak of report.leaks) leak.nodeVersion = process.versions.node;
  if (threadId) for (const leak of report.leaks) leak.thread = { pid: process.pid, threadId };
  return inWordsOf(report, 'run');
}

/**
 * The worse of two threads' reports, with the effort of both.
 * @param {LeakReport} earlier
 * @param {LeakReport} later A Worker's or a child's. Its holder says more than native growth.
 */
function withOtherThread(earlier, later) {
  const isLaterWorse =
    later.verdict !== 'clean' && SEVERITY[later.verdict] >= SEVERITY[earlier.verdict];
  const [worse, other] = isLaterWorse ? [later, earlier] : [earlier, later];
  const { unit, runs, elapsedMs } = later;
  const { growth, file } = earlier;
  const reports = [
    worse,
    {
      ...other,
      verdict: /** @type {const} */ ('clean'),
      leaks: [],
      bytesPerRun: 0,
      runsUntilHeapLimit: null,
      curve: [],
    },
  ];
  return inWordsOf(
    joinReports(reports, { unit, runs, elapsedMs, growth, notes: [], ...(file && { file }) }),
    'run',
  );
}

/**
 * A Worker that still runs could not be looked into. That rules out `clean`.
 * @param {LeakReport} earlier
 * @param {number} threadId
 * @param {string} failure
 * @returns {LeakReport}
 */
function withUnmeasuredWorker(earlier, threadId, failure) {
  const report = { ...earlier, notes: [...new Set([...earlier.notes, failure])] };
  if (report.verdict === 'clean')
    Object.assign(report, { verdict: 'inconclusive', because: { code: 'unmeasured', threadId } });
  return inWordsOf(report, 'run');
}

module.exports = { withOtherThread, withUnmeasuredWorker, writeUp };
