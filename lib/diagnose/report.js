'use strict';
// One report on all the threads and processes that were observed.
const { codedError } = require('../errors.js');
const { writeUp } = require('../looks/conclusion.js');
const { joinReports } = require('../looks/joined-report.js');
const { LOOKS } = require('../verdict/policy.js');

/** @typedef {import('./observed-process.js').ObservedProcess} ObservedProcess */
/** @typedef {import('../types').LeakReport} LeakReport */
/** @typedef {{ elapsedMs: number, allocatedBytes: number, unreached: number }} Effort */

/** @param {ObservedProcess} process */
function notesOn({ pid, hasEnded, threads }) {
  const notes = hasEnded ? [`Process ${pid} ended while it was observed.`] : [];
  for (const { threadId, failure, history } of threads) {
    if (failure) notes.push(`The last census of thread ${threadId} failed. ${failure.message}`);
    else if (history.latest && !history.latest.sampling)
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
  if (processes.some(({ hasEnded }) => hasEnded)) return { code: 'ended' };
  if (allocatedBytes >= LOOKS.minAllocatedBytes) return undefined;
  // The time is doubled to leave room for traffic that falls further. That costs little, since
  // `clean` can come at half the allowed time.
  const neededMs = (2 * elapsedMs * LOOKS.minAllocatedBytes) / allocatedBytes;
  return {
    code: 'quiet',
    allocatedBytes,
    neededMs: neededMs < LOOKS.longestAdvisedMs ? Math.round(neededMs) : null,
  };
}

/**
 * @param {ObservedProcess[]} processes
 * @param {import('./diagnose.js').Judged[]} judged
 * @param {Effort & { sources: import('../source/sources.js').Sources }} facts
 * @returns {Promise<LeakReport>}
 */
async function reportOn(processes, judged, { sources, ...effort }) {
  if (judged.length === 0)
    throw (
      processes.flatMap(({ threads }) => threads).find(({ failure }) => failure)?.failure ??
      codedError(
        'PROCESS_ENDED',
        `Process ${processes[0].pid} ended before it could be looked at. Its stderr may say why.`,
      )
    );
  const reports = [];
  for (const { process, thread, seen, decision } of judged) {
    const report = await writeUp(decision, seen, { sources, largest: thread.largest });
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
  return joinReports(reports, {
    ...(doubt && { verdict: 'inconclusive', because: doubt }),
    unit: 'second',
    elapsedMs: Math.round(effort.elapsedMs),
    observed: {
      kind: 'process',
      pids: processes.map(({ pid }) => pid),
      longestPauseMs: Math.max(...processes.map((one) => one.longestPauseMs)),
    },
    notes: processes.flatMap(notesOn),
  });
}

module.exports = { reportOn };
