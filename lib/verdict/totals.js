'use strict';
// What the total of memory adds to a holder's levels. It is cheap to measure, and so is known at more times.
const { floorsOf, greatestFall, slopeOf, totalRate, totalsOf } = require('./curve.js');
const { comparable } = require('./holders.js');
const { trendOfPart } = require('./parts.js');
const { DRIVEN, JUDGE } = require('./policy.js');

/** @typedef {import('./looks').Look} Look */
/** @typedef {import('./trend.js').Trend} Trend */

/**
 * Two levels show nothing of how a holder without cohorts grew, such as an array of numbers. But if it
 * has all the growth there is, the total's curve is its own.
 * @param {Look[]} looks
 * @param {Trend} trend
 * @param {number} minBytes
 * @returns {Trend}
 */
function withCurveOfTotal(looks, trend, minBytes) {
  const { status, stretch, rate } = trend;
  if (
    status !== 'open' ||
    comparable(looks).filter(({ levels }) => levels).length > 2 ||
    trend.isSlight ||
    trend.survivorCount >= JUDGE.minSamples
  )
    return trend;
  const points = totalsOf(looks.filter(({ number }) => number <= stretch[1].number));
  const total = trendOfPart({ points, minBytes });
  const isAll =
    total?.status === 'leak' &&
    total.span >= trend.span &&
    trend.grownBytes >= JUDGE.deviations * greatestFall(points.slice(points.length >> 2)) &&
    Math.max(total.rate / rate, rate / total.rate) < JUDGE.maxSlowdown;
  return isAll ? { ...trend, status: 'leak', unseenRate: 0 } : trend;
}

/**
 * Tells whether a holder cannot have gone on growing in the measurements that followed its last level.
 * @param {Look[]} looks
 * @param {Trend[]} growing All that grow.
 * @param {number} minBytes
 * @returns {(trend: Trend) => boolean}
 */
function outdatedIn(looks, growing, minBytes) {
  const judged = comparable(looks);
  const later = totalsOf(looks.slice(looks.indexOf(judged[judged.length - 1])));
  const floors = floorsOf(later.map(({ bytes }) => bytes));
  const end = later[later.length - 1];
  const earlierRate = slopeOf(totalsOf(judged).slice(-JUDGE.parts.alone, -1));
  const shortfalls = later.slice(0, -1).map(({ at }, from) => {
    // Storage may not have taken a step in less work than this.
    const storeShare = end.at >= DRIVEN.stretch * at ? 1 / 2 : 0;
    const rate = totalRate(
      growing.map((one) => ({ rate: one.rate - (1 - storeShare) * one.storeRate })),
    );
    const span = end.at - at;
    return {
      span,
      bytes:
        Math.min(rate, earlierRate > 0 ? earlierRate : rate) * span - (end.bytes - floors[from]),
    };
  });
  return ({ rate }) =>
    greatestFall(later) > Math.max(minBytes, JUDGE.lostShare * rate * end.at) ||
    shortfalls.some(({ span, bytes }) => bytes > Math.max(minBytes, (rate * span) / 2));
}

module.exports = { outdatedIn, withCurveOfTotal };
