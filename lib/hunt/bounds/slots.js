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
  const isFilled = (/** @type {unknown} */ slot) => slot !== undefined && slot !== null;
  return isFilled(array[array.length - 1])
    ? array.length
    : Object.values(array).filter(isFilled).length;
}

/**
 * @param {import('./live-objects.js').LiveObjects} live
 * @param {import('../../verdict/observations').Row} row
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
