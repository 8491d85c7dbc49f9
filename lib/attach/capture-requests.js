'use strict';
// Asks armed processes for files.
const fs = require('node:fs');
const { codedError, isCoded } = require('../errors.js');
const { checkDescriptors } = require('./checks.js');
const { askProcess } = require('./control-client.js');
const { isBeside, withDelivery } = require('./delivery.js');
const { checkReachable, childOf, isSharedWith, pathThrough } = require('./proc.js');

/** @typedef {{ pid: number, threadId: number, file: string, engine?: string, engineReason?: string, deleted?: string[], code: string, message: string }} Result */

/**
 * @param {number} pid
 * @param {string} file As that process knows it.
 */
const asWeKnowIt = (pid, file) =>
  file && !isSharedWith(pid, file) && fs.existsSync(pathThrough(pid, file))
    ? pathThrough(pid, file)
    : file;

/**
 * @param {number} pid
 * @param {string} line
 * @param {AbortSignal} signal
 * @returns {Promise<{ followers: number[], results: Result[] }>}
 */
async function askForFiles(pid, line, signal) {
  const notArmed = codedError(
    'NOT_ARMED',
    `Process ${pid} is not armed, or was armed by another user, and was left alone. Add --attach, or start it with \`node -r heapline/register\`.`,
  );
  const text = (await askProcess(pid, `${line}\n`, signal))?.toString();
  if (!text) checkDescriptors(pid);
  if (text === undefined) throw notArmed;
  if (text === '')
    throw codedError(
      'CAPTURE_FAILED',
      `Process ${pid} ended before its capture was done. Its stderr may say why.`,
    );
  const answer = JSON.parse(text);
  if (answer.results.length === 0) throw notArmed;
  return answer;
}

/**
 * @param {number} pid
 * @param {string} line The request.
 * @param {{ signal: AbortSignal, folder: string }} how `folder` gets the files of a process in
 *   another container.
 * @returns {Promise<Result[]>} Its threads' and its cluster workers'. Its main thread's is last.
 */
async function request(pid, line, how) {
  const { signal, folder } = how;
  checkReachable(pid, 'NOT_ARMED');
  const { followers, results } = isBeside(pid)
    ? await withDelivery(pid, folder, (into) => askForFiles(pid, `${line} into ${into}`, signal))
    : await askForFiles(pid, line, signal);
  const others = await requestAll(
    followers.map((follower) => childOf(pid, follower)),
    line,
    (worker) =>
      request(worker, line, how).catch((error) =>
        isCoded(error, 'NOT_ARMED') ? [] : Promise.reject(error),
      ),
  );
  return [
    ...others,
    ...results
      .map((result) => ({ ...result, pid, file: asWeKnowIt(pid, result.file) }))
      .sort((a, b) => b.threadId - a.threadId),
  ];
}

/**
 * Snapshots go one by one, to spare memory. Recordings would take too long that way.
 * @param {number[]} pids
 * @param {string} line
 * @param {(pid: number) => Promise<Result[]>} ask
 */
async function requestAll(pids, line, ask) {
  if (!line.startsWith('snapshot')) return (await Promise.all(pids.map(ask))).flat();
  const results = [];
  for (const pid of pids) results.push(...(await ask(pid)));
  return results;
}

module.exports = { request, requestAll };
