'use strict';
// What filled the processes that left their records in a folder.
const { codedError } = require('../errors.js');
const { readJournals, savedScripts } = require('../observe/journal.js');
const { Sources } = require('../source/sources.js');
const { peakOf } = require('./peak.js');
const { recordsIn } = require('./records.js');

const MOST_SHOWN = 3;

/**
 * @param {string} dir A folder of records, or one record.
 * @param {{ sourceMaps: string[] | false, signal: AbortSignal }} options
 * @returns {Promise<import('../types').RecordSummary[]>} Those that were cut short come first, and then the newest.
 */
async function readRecords(dir, { sourceMaps, signal }) {
  /** @type {{ folder: string, journals: import('../observe/journal.js').Journal[], state: import('../types').RecordSummary['state'] }[]} */
  const records = [];
  for (const folder of [dir, ...recordsIn(dir)]) {
    const journals = await readJournals(folder, signal);
    const ended = journals.filter(
      ({ threadId, exitMs, isRunning }) => threadId === 0 && exitMs === Infinity && !isRunning,
    );
    const state = journals.some((one) => one.hasDiedAtLimit)
      ? 'diedAtHeapLimit'
      : ended.length > 0
        ? 'killed'
        : journals.some((one) => one.isRunning)
          ? 'running'
          : 'exited';
    if (journals.length > 0) records.push({ folder, journals, state });
  }
  if (records.length === 0)
    throw codedError(
      'UNREADABLE',
      `Expected a file, or a folder with a record, but ${dir} has none. Keep one with \`heapline run --dir\`, or with the watcher and HEAPLINE_DIR.`,
    );
  const rankOf = (/** @type {(typeof records)[0]} */ { state, journals }) =>
    2 * Number(journals.some((one) => one.censuses.length > 0)) +
    Number(state !== 'running' && state !== 'exited');
  const summaries = [];
  for (const { folder, journals, state } of records
    .toSorted((a, b) => rankOf(b) - rankOf(a))
    .slice(0, MOST_SHOWN)) {
    const peak = await peakOf(journals, {
      sources: new Sources(sourceMaps, savedScripts(folder)),
      signal,
    });
    summaries.push({
      folder,
      state,
      pids: [...new Set(journals.map(({ pid }) => pid))],
      startedAt: new Date(Math.min(...journals.map((one) => one.startedAtMs))).toISOString(),
      ...(peak && { peak }),
    });
  }
  return summaries;
}

module.exports = { readRecords };
