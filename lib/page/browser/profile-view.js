'use strict';
// A sampling profile: the flame graph, both call trees, and allocation in order of time.
const { bytes, counted, duration } = require('../../text/units.js');
const { Selection, barChart, selectionStatus } = require('./bar-chart.js');
const { h, section } = require('./dom.js');
const { flameGraph } = require('./flame-graph.js');
const { answer, frameView, place } = require('./pieces.js');
const { Table } = require('./table.js');
const { functionTable, intervalsView } = require('./timeline-view.js');

/** @typedef {import('../page').ProfilePage} ProfilePage */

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
  return section(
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
      ([first, last]) => `From ${tick(first)} to ${tick(last + 1)}. `,
      'Drag over the bars to see who allocated then.',
    ),
    functionTable(page, selection, 'Self'),
  );
}

/** @param {ProfilePage} page */
function profileView(page) {
  const { totalBytes, includeCollected, interval, durationMs, gc, frames, bottomUp } = page;
  if (bottomUp.length === 0)
    return [answer('unsure', 'No samples', 'Record for longer, or lower the interval.')];
  const what =
    includeCollected === undefined ? 'sampled' : includeCollected ? 'allocated' : 'still live';
  const [at, selfBytes] = bottomUp[0];
  return [
    answer(
      'plain',
      [
        h('code', null, frames[at].functionName),
        ` made ${Math.round((100 * selfBytes) / totalBytes)}% of the ${bytes(totalBytes)} ${what}`,
      ],
      [
        h('span.place', null, place(frames[at])),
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
    section('Flame graph', flameGraph(page)),
    section(
      'Bottom-up',
      h('p.quiet', null, 'Open a function for its callers.'),
      callTable(page, 1).show(bottomUp),
    ),
    section(
      'Top-down',
      h('p.quiet', null, 'Open a function for what it calls.'),
      callTable(page, 2).show(page.topDown),
    ),
    !page.timeline && page.bars.length > 0 && orderSection(page),
  ];
}

module.exports = { profileView };
