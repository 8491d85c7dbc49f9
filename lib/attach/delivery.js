'use strict';
// Brings the files of a process in another container to this side, where they can be opened.
const fs = require('node:fs');
const path = require('node:path');
const { codedError, messageOf } = require('../errors.js');
const { isSharedWith, readLink } = require('./proc.js');
const { canLendTo, lendTo } = require('./stand-in.js');

/** The other process chooses these names, and must not get a file of ours replaced. */
const CAPTURE_NAME = /^heapline-[\w.-]+$/;

/**
 * Whether this command runs in a debug container of that process's.
 * @param {number} pid
 */
const isBeside = (pid) =>
  readLink(pid, 'root') !== undefined && !isSharedWith(pid, '/') && canLendTo(pid);

/** @param {string} folder */
function stagingIn(folder) {
  try {
    return fs.mkdtempSync(path.join(folder, '.heapline-delivery-'));
  } catch (error) {
    throw codedError(
      'UNWRITABLE',
      `The file has no place in ${path.resolve(folder)}: ${messageOf(error)}. Run this command in a folder that it can write to.`,
    );
  }
}

/**
 * @template {{ results: { file: string }[] }} Answer
 * @param {number} pid
 * @param {string} folder Where the files are to end up.
 * @param {(into: number) => Promise<Answer>} ask Has that process write into the working directory
 *   of another.
 * @returns {Promise<Answer>} With the files as we know them.
 */
async function withDelivery(pid, folder, ask) {
  const staging = stagingIn(folder);
  let standIn;
  try {
    standIn = await lendTo(pid, { folder: staging });
    const answer = await ask(standIn.pid);
    for (const result of answer.results) {
      const { dir, base } = path.parse(result.file);
      if (dir !== standIn.folder || !CAPTURE_NAME.test(base)) continue;
      result.file = path.resolve(folder, base);
      fs.renameSync(path.join(staging, base), result.file);
    }
    return answer;
  } finally {
    await standIn?.end();
    fs.rmSync(staging, { recursive: true, force: true });
  }
}

module.exports = { isBeside, withDelivery };
