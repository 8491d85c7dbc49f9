'use strict';
// A report's `reason` is the API's, in JSON too. Someone who ran `heapline hunt` set flags and sent requests.

/** @type {Record<string, string>} */
const WORDS = {
  minRuns: '--min-runs',
  maxRuns: '--max-runs',
  maxMs: '--max-time',
  expiryMs: '--expiry',
  toleratedBytesPerRun: '--tolerate',
  concurrency: '--concurrency',
  run: 'request',
  runs: 'requests',
};

/** @param {string} reason */
const reasonForServer = (reason) =>
  reason.replace(/(?<=\s)\w+\b(?!\.\w)/g, (word) =>
    Object.hasOwn(WORDS, word) ? WORDS[word] : word,
  );

module.exports = { reasonForServer };
