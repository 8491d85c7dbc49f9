'use strict';
// An allocation timeline as a chart for a terminal. Blue and grey also differ in texture, so the
// chart reads without colour.
const { checkArgument, checkOptions, is, withDefault } = require('../options.js');
const { condense, isTimeline } = require('./intervals.js');
const { clip } = require('./printable.js');
const { palette, table, wantsColour } = require('./terminal.js');
const { bytes, duration } = require('./units.js');

/** @typedef {import('../types').Interval} Interval */

const BAR_WIDTH = 36;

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

/** @type {typeof import('../types').formatTimeline} */
function formatTimeline(intervals, options) {
  checkArgument('formatTimeline', 'intervals', intervals, isTimeline);
  const { maxRows, colour } = checkOptions('formatTimeline', options, {
    maxRows: withDefault(is.integer(1, 10_000), 24),
    colour: withDefault(is.boolean, wantsColour(process.stdout)),
  });
  if (intervals.length === 0) return 'No interval has ended yet.';
  const rows = condense(intervals, maxRows).bars;
  const heap = rows.map((row) => ({ row, allocated: row.allocatedBytes, live: row.liveBytes }));
  const external = rows.map((row) => ({
    row,
    allocated: row.externalAllocatedBytes,
    live: row.externalLiveBytes,
  }));
  /** @type {(bars: typeof heap, field: 'allocated' | 'live') => number} */
  const sum = (bars, field) => bars.reduce((total, bar) => total + bar[field], 0);
  // Samples do not see the contents of Buffers, so how much of those is still live is unknown.
  const buffersMatter =
    !rows[0].estimated &&
    /** @type {const} */ (['allocated', 'live']).some(
      (field) => sum(external, field) > sum(heap, field) / 5,
    );
  const paint = palette(colour);
  return (
    chart(rows[0].estimated ? 'Heap, estimated from samples' : 'Heap', heap, paint) +
    (buffersMatter ? `\n\n${chart('Buffers', external, paint)}` : '')
  );
}

module.exports = { formatTimeline };
