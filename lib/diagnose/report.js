'use strict';
// One report on all the threads and processes that were observed.
const { codedError, isCoded } = require('../errors.js');
const { reportOnObserved } = require('../report/observed.js');
const { joinReports } = require('../report/join.js');
const { duration } = require('../text/units.js');
const { LIVE } = require('../verdict/policy.js');

/** @typedef {import('./observed-process.js').ObservedProcess} ObservedProcess */
/** @typedef {import('../types').LeakReport} LeakReport */
/** @typedef {{ elapsedMs: number, allocatedBytes: number, unreached: number }} Effort */

/** With less traffic than it takes for a verdict in this time, the advice is to wait for more. */
const LONGEST_ADVISED_MS = 6 * 3_600_000;

/** @param {ObservedProcess} process */
function notesOn({ pid, loss, threads, lateWorkers, isPassing }) {
  const notes = [
    ...(loss ? [loss.message] : []),
    ...(lateWorkers?.unseen ?? []),
    ...(lateWorkers?.notes ?? []),
  ];
  for (const thread of threads) {
    const { threadId, failure, history, joinedAtMs } = thread;
    if (joinedAtMs !== undefined && !isPassing(thread))
      notes.push(
        `Worker ${threadId} of process ${pid} started late, and was observed only for the last ${duration(performance.now() - joinedAtMs)}.`,
      );
    if (failure) notes.push(`The last census of thread ${threadId} failed. ${failure.message}`);
    else if (history.latest && !history.samplingInterval)
      notes.push(
        `There are no stacks for process ${pid}, since something else uses V8's sampler: --heap-prof, a monitoring agent or a debugger.`,
      );
  }
  return notes;
}

/**
 * The reason to report `inconclusive` instead of `clean`, if there is one.
 * @param {ObservedProcess[]} processes
 * @param {Effort} effort
 * @returns {LeakReport['because'] | undefined}
 */
function doubtOfClean(processes, { elapsedMs, allocatedBytes, unreached }) {
  if (unreached > 0) return { code: 'unreached', processes: unreached };
  const unseen = processes.flatMap(({ threads }) => threads).find(({ failure }) => failure);
  if (unseen) return { code: 'unmeasured', threadId: unseen.threadId };
  if (processes.some(({ loss }) => isCoded(loss, 'PROCESS_ENDED'))) return { code: 'ended' };
  if (processes.some(({ loss, lateWorkers }) => loss || lateWorkers?.unseen.length))
    return { code: 'unfollowed' };
  if (processes.some(({ awaitsWorker }) => awaitsWorker))
    return { code: 'unsettled', limit: 'time' };
  if (allocatedBytes >= LIVE.minAllocatedBytes) return undefined;
  // The time is doubled to leave room for traffic that falls further. That costs little, since
  // `clean` can come at half the allowed time.
  const neededMs = (2 * elapsedMs * LIVE.minAllocatedBytes) / allocatedBytes;
  return {
    code: 'quiet',
    allocatedBytes,
    neededMs: neededMs < LONGEST_ADVISED_MS ? Math.round(neededMs) : null,
  };
}

/**
 * @param {ObservedProcess[]} processes
 * @param {import('./diagnose.js').Judged[]} judged
 * @param {Effort & { sources: import('../source/sources.js').Sources, strings: boolean }} facts
 * @returns {Promise<LeakReport>}
 */
async function reportOn(processes, judged, { sources, strings, ...effort }) {
  if (judged.length === 0)
    throw (
      processes.flatMap(({ threads }) => threads).find(({ failure }) => failure)?.failure ??
      processes.find(({ loss }) => loss)?.loss ??
      codedError(
        'PROCESS_ENDED',
        `Process ${processes[0].pid} ended before it could be looked at. Its stderr may say why.`,
      )
    );
  const reports = [];
  for (const { process, thread, seen, decision } of judged) {
    const report = await reportOnObserved(decision, seen, { sources, largest: thread.largest });
    if (thread.threadId > 0 || processes.length > 1)
      for (const row of [...report.leaks, ...(report.largest ?? [])])
        row.thread = { pid: process.pid, threadId: thread.threadId };
    reports.push(report);
  }
  const isInDoubt = reports.every(
    ({ because }) =>
      because.code === 'still' || (because.code === 'unsettled' && !because.holderParts),
  );
  const doubt = isInDoubt ? doubtOfClean(processes, effort) : undefined;
  const [highest] = judged.toSorted(
    (a, b) => Number(b.thread.peak.height?.bytes) - Number(a.thread.peak.height?.bytes),
  );
  const peak = await highest.thread.peak.describe(sources);
  const thread = { pid: highest.process.pid, threadId: highest.thread.threadId };
  return joinReports(reports, {
    ...(peak && { peak: judged.length > 1 ? { ...peak, thread } : peak }),
    ...(doubt && { verdict: 'inconclusive', because: doubt }),
    unit: 'second',
    elapsedMs: Math.round(effort.elapsedMs),
    observed: {
      kind: 'process',
      pids: processes.map(({ pid }) => pid),
      longestPauseMs: Math.max(...processes.map((one) => one.longestPauseMs)),
    },
    hasStrings: strings,
    notes: processes.flatMap(notesOn),
  });
}

module.exports = { reportOn };
