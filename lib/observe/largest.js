'use strict';
// What already fills a heap, whether or not it grows.
const { ask } = require('../results/questions.js');

/** @typedef {import('../source/path-names.js').RecordedHolder} RecordedHolder */
/** @typedef {{ entries?: number, freesBytes?: number, sharedWith?: (RecordedHolder & { freesTogetherBytes: number })[] }} Frees */
/** @typedef {Frees & { row: RecordedHolder, bytes: number }} Large */

const MOST = 5;
/** Node's own tables are smaller, and would lead the list in a small heap. */
const MIN_BYTES = 2 ** 20;

/**
 * @param {import('../types').Heap} heap
 * @param {import('../types').JobOptions} [job]
 * @returns {Promise<Large[]>}
 */
async function findLargest(heap, job) {
  /** @type {(RecordedHolder & Frees & { id: number, heldBytes: number })[]} */
  const suspects = await ask([heap], 'suspects', { limit: MOST, ...job });
  return suspects
    .filter(({ heldBytes }) => heldBytes >= MIN_BYTES)
    .map(({ holder, path, id, heldBytes, entries, freesBytes, sharedWith }) => ({
      row: { holder, path, holderId: id },
      bytes: heldBytes,
      ...(entries && { entries }),
      ...(sharedWith && { freesBytes, sharedWith }),
    }));
}

module.exports = { findLargest };
