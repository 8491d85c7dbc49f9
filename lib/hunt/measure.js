'use strict';
// A thread's memory after its garbage has gone.
const { settleWith } = require('../capture/memory.js');

/**
 * Compiled code comes and goes for thousands of runs, so `bytes` leaves it out.
 * @param {import('./threads/thread').Thread} thread
 */
async function measureThread(thread) {
  const memory = await settleWith(
    () => thread.call('collect'),
    ({ usedBytes }) => usedBytes,
  );
  const codeBytes = await thread.call('codeBytes');
  return { ...memory, codeBytes, bytes: memory.usedBytes - codeBytes };
}

module.exports = { measureThread };
