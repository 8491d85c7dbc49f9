'use strict';

/**
 * What a watcher's event says about the growth that it rests on.
 * @param {import('../verdict/trend.js').Trend} trend
 * @param {number} msPerUnit
 * @returns {import('../types').WatchEvidence}
 */
function evidenceOf({ stretch, span, grownBytes }, msPerUnit) {
  const { bytes, level } = stretch[stretch.length - 1];
  const cohorts = level.cohorts.filter(([number]) => number > stretch[0].number);
  return {
    spanMs: span * msPerUnit,
    liveBytes: Math.round(bytes),
    grownBytes: Math.round(grownBytes),
    samples: Math.round(cohorts.reduce((total, [, count]) => total + count, 0)),
    steps:
      stretch.length > 2
        ? stretch.slice(1).map(({ floor }, before) => floor - stretch[before].floor)
        : cohorts.map(([, count]) => Math.round(count * level.grainBytes)),
  };
}

module.exports = { evidenceOf };
