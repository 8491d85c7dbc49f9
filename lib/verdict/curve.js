'use strict';
// What the curve of memory shows by itself. It can show that memory is flat. It never shows that
// there is a leak: that takes a holder.
const { BOUNDS, CURVE, FLAT } = require('./policy.js');

/** @typedef {import('./observations').Point} Point */

/** @param {number[]} values */
const sum = (values) => values.reduce((total, value) => total + value, 0);

/** @param {{ rate: number }[]} some */
const totalRate = (some) => sum(some.map(({ rate }) => rate));

/** @param {import('./observations').Row[]} rows Some may have shrunk. */
const gainOf = (rows) => sum(rows.map(({ bytesDelta }) => Math.max(0, bytesDelta)));

/**
 * Growth below this is not looked into.
 * @param {number} span
 */
const floorBytes = (span) => Math.max(CURVE.floorBytes, CURVE.floorRate * span);

/**
 * The end of a curve, back to where less than half the work was done.
 * @template {{ at: number }} Reading
 * @param {Reading[]} curve
 */
function lastStretch(curve) {
  const last = curve[curve.length - 1];
  const from = curve.findLastIndex((point) => point.at * CURVE.stretch <= last.at);
  return curve.slice(Math.max(0, from));
}

/** @type {(curve: Point[], from: number) => Point[]} */
const since = (curve, from) => curve.filter((point) => point.at >= from);

/** @type {(curve: Point[], to: number) => Point[]} */
const until = (curve, to) => curve.filter((point) => point.at <= to);

/** @param {Point[]} points */
function slopeOf(points) {
  const [first, last] = [points[0], points[points.length - 1]];
  return last?.at > first?.at ? (last.bytes - first.bytes) / (last.at - first.at) : 0;
}

/**
 * The greatest fall of memory from any earlier point.
 * @param {Point[]} points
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
 * Whether a curve's last stretch neither rises nor falls. A fall could hide a rise.
 * @param {Point[]} curve
 */
function isLevel(curve) {
  const points = lastStretch(curve);
  const bytes = points.map((point) => point.bytes);
  return (
    points.length > 2 &&
    Math.max(...bytes) - Math.min(...bytes) <=
      floorBytes(points[points.length - 1].at - points[0].at)
  );
}

/**
 * Whether memory was level in the screen, and over enough work to rule out a leak.
 * @param {import('./observations').Observations} seen
 */
function isFlat({ curve, parts }) {
  const { at = 0, workMs = 0 } = parts.at(-1) ?? {};
  return (
    FLAT.some(({ span, ms }) => at >= span && workMs >= ms) && isLevel(curve.slice(0, parts.length))
  );
}

/**
 * Whether much further work followed a window, and memory no longer grew at this rate in it.
 * @param {{ curve: Point[], window: import('./observations').Window }} seen
 * @param {number} rate
 */
function isOvertaken({ curve, window: { from, span } }, rate) {
  const last = since(curve, from + span).slice(-2);
  return (
    rate > 0 &&
    last.length === 2 &&
    last[1].at - last[0].at > span / 4 &&
    slopeOf(last) < BOUNDS.overtakenShare * rate
  );
}

module.exports = {
  isOvertaken,
  sum,
  totalRate,
  gainOf,
  floorBytes,
  lastStretch,
  since,
  until,
  slopeOf,
  greatestFall,
  isLevel,
  isFlat,
};
