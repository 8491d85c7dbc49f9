'use strict';
// An allocation timeline as a chart for a terminal. Blue and grey also differ in texture, so the
// chart reads without colour.
const { checkArgument, checkOptions, is, rule, withDefault } = require('../options.js');
const { bytes, clip, duration, palette, table, wantsColour } = require('./terminal.js');

/** @typedef {import('../types').Interval} Interval */

const BAR_WIDTH = 36;
const FIELDS = /** @type {const} */ ([
  'allocatedBytes',
  'liveBytes',
  'externalAllocatedBytes',
  'externalLiveBytes',
]);

/**
 * Joins neighbours until the chart fits. A row ends at a mark, unless there are too many marks.
 * @param {Interval[]} intervals
 * @param {number} maxRows
 */
function condense(intervals, maxRows) {
  const keepsMarks = intervals.filter((interval) => interval.label !== undefined).length < maxRows;
  for (let perRow = Math.ceil(intervals.length / maxRows); ; perRow = Math.ceil(perRow * 1.2)) {
    /** @type {Interval[]} */
    const rows = [];
    let inRow = perRow;
    for (const interval of intervals) {
      const row = rows[rows.length - 1];
      if (inRow >= perRow || (keepsMarks && row.label !== undefined)) {
        rows.push({ ...interval });
        inRow = 1;
        continue;
      }
      for (const field of FIELDS) row[field] += interval[field];
      Object.assign(row, { endMs: interval.endMs, label: interval.label ?? row.label });
      inRow++;
    }
    if (rows.length <= maxRows) return rows;
  }
}

/**
 * @param {string} title
 * @param {{ row: Interval, allocated: number, live: number }[]} bars
 * @param {ReturnType<typeof palette>} paint
 */
function chart(title, bars, paint) {
  const most = Math.max(1, ...bars.map((bar) => bar.allocated));
  /** @param {number} value */
  const cells = (value) => Math.round((value / most) * BAR_WIDTH);
  const figures = table(
    [
      ['until', 'allocated', 'live'],
      ...bars.map(({ row, allocated, live }) => [
        duration(row.endMs),
        bytes(allocated),
        bytes(live),
      ]),
    ],
    'rrr',
  ).split('\n');
  const drawn = bars.map(({ row, allocated, live }, at) => {
    const bar =
      paint.blue('█'.repeat(cells(live))) + paint.dim('░'.repeat(cells(allocated) - cells(live)));
    const label =
      row.label === undefined
        ? ''
        : `${' '.repeat(BAR_WIDTH - cells(allocated))}  ${clip(row.label, 40)}`;
    return `${figures[at + 1]}  ${bar}${label}`.trimEnd();
  });
  return [
    `${paint.bold(title)}  ${paint.blue('█')} still live  ${paint.dim('░')} collected`,
    paint.dim(figures[0]),
    ...drawn,
  ].join('\n');
}

const isTimeline = is.listOf(
  rule('an interval', (value) => FIELDS.every((field) => value?.[field] >= 0)),
);

/** @type {typeof import('../types').formatTimeline} */
function formatTimeline(intervals, options) {
  checkArgument('formatTimeline', 'intervals', intervals, isTimeline);
  const { maxRows, colour } = checkOptions('formatTimeline', options, {
    maxRows: withDefault(is.integer(1, 10_000), 24),
    colour: withDefault(is.boolean, wantsColour(process.stdout)),
  });
  if (intervals.length === 0) return 'No interval has ended yet.';
  const rows = condense(intervals, maxRows);
  const heap = rows.map((row) => ({ row, allocated: row.allocatedBytes, live: row.liveBytes }));
  const external = rows.map((row) => ({
    row,
    allocated: row.externalAllocatedBytes,
    live: row.externalLiveBytes,
  }));
  /** @type {(bars: typeof heap, field: 'allocated' | 'live') => number} */
  const sum = (bars, field) => bars.reduce((total, bar) => total + bar[field], 0);
  const buffersMatter = /** @type {const} */ (['allocated', 'live']).some(
    (field) => sum(external, field) > sum(heap, field) / 5,
  );
  const paint = palette(colour);
  return (
    chart('Heap', heap, paint) + (buffersMatter ? `\n\n${chart('Buffers', external, paint)}` : '')
  );
}

module.exports = { formatTimeline };
