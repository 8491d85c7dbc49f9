'use strict';
// Whether a part of memory climbs, from readings that have garbage in them.
const { LOOKS } = require('./policy.js');
const { steadyRate } = require('./steady.js');

/** @typedef {import('./observations').Point} Point */

const STRETCHES = 5;

/**
 * Garbage makes a sawtooth, so each stretch of the last `span` counts with its lowest point.
 * @param {Point[]} points
 * @param {number} span
 * @param {number} minBytes
 * @returns {{ rate: number, floors: number[] } | undefined} Nothing unless they rise steadily.
 */
function risingFloors(points, span, minBytes) {
  const end = points[points.length - 1].at;
  const length = span / STRETCHES;
  const floors = Array.from({ length: STRETCHES }, (_, position) => {
    const to = end - length * (STRETCHES - 1 - position);
    return points
      .filter(({ at }) => at > to - length && at <= to)
      .reduce((lowest, { bytes }) => Math.min(lowest, bytes), Infinity);
  });
  if (!floors.every(Number.isFinite)) return undefined;
  const rate = steadyRate(
    floors.map((bytes, position) => ({ at: position * length, bytes })),
    minBytes,
  );
  return rate > 0 ? { rate, floors } : undefined;
}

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
 * For readings with gaps between them. A climb that is not steady counts if it has not ended.
 * @param {Point[]} points
 * @param {number} minBytes
 */
function climbOf(points, minBytes) {
  const rate = steadyRate(lowestOfRuns(points, STRETCHES), minBytes);
  const [first, middle, last] = lowestOfRuns(points, 3);
  if (rate > 0 || !last) return { rate, isSteady: rate > 0 };
  const risenBytes = last.bytes - first.bytes;
  const isClimbing =
    risenBytes >= minBytes && last.bytes - middle.bytes >= LOOKS.lateShare * risenBytes;
  return { rate: isClimbing ? risenBytes / (last.at - first.at) : 0, isSteady: false };
}

module.exports = { climbOf, risingFloors };
