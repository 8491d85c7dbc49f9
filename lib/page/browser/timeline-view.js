'use strict';
// A timeline's bars, and the functions behind a range of any bars.
const { BUILT_INS_NOTE, survivorsTitle } = require('../../text/change-text.js');
const { bytes, count, duration } = require('../../text/units.js');
const { Selection, barChart, selectionStatus } = require('./bar-chart.js');
const { h, section } = require('./dom.js');
const { answer, frameView, place } = require('./pieces.js');
const { choosesRange, followsRange } = require('./range-scope.js');
const { Table } = require('./table.js');

/** @typedef {import('../../types').Interval} Interval */
/** @typedef {import('../../types').Frame} Frame */

/** @type {(bars: Interval[], field: `${'allocated' | 'live' | 'externalAllocated' | 'externalLive'}Bytes`) => number} */
const sum = (bars, field) => bars.reduce((total, bar) => total + bar[field], 0);
/** @param {Interval[]} bars */
const liveIn = (bars) => sum(bars, 'liveBytes') + sum(bars, 'externalLiveBytes');
/** @param {Interval[]} bars */
const allocatedIn = (bars) =>
  sum(bars, 'allocatedBytes') + (bars[0]?.estimated ? 0 : sum(bars, 'externalAllocatedBytes'));

/**
 * @param {Interval[]} bars
 * @param {Selection} selection
 * @param {string} hint
 */
function timelineSection(bars, selection, hint) {
  /** @param {number} at */
  const tick = (at) => duration(bars[at]?.startMs ?? bars[at - 1].endMs);
  /** @param {[number, number]} range */
  const nameRange = ([first, last]) => `${tick(first)} to ${tick(last + 1)}`;
  /** @param {[number, number]} range */
  const describe = ([first, last]) => {
    const within = bars.slice(first, last + 1);
    return `${nameRange([first, last])}: ${bytes(liveIn(within))} of ${bytes(allocatedIn(within))} is still live. `;
  };
  const tallest = (/** @type {'liveBytes' | 'allocatedBytes'} */ field) =>
    Math.max(...bars.map((bar) => bar[field]));
  const isBlueFaint =
    tallest('liveBytes') > 0 && tallest('liveBytes') < tallest('allocatedBytes') / 6;
  const hasBuffers =
    !bars[0].estimated &&
    (sum(bars, 'externalLiveBytes') > sum(bars, 'liveBytes') / 5 ||
      sum(bars, 'externalAllocatedBytes') > sum(bars, 'allocatedBytes') / 5);
  const part = section(
    bars.some((bar) => bar.estimated) ? 'Timeline, estimated from samples' : 'Timeline',
    h('p.legend', null, h('span.blue'), 'still live', h('span.grey'), 'collected'),
    barChart(
      bars.map(({ allocatedBytes, liveBytes, label }) => ({
        total: allocatedBytes,
        live: liveBytes,
        label,
      })),
      tick,
      selection,
    ),
    isBlueFaint && [
      h('h3', null, 'Still live, enlarged'),
      h(
        'div.small',
        null,
        barChart(
          bars.map((bar) => ({ total: bar.liveBytes, live: bar.liveBytes })),
          tick,
          selection,
        ),
      ),
    ],
    hasBuffers && [
      h('h3', null, 'Buffers'),
      barChart(
        bars.map((bar) => ({ total: bar.externalAllocatedBytes, live: bar.externalLiveBytes })),
        tick,
        selection,
      ),
    ],
    selectionStatus(selection, describe, hint),
  );
  return choosesRange(part, selection, nameRange);
}

/**
 * @param {{ functions: import('../page').FunctionData[], frames: Frame[] }} page
 * @param {Selection} selection
 * @param {string} title Of the column of bytes.
 */
function functionTable({ functions, frames }, selection, title) {
  /** @type {import('./table.js').Column<{ frame: Frame, count: number, bytes: number }>[]} */
  const columns = [
    {
      title: 'Function',
      value: ({ frame }) => `${frame.functionName} ${place(frame)}`,
      show: (_, row) => frameView(row.frame),
    },
    { title, value: (row) => row.bytes, show: bytes, hasMeter: true },
  ];
  if (functions.some((row) => row.bars.some((share) => share[1] > 0)))
    columns.push({ title: 'Objects', value: (row) => row.count, show: count });
  const table = new Table(columns);
  const draw = () =>
    table.show(
      functions.map((row) => ({ frame: frames[row.frame], ...selection.sum(row.bars) })),
      (row) => row.bytes > 0,
    );
  selection.listeners.push(draw);
  return [draw(), h('p.quiet', null, BUILT_INS_NOTE)];
}

/**
 * @param {Parameters<typeof functionTable>[0] & { hasSampledStacks?: boolean }} page
 * @param {Selection} selection
 */
const survivorsSection = (page, selection) =>
  page.functions.length > 0 &&
  followsRange(
    section(survivorsTitle(page.hasSampledStacks), functionTable(page, selection, 'Live')),
  );

/**
 * @param {Interval[]} bars
 * @param {import('./dom.js').Child} detail
 */
const timelineAnswer = (bars, detail) =>
  answer(
    'plain',
    `${bars.some((bar) => bar.estimated) ? 'About ' : ''}${bytes(liveIn(bars))} of ${bytes(allocatedIn(bars))} allocated is still live`,
    detail,
  );

/** @param {import('../page').IntervalsPage} page */
function intervalsView(page) {
  const selection = new Selection();
  return [
    timelineAnswer(
      page.bars,
      'A leak leaves blue in every bar. A cache leaves it in the last few, and warm-up in the first.',
    ),
    page.bars.length > 0 &&
      timelineSection(page.bars, selection, 'Drag over the bars to see only that time.'),
    survivorsSection(page, selection),
  ];
}

module.exports = {
  timelineSection,
  timelineAnswer,
  functionTable,
  survivorsSection,
  intervalsView,
};
