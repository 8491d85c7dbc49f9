'use strict';
// Stacks from V8's sampler, for what the tracker cannot catch.
const { OWN_FOLDER } = require('../../native/own-folder.js');

/** @typedef {import('../../results/profile.js').ProfileData} ProfileData */

/**
 * Innermost first, up to the hunt's own frames.
 * @param {ProfileData['calls']} calls
 * @param {ProfileData['calls'][0] | undefined} call
 */
function stackOf(calls, call) {
  /** @type {import('../../types').Frame[]} */
  const stack = [];
  for (; call && call.parent >= 0; call = calls[call.parent]) {
    if (call.frame.file.startsWith(OWN_FOLDER)) break;
    stack.push(call.frame);
  }
  return stack;
}

/**
 * The stack of the last sampled object of exactly this size.
 * @param {ProfileData} profile
 * @param {number} objectBytes
 */
function stackOfSize({ calls, samples }, objectBytes) {
  const at = samples.findLastIndex(
    (value, position) => position % 4 === 3 && value === objectBytes,
  );
  return stackOf(
    calls,
    calls.find(({ id }) => id === samples[at - 3]),
  );
}

/** @param {ProfileData} profile */
const heaviestStack = ({ calls }) =>
  stackOf(
    calls,
    calls.reduce((best, call) => (call.selfBytes > best.selfBytes ? call : best)),
  );

module.exports = { stackOfSize, heaviestStack };
