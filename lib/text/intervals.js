'use strict';
// A timeline's intervals, joined into as many bars as a chart has room for.
const { is, rule } = require('../options.js');

/** @typedef {import('../types').Interval} Interval */

const FIELDS = /** @type {const} */ ([
  'allocatedBytes',
  'liveBytes',
  'externalAllocatedBytes',
  'externalLiveBytes',
]);

const isTimeline = is.listOf(
  rule('an interval', (value) => FIELDS.every((field) => value?.[field] >= 0)),
);

/**
 * A bar ends at a mark, unless there are too many marks.
 * @param {Interval[]} intervals
 * @param {number} maxBars
 */
function condense(intervals, maxBars) {
  const keepsMarks = intervals.filter((interval) => interval.label !== undefined).length < maxBars;
  for (let perBar = Math.ceil(intervals.length / maxBars); ; perBar = Math.ceil(perBar * 1.2)) {
    /** @type {Interval[]} */
    const bars = [];
    let inBar = perBar;
    const barOfInterval = intervals.map((interval) => {
      const bar = bars[bars.length - 1];
      if (inBar++ >= perBar || (keepsMarks && bar.label !== undefined)) {
        inBar = 1;
        return bars.push({ ...interval }) - 1;
      }
      for (const field of FIELDS) bar[field] += interval[field];
      Object.assign(bar, { endMs: interval.endMs, label: interval.label ?? bar.label });
      return bars.length - 1;
    });
    if (bars.length <= maxBars) return { bars, barOfInterval };
  }
}

module.exports = { condense, isTimeline };
