'use strict';
// The limit of an array that was made at its full length, and is filled slot by slot.
const { BOUNDS } = require('../../verdict/policy.js');
const { projectLimit } = require('./limits.js');

/** @typedef {import('./limits.js').Reading} Reading */

/**
 * Runs in the thread under test.
 * @param {unknown[]} array
 */
function countFilled(array) {
  // It is filled from the start, so a search by halves finds the first empty slot.
  let [filled, empty] = [0, array.length];
  if (array[empty - 1] !== undefined && array[empty - 1] !== null) return empty;
  while (filled < empty) {
    const middle = (filled + empty) >> 1;
    if (array[middle] === undefined || array[middle] === null) empty = middle;
    else filled = middle + 1;
  }
  return filled;
}

/**
 * @param {import('./live-objects.js').LiveObjects} live
 * @param {import('../../verdict/looks').Row} row
 * @returns {Promise<Reading | undefined>} Undefined unless the holder is such an array.
 */
async function readSlots(live, { holder, holderId, storeBytesBefore, storeBytesAfter }) {
  if (holder.container !== 'Array' || storeBytesAfter > storeBytesBefore) return undefined;
  const array = await live.withId(holderId);
  const count = Number(await live.apply(array, countFilled));
  const limit = Number(await live.property(array, 'length'));
  return count < limit * BOUNDS.maxFilledShare ? { count, limit } : undefined;
}

/**
 * @param {(Reading | undefined)[]} readings
 * @param {number} span The work between the two.
 */
const limitOfSlots = ([before, after], span) =>
  before && after?.limit === before.limit ? projectLimit([before, after], span) : undefined;

module.exports = { readSlots, limitOfSlots };
