'use strict';
// The watcher's record of new peaks, which outlives a kill.
const { threadId } = require('node:worker_threads');
const { isCoded } = require('../errors.js');
const { native } = require('../native/load.js');
const { addStart, follow, followSettings, stemFor } = require('../run/following.js');
const { newRecord, pruneRecords, removeRecord } = require('../run/records.js');

/**
 * @param {string} dir
 * @returns {() => void} Ends it. A thread that gets to do that has nothing to explain.
 */
function startRecord(dir) {
  const folder = newRecord(dir);
  pruneRecords(dir);
  const stem = `${stemFor(folder, process.pid)}-${threadId}`;
  function end() {
    process.off('exit', end);
    native.stopRecord();
    removeRecord(folder);
  }
  try {
    addStart(stem, { pid: process.pid, threadId, node: process.versions.node });
    follow(
      stem,
      {
        ...followSettings({ folder: '', native: false, strings: false }),
        isPeakOnly: true,
      },
      'fork',
    );
    process.on('exit', end);
  } catch (error) {
    removeRecord(folder);
    // `heapline run` keeps its own.
    if (!isCoded(error, 'ALREADY_STARTED')) throw error;
  }
  return end;
}

module.exports = { startRecord };
