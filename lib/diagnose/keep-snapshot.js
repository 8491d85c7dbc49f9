'use strict';
// A snapshot after an observation, for `heapline inspect`.
const fs = require('node:fs');
const path = require('node:path');
const { request } = require('../attach/capture-requests.js');
const { resolveOutput } = require('../capture/output.js');
const { codedError, isCoded } = require('../errors.js');
const { noteOnNoSnapshot } = require('../text/finding-lines.js');

/** @typedef {import('../types').LeakReport} LeakReport */

/**
 * The process writes it where its captures go, since it may have no access to our place.
 * @param {LeakReport} report It is not lost if the snapshot fails.
 * @param {{ file: string, pid: number, strings: boolean, signal: AbortSignal }} order
 * @returns {Promise<LeakReport>}
 */
async function withSnapshotKept(report, { file, pid, strings, signal }) {
  const thread = (report.leaks[0] ?? report.largest?.[0])?.thread ?? { pid, threadId: 0 };
  try {
    const line = `thread ${thread.threadId}${strings ? ' strings' : ''}`;
    const [taken] = await request(thread.pid, line, { signal, folder: path.dirname(file) });
    if (taken.code) throw codedError(taken.code, taken.message);
    const snapshot = resolveOutput('snapshot', { file, gzip: taken.file.endsWith('.gz') }).file;
    fs.copyFileSync(taken.file, snapshot);
    fs.rmSync(taken.file);
    const deleted = taken.deleted?.map(
      (one) => `${one} was deleted, to keep within the limits of its folder.`,
    );
    return { ...report, snapshotFile: snapshot, notes: [...report.notes, ...(deleted ?? [])] };
  } catch (error) {
    if (signal.aborted || !(isCoded(error) || 'syscall' in Object(error))) throw error;
    return { ...report, notes: [...report.notes, noteOnNoSnapshot(/** @type {Error} */ (error))] };
  }
}

module.exports = { withSnapshotKept };
