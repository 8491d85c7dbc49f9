'use strict';
// One hunt at a time in a thread. The lock is native, because a test runner can evaluate lib many
// times, and each hunt would measure the other.
const { throwIfAborted } = require('../errors.js');
const { native } = require('../native/load.js');
const { delay } = require('../native/loop.js');

const POLL_MS = 50;

/**
 * While `work` runs, objects keep their ids and V8 does not inline.
 * @template T
 * @param {AbortSignal | undefined} signal
 * @param {() => Promise<T>} work
 */
async function withHuntLock(signal, work) {
  for (throwIfAborted(signal); !native.tryBeginHunt(); throwIfAborted(signal)) await delay(POLL_MS);
  try {
    return await work();
  } finally {
    native.endHunt();
  }
}

module.exports = { withHuntLock };
