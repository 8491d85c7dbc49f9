'use strict';
// A record is a folder of journals that stays when its processes are killed.
const fs = require('node:fs');
const path = require('node:path');
const { codedError, messageOf } = require('../errors.js');

const PREFIX = 'heapline-record-';
/** Enough for every worker of a cluster, before and after a restart. */
const MOST_RECORDS = 32;

/** @param {string} dir Newest first. */
const recordsIn = (dir) =>
  fs
    .readdirSync(dir)
    .filter((name) => name.startsWith(PREFIX))
    .sort()
    .reverse()
    .map((name) => path.join(dir, name));

/** @param {string} record A process that outlives its command may be adding a file just then. */
const removeRecord = (record) => fs.rmSync(record, { recursive: true, force: true, maxRetries: 3 });

/**
 * Only its owner can enter it.
 * @param {string} dir
 */
function newRecord(dir) {
  try {
    fs.mkdirSync(dir, { recursive: true });
    const time = new Date().toISOString().replace(/[-:]/g, '');
    return fs.mkdtempSync(path.resolve(dir, `${PREFIX}${time}-`));
  } catch (error) {
    throw codedError(
      'UNWRITABLE',
      `No record can be kept in ${dir} (${messageOf(error)}). Name a folder that can be written.`,
    );
  }
}

/** @param {string} dir */
const pruneRecords = (dir) => recordsIn(dir).slice(MOST_RECORDS).forEach(removeRecord);

module.exports = { newRecord, pruneRecords, recordsIn, removeRecord };
