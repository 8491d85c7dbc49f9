'use strict';
// A sampling profile: the flame graph, both call trees, and allocation in order of time.
const { bytes, counted, duration } = require('../../text/units.js');
const { Selection, barChart, selectionStatus } = require('./bar-chart.js');
const { h, section } = require('./dom.js');
const { flameGraph } = require('./flame-graph.js');
const { answer, frameView, place } = require('./pieces.js');
const { choosesRange } = require('./range-scope.js');
const { Table } = require('./table.js');
const { functionTable, intervalsView } = require('./timeline-view.js');

/** @typedef {import('../page').ProfilePage} ProfilePage */

const OWN_ROWS_NOTE =
  "Here V8's and Node's functions, such as Array.from, keep what they allocate. The headline and comparisons charge it to their callers.";

/**
 * @param {ProfilePage} page
 * @param {number} sortBy
 * @returns {Table<import('../page').CallNode>}
 */
const callTable = ({ frames }, sortBy) =>
  new Table(
    [
      {
        title: 'Function',
        value: ([at]) => `${frames[at].functionName} ${place(frames[at])}`,
        show: (_, [at]) => frameView(frames[at]),
      },
      { title: 'Self', value: (node) => node[1], show: bytes, hasMeter: true },
      { title: 'Total', value: (node) => node[2], show: bytes, hasMeter: true },
    ],
    { sortBy, children: (node) => node[3] },
  );

/** @param {ProfilePage} page */
function orderSection(page) {
  const selection = new Selection();
  /** @param {number} at */
  const tick = (at) => `${Math.round((100 * at) / page.bars.length)}%`;
  const isChurn = page.includeCollected === true;
  /** @param {[number, number]} range */
  const nameRange = ([first, last]) => `${tick(first)} to ${tick(last + 1)}`;
  const part = section(
    'Allocation in order of time',
    h(
      'p.quiet',
      null,
      'Samples have an order but no times, so the axis is the share of all allocation so far.',
      isChurn
        ? ' With collected objects included the bars are even, and it is the functions that change.'
        : '',
    ),
    barChart(
      page.bars.map((total) => ({ total, live: total })),
      tick,
      selection,
    ),
    selectionStatus(
      selection,
      (range) => `From ${nameRange(range)}. `,
      'Drag over the bars to see who allocated then.',
    ),
    functionTable(page, selection, 'Bytes'),
  );
  return choosesRange(part, selection, nameRange);
}

/** @param {ProfilePage} page */
function profileView(page) {
  const { totalBytes, includeCollected, interval, durationMs, gc, frames, leader } = page;
  if (!leader) return [answer('unsure', 'No samples', 'Record for longer, or lower the interval.')];
  const what =
    includeCollected === undefined ? 'sampled' : includeCollected ? 'allocated' : 'still live';
  const frame = frames[leader.frame];
  return [
    answer(
      'plain',
      [
        h('code', null, frame.functionName),
        ` made ${Math.round((100 * leader.bytes) / totalBytes)}% of the ${bytes(totalBytes)} ${what}`,
      ],
      [
        h('span.place', null, place(frame)),
        " That includes what V8's and Node's functions allocated for it.",
        interval
          ? ` Sizes are estimated from one sample per ${bytes(interval)}.`
          : ' Sizes are estimated from samples.',
      ],
      [
        durationMs !== undefined && [duration(durationMs), 'recorded'],
        gc && [duration(gc.minor.pauseMs), `paused in ${counted(gc.minor.count, 'minor GC')}`],
        gc && [duration(gc.major.pauseMs), `paused in ${counted(gc.major.count, 'major GC')}`],
      ],
    ),
    ...(page.timeline ? intervalsView(page.timeline).slice(1) : []),
    section('Flame graph', flameGraph(page), h('p.quiet', null, OWN_ROWS_NOTE)),
    !page.timeline && page.bars.length > 0 && orderSection(page),
    section(
      'Bottom-up',
      h('p.quiet', null, `Open a function for its callers. ${OWN_ROWS_NOTE}`),
      callTable(page, 1).show(page.bottomUp),
    ),
    section(
      'Top-down',
      h('p.quiet', null, `Open a function for what it calls. ${OWN_ROWS_NOTE}`),
      callTable(page, 2).show(page.topDown),
    ),
  ];
}

module.exports = { profileView };
