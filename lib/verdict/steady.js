'use strict';
// The two tests of steady growth, which the hunt and the watcher share: one for counts of objects,
// which vary by chance, and one for sizes.
const { STEADY } = require('./policy.js');

/**
 * Whether a count is about what was expected or more, allowing for chance.
 * @param {number} actual
 * @param {number} expected
 */
const keepsUp = (actual, expected) =>
  actual >=
  Math.max(
    STEADY.leastCountShare * expected,
    STEADY.countShare * expected - STEADY.deviations * Math.sqrt(expected),
  );

/**
 * The rate at which the points rise, if they rise by at least `minBytes` and in every step.
 * Otherwise 0.
 * @param {import('./observations').Point[]} points
 * @param {number} minBytes
 */
function steadyRate(points, minBytes) {
  const [first, last] = [points[0], points[points.length - 1]];
  if (points.length < 3 || !(last.bytes - first.bytes >= minBytes)) return 0;
  const rate = (last.bytes - first.bytes) / (last.at - first.at);
  const isSteady = points
    .slice(1)
    .every(
      ({ at, bytes }, before) =>
        bytes - points[before].bytes >= STEADY.stepShare * rate * (at - points[before].at),
    );
  return isSteady ? rate : 0;
}

module.exports = { keepsUp, steadyRate };
