'use strict';
// Whether a part of memory climbs, from readings that have garbage in them.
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

module.exports = { risingFloors };
