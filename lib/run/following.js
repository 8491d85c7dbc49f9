'use strict';
// How a thread begins its journal, whether heapline was preloaded into it or attached to it.
const fs = require('node:fs');
const path = require('node:path');
const { OWN_FOLDER } = require('../native/own-folder.js');

/** @typedef {{ folder: string, native: boolean, strings: boolean }} RunSettings */

/**
 * The path of a process's files, to which each thread adds `-` and its id. Ids of processes are used
 * again, so it has the time too.
 * @type {(folder: string, pid: number) => string}
 */
const stemFor = (folder, pid) => path.join(folder, `${process.hrtime.bigint()}-${pid}`);

/** @type {(stem: string, event: import('../observe/journal.js').Event) => void} */
const addEvent = (stem, event) =>
  fs.appendFileSync(`${stem}.journal`, `${JSON.stringify(event)}\n`);

/**
 * What the addon's `follow` needs to know of the command.
 * @param {RunSettings} settings
 */
const followSettings = ({ folder, native, strings }) => ({
  scriptFolder: folder,
  ownFolder: OWN_FOLDER,
  samplesNative: native,
  strings,
});

module.exports = { addEvent, followSettings, stemFor };
