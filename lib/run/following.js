'use strict';
// How a thread begins its journal, whether heapline was preloaded into it or attached to it.
const fs = require('node:fs');
const path = require('node:path');
const { threadId } = require('node:worker_threads');
const { OWN_FOLDER } = require('../native/own-folder.js');

/** @typedef {{ folder: string, native: boolean, strings: boolean, hasPeakLimit?: boolean }} RunSettings */

/**
 * The path of a process's files, to which each thread adds `-` and its id. Ids of processes are used
 * again, so it has the time too.
 * @type {(folder: string, pid: number) => string}
 */
const stemFor = (folder, pid) => path.join(folder, `${process.hrtime.bigint()}-${pid}`);

/** @type {(stem: string, event: import('../observe/journal.js').Event) => void} */
const addEvent = (stem, event) =>
  fs.appendFileSync(`${stem}.journal`, `${JSON.stringify(event)}\n`);

/** @type {(stem: string, thread: { pid: number, threadId: number, node: string }) => void} */
const addStart = (stem, thread) =>
  addEvent(stem, { kind: 'start', atMs: 0, startedAtMs: Date.now(), ...thread });

/**
 * Follows the calling thread.
 * @param {string} stem
 * @param {object} settings
 * @param {'fork'} [mode] For a program that must not be stopped.
 */
function follow(stem, settings, mode) {
  const { OLD_SPACE_MB } = require('../capture/heap-limit.js');
  const { orderFrom } = require('../capture/snapshot.js');
  const { native } = require('../native/load.js');
  native.follow({
    ...orderFrom('heapline run', { engine: 'walker', mode }),
    stem,
    threadId,
    oldSpaceMb: OLD_SPACE_MB,
    ...settings,
  });
}

/**
 * What the addon's `follow` needs to know of the command.
 * @param {RunSettings} settings
 */
const followSettings = ({ folder, native, strings, hasPeakLimit }) => ({
  scriptFolder: folder,
  ownFolder: OWN_FOLDER,
  samplesNative: native,
  strings,
  hasPeakLimit,
});

module.exports = { addEvent, addStart, follow, followSettings, stemFor };
