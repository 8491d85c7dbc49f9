'use strict';
// The path by which another process can load heapline's binary.
const path = require('node:path');
const { descriptorsOf, isSharedWith, readLink } = require('./proc.js');
const { lendTo } = require('./stand-in.js');

/** @typedef {{ binary: string, isLent?: boolean }} Reached */

/**
 * A process keeps a binary open that was lent to it, and a later command, from another container,
 * has it load that one again. A second copy would know nothing of the first.
 * @param {number} pid
 * @param {string} binary
 */
function keptBy(pid, binary) {
  const ending = path.join('prebuilds', ...binary.split('/').slice(-2));
  const isIt = (/** @type {number} */ fd) =>
    readLink(pid, `fd/${fd}`)?.replace(' (deleted)', '').endsWith(ending);
  const kept = descriptorsOf(pid).find(isIt);
  return kept === undefined ? undefined : `/proc/self/fd/${kept}`;
}

/**
 * @template T
 * @param {number} pid
 * @param {string} binary As we know it.
 * @param {(reached: Reached) => Promise<T>} load
 */
async function withBinaryInReach(pid, binary, load) {
  const lasting = isSharedWith(pid, binary) ? binary : keptBy(pid, binary);
  if (lasting) return load({ binary: lasting });
  const standIn = await lendTo(pid, { file: binary });
  return load({ binary: standIn.file, isLent: true }).finally(standIn.end);
}

module.exports = { withBinaryInReach };
