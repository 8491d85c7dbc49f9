'use strict';
// Turns the `file` and `gzip` options into the file to write.
const fs = require('node:fs');
const path = require('node:path');
const { threadId } = require('node:worker_threads');
const { native } = require('../native/load.js');
const { is, toPath } = require('../options.js');
const { SOURCE_RULES } = require('../source/sources.js');

const OUTPUT_RULES = { file: is.either(is.path, is.oneOf([true])), gzip: is.boolean };
const MAPPING_RULES = { ...SOURCE_RULES, mapLocations: is.boolean };

const EXTENSIONS = {
  snapshot: '.heapsnapshot',
  timeline: '.heaptimeline',
  profile: '.heapprofile',
};

/** @typedef {keyof typeof EXTENSIONS} Kind */
/** @typedef {import('../types').FileOptions} FileOptions */

/** @param {string} file */
function isFolder(file) {
  try {
    return file.endsWith('/') || file.endsWith(path.sep) || fs.statSync(file).isDirectory();
  } catch {
    return false; // Opening it gives the better message.
  }
}

let lastTime = 0;

/**
 * heapline-20261225T110858.123Z-4711-0.heapsnapshot: the time, the process and the thread.
 * @param {string} folder
 * @param {string} extension
 */
function defaultName(folder, extension) {
  for (;;) {
    // A capture that is still being written has no file yet, so no time is used twice.
    lastTime = Math.max(Date.now(), lastTime + 1);
    const stamp = new Date(lastTime).toISOString().replace(/[-:]/g, '');
    const file = path.join(folder, `heapline-${stamp}-${process.pid}-${threadId}${extension}`);
    if (!fs.existsSync(file)) return file;
  }
}

/**
 * @param {Kind} kind
 * @param {FileOptions} options
 * @returns {import('../native/binding').Output}
 */
function resolveOutput(kind, { file = true, gzip }) {
  const given = file === true ? '.' : toPath(file);
  if (isFolder(given)) {
    return {
      file: defaultName(path.resolve(given), EXTENSIONS[kind] + (gzip ? '.gz' : '')),
      gzip: gzip ?? false,
    };
  }
  return { file: path.resolve(given), gzip: gzip ?? given.endsWith('.gz') };
}

/**
 * For a recorder, which writes nothing unless asked. Options given at the start are tried at once,
 * so that a bad path is not found out after an hour's recording.
 * @param {Kind} kind
 * @param {FileOptions} atStart
 * @returns {(atStop: FileOptions) => import('../native/binding').Output | undefined}
 */
function planOutput(kind, atStart) {
  /** @param {FileOptions} atStop */
  const choose = ({ file = atStart.file, gzip = atStart.gzip }) =>
    file || gzip ? resolveOutput(kind, { file, gzip }) : undefined;
  const early = choose({});
  if (early) native.checkWritable(early);
  return choose;
}

module.exports = { OUTPUT_RULES, MAPPING_RULES, resolveOutput, planOutput };
