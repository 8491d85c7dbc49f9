'use strict';
// A thread's memory after its garbage has gone.
const { settleWith } = require('../../capture/memory.js');
const { delay } = require('../../native/loop.js');

/**
 * Compiled code comes and goes for thousands of runs, so `bytes` leaves it out.
 * @param {import('../../threads/thread').Thread} thread
 * @param {boolean} [isLarge] It then gets one collection, so what finalizers release is always one
 *   measurement late. All of one curve's points have to be taken in the same way.
 */
async function measureThread(thread, isLarge) {
  const collect = () => thread.call('collect');
  const memory = isLarge
    ? await delay(1).then(collect)
    : await settleWith(collect, ({ usedBytes }) => usedBytes);
  const codeBytes = await thread.call('codeBytes');
  return { ...memory, codeBytes, bytes: memory.usedBytes - codeBytes };
}

module.exports = { measureThread };
