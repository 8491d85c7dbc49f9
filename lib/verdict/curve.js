'use strict';
// Plain measures of a curve of memory.

/** @typedef {{ at: number, bytes: number }} Point */

/** @param {Point[]} points */
function slopeOf(points) {
  const [first, last] = [points[0], points[points.length - 1]];
  return last?.at > first?.at ? (last.bytes - first.bytes) / (last.at - first.at) : 0;
}

/**
 * The greatest fall from any earlier point.
 * @param {{ bytes: number }[]} points
 */
function greatestFall(points) {
  let [peak, fall] = [-Infinity, 0];
  for (const { bytes } of points) {
    peak = Math.max(peak, bytes);
    fall = Math.max(fall, peak - bytes);
  }
  return fall;
}

/**
 * The floor at each point is the least of it and all later ones: what has not gone away again.
 * @param {number[]} levels
 */
function floorsOf(levels) {
  const floors = [...levels];
  for (let at = floors.length - 2; at >= 0; at--) floors[at] = Math.min(floors[at], floors[at + 1]);
  return floors;
}

/**
 * @param {import('./looks').Look[]} looks
 * @returns {Point[]}
 */
const totalsOf = (looks) => looks.map(({ at, totalBytes }) => ({ at, bytes: totalBytes }));

/** @param {{ rate: number }[]} some */
const totalRate = (some) => some.reduce((total, { rate }) => total + rate, 0);

module.exports = { floorsOf, greatestFall, slopeOf, totalRate, totalsOf };
