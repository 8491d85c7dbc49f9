'use strict';
// The terms on which stored snapshots are judged. Someone else has chosen when they were taken.
const { LIVE } = require('../verdict/policy.js');

/**
 * @param {import('../verdict/looks').Look[]} looks
 * @param {number} leastBytes That a heap of this size shows.
 * @returns {import('../verdict/looks').Terms}
 */
function storedTerms(looks, leastBytes) {
  const minBytes = Math.max(LIVE.minStoredBytes, leastBytes);
  return {
    minBytes,
    unheld: { minBytes: Math.max(minBytes, LIVE.minOutside.bytes) },
    minSpan: looks[looks.length - 1].at - looks[(looks.length - 1) >> 1].at,
  };
}

module.exports = { storedTerms };
