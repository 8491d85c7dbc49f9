'use strict';
// Makes a number of calls, several at a time.

/**
 * After a failure it starts no more.
 * @param {number} first
 * @param {number} count
 * @param {number} concurrency
 * @param {(i: number) => unknown} call
 */
async function runInLanes(first, count, concurrency, call) {
  let next = first;
  const lane = async () => {
    try {
      while (next < first + count) await call(next++);
    } catch (error) {
      next = Infinity;
      throw error;
    }
  };
  await Promise.all(Array.from({ length: Math.min(concurrency, count) }, lane));
}

module.exports = { runInLanes };
