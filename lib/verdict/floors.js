'use strict';
// Whether a part of memory climbs, from readings that have garbage in them.
const { LOOKS } = require('./policy.js');
const { steadyRate } = require('./steady.js');

/** @typedef {import('./observations').Point} Point */

const STRETCHES = 5;

/**
 * @param {Point[]} points
 * @param {number} count Of the runs that they are divided into, each with as many as the next.
 * @returns {Point[]} The lowest of each.
 */
function lowestOfRuns(points, count) {
  const endOf = (/** @type {number} */ run) => Math.round((run * points.length) / count);
  return Array.from({ length: points.length < count ? 0 : count }, (_, run) =>
    points
      .slice(endOf(run), endOf(run + 1))
      .reduce((lowest, point) => (point.bytes < lowest.bytes ? point : lowest)),
  );
}

/**
 * Garbage makes a sawtooth, so each stretch of the readings counts with its lowest point.
 * @param {Point[]} points
 * @param {number} minBytes
 * @returns {{ rate: number, floors: Point[] }} The rate is 0 unless those rise steadily.
 */
function risingFloors(points, minBytes) {
  const floors = lowestOfRuns(points, STRETCHES);
  return { rate: steadyRate(floors, minBytes), floors };
}

/**
 * A climb that is not steady counts too, if it has not ended.
 * @param {Point[]} points
 * @param {number} minBytes
 */
function climbOf(points, minBytes) {
  const { rate } = risingFloors(points, minBytes);
  const [first, middle, last] = lowestOfRuns(points, 3);
  if (rate > 0 || !last) return { rate, isSteady: rate > 0 };
  const risenBytes = last.bytes - first.bytes;
  const isClimbing =
    risenBytes >= minBytes && last.bytes - middle.bytes >= LOOKS.lateShare * risenBytes;
  return { rate: isClimbing ? risenBytes / (last.at - first.at) : 0, isSteady: false };
}

module.exports = { climbOf, risingFloors };
