'use strict';
// Follows a command to its end, and reports on all of its threads and processes.
const os = require('node:os');
const { codedError } = require('../errors.js');
const { signOf } = require('../explain/symptoms.js');
const { groupBy } = require('../groups.js');
const { emptyReport, joinReports } = require('../report/join.js');
const { Sources } = require('../source/sources.js');
const {
  describeEnding,
  noteOnRepeats,
  noteOnUnfollowed,
  notesOnThreads,
} = require('../text/run-reasons.js');
const { FOLLOWED, LIVE } = require('../verdict/policy.js');
const { runCommand } = require('./command.js');
const { readJournals, savedScripts } = require('../observe/journal.js');
const { withEndOfJob } = require('./gate.js');
const { judgeThread } = require('./judge.js');
const { peakOf } = require('./peak.js');
const { newRecord, pruneRecords, removeRecord } = require('./records.js');

/** @typedef {import('../observe/journal.js').Journal} Journal */
/** @typedef {import('../types').LeakReport} LeakReport */
/** @typedef {Awaited<ReturnType<typeof runCommand>>} Ending */
/**
 * @typedef {object} Options
 * @property {string[]} ignore
 * @property {string[] | false} sourceMaps
 * @property {boolean} keepsStdout
 * @property {string} [dir] Where its record stays.
 * @property {number} [maxPeakBytes]
 * @property {boolean} native Sample native memory from the start.
 * @property {boolean} strings Show the program's data: keys, and the command's arguments.
 * @property {AbortSignal} signal
 * @property {import('../cli/command.js').Context['divertSignals']} divertSignals
 * @property {(done: number, threads: number) => void} onProgress After the command has ended.
 */

/**
 * Whether a thread did much of its work after the last census before its exit. The census at the
 * exit does not make up for that, since the program may have freed everything by then.
 * @param {Journal} journal
 */
function isHardlySeen({ censuses, readings, exitMs, endMs }) {
  const look = censuses.findLast(({ atMs }) => atMs < exitMs);
  const workBytes =
    Number(readings.at(-1)?.memory.allocatedBytes) - (look?.memory.allocatedBytes ?? 0);
  const { ms, shareOfLife } = FOLLOWED.unseen;
  return (
    endMs - (look?.atMs ?? 0) > Math.max(ms, shareOfLife * endMs) &&
    workBytes > LIVE.minAllocatedBytes
  );
}

/**
 * Whether a thread that failed or was killed did so at its start. A busy machine can make that take
 * long enough for several censuses.
 * @param {Journal} journal
 */
const hasHardlyRun = ({ censuses }) =>
  censuses.length <= 1 ||
  censuses.every(({ memory }) => memory.allocatedBytes < LIVE.minAllocatedBytes);

/**
 * The reason to report `inconclusive` instead of `clean`, if there is one.
 * @param {Journal[]} journals
 * @param {Ending} ending
 * @returns {LeakReport['because'] | undefined}
 */
function doubtOfClean(journals, { status, unfollowed }) {
  if (unfollowed.length > 0) return { code: 'unfollowed' };
  const unseen = journals.find(({ problem, hasDiedAtLimit }) => problem ?? hasDiedAtLimit);
  if (unseen) return { code: 'unmeasured', threadId: unseen.threadId };
  if (journals.some(isHardlySeen)) return { code: 'unsettled', limit: 'time' };
  return status !== 0 && journals.every(hasHardlyRun) ? { code: 'ended' } : undefined;
}

/**
 * @param {Journal[]} journals
 * @param {Ending} ending
 * @param {Options & import('./judge.js').Means} means
 */
async function judgeAll(journals, ending, means) {
  const byProcess = groupBy(journals, ({ pid }) => pid);
  const looked = journals.filter(({ censuses }) => censuses.length > 0);
  const reports = [];
  for (const journal of looked) {
    means.onProgress(reports.length, looked.length);
    const { pid, threadId, node } = journal;
    const report = await judgeThread(journal, byProcess.get(pid)?.length === 1, means);
    if (threadId > 0 || pid !== ending.pid)
      for (const row of [...report.leaks, ...(report.largest ?? [])])
        row.thread = { pid, threadId };
    reports.push({ ...report, node });
  }
  return reports;
}

/**
 * A pool's workers all have the same leak, and it is shown once, where it is largest.
 * @param {Pick<LeakReport, 'leaks' | 'notes'>[]} reports
 */
function dropRepeats(reports) {
  const alike = groupBy(
    reports.flatMap(({ leaks }) => leaks).sort((a, b) => b.bytesPerRun - a.bytesPerRun),
    signOf,
  );
  for (const [first, ...others] of alike.values()) {
    const elsewhere = reports.filter(
      ({ leaks }) => !leaks.includes(first) && others.some((one) => leaks.includes(one)),
    );
    for (const report of elsewhere)
      report.leaks = report.leaks.filter((one) => !others.includes(one));
    elsewhere[0]?.notes.push(noteOnRepeats(first, elsewhere.length));
  }
}

/**
 * @param {string[]} command
 * @param {Options} options
 * @returns {Promise<LeakReport>}
 */
async function run(command, options) {
  const { dir, maxPeakBytes } = options;
  const folder = newRecord(dir ?? os.tmpdir());
  if (dir) pruneRecords(dir);
  else process.on('exit', () => removeRecord(folder));
  const { native, strings } = options;
  const settings = { folder, native, strings, hasPeakLimit: maxPeakBytes !== undefined };
  const startMs = performance.now();
  const ending = await runCommand(command, { ...options, settings });
  const elapsedMs = Math.round(performance.now() - startMs);
  const journals = await readJournals(folder, options.signal);
  if (journals.length === 0 && ending.unfollowed.length === 0)
    throw codedError(
      'NOT_NODE',
      `${describeEnding(ending)} It started no Node process that heapline could follow. One in a container or under --permission cannot be followed, and neither can a very brief one whose NODE_OPTIONS were replaced. Start Node itself.`,
    );
  if (journals.length > 0 && journals.every(({ isRefused }) => isRefused))
    throw codedError('UNSUPPORTED', `${describeEnding(ending)} ${journals[0].problem}`);
  const sources = new Sources(options.sourceMaps, savedScripts(folder));
  const reports = await judgeAll(journals, ending, { ...options, sources, commandMs: elapsedMs });
  dropRepeats(reports);
  const doubt =
    reports.every(({ verdict }) => verdict === 'clean') && doubtOfClean(journals, ending);
  const peak = await peakOf(journals, { sources, signal: options.signal });
  const report = joinReports(reports.length > 0 ? reports : [emptyReport()], {
    ...(doubt && { verdict: 'inconclusive', because: doubt }),
    unit: 'second',
    elapsedMs,
    observed: {
      kind: 'command',
      command: strings || command.length === 1 ? command : [command[0], '…'],
      exitCode: ending.status,
      signal: ending.signal,
      pids: [...new Set(journals.map(({ pid }) => pid))],
      diedAtHeapLimit: journals
        .filter(({ hasDiedAtLimit }) => hasDiedAtLimit)
        .map(({ pid, threadId }) => ({ pid, threadId })),
    },
    hasStrings: strings,
    ...(peak && { peak }),
    notes: [
      ...ending.unfollowed.map(noteOnUnfollowed),
      ...ending.notes,
      ...notesOnThreads(journals),
    ],
  });
  const endsByItself =
    !ending.signal && !ending.isInterrupted && !journals.some((one) => one.hasDiedAtLimit);
  return withEndOfJob(report, { endsByItself, maxPeakBytes });
}

module.exports = { run };
