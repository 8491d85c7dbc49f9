'use strict';
// A thread's memory after its garbage has gone.
const { settleWith } = require('../../capture/memory.js');
const { delay } = require('../../native/loop.js');
const { DRIVEN } = require('../../verdict/policy.js');

/** @typedef {import('../../threads/thread').Thread} Thread */

/** @param {Thread} thread */
const isLarge = async (thread) => (await thread.call('heapBytes')) >= DRIVEN.largeHeapBytes;

/**
 * Our usual collection is several in a row. That is too slow on a large heap, which gets a gentle one.
 * @param {Thread} thread
 * @param {boolean} [isGentle] All of one curve's points have to be taken in the same way.
 */
async function collectOnce(thread, isGentle) {
  return thread.call((isGentle ?? (await isLarge(thread))) ? 'collectGently' : 'collect');
}

/**
 * Compiled code comes and goes for thousands of runs, so `bytes` leaves it out.
 * @param {Thread} thread
 * @param {boolean} [isGentle]
 */
async function measureThread(thread, isGentle) {
  const memory =
    (isGentle ?? (await isLarge(thread)))
      ? await delay(1).then(() => thread.call('collectGently'))
      : await settleWith(
          () => thread.call('collect'),
          ({ usedBytes }) => usedBytes,
        );
  const codeBytes = await thread.call('codeBytes');
  return { ...memory, codeBytes, bytes: memory.usedBytes - codeBytes };
}

module.exports = { collectOnce, measureThread };
