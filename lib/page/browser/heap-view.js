'use strict';
// A snapshot or a timeline: its answer, where memory piles up, and the order of its sections.
const { describeFrees } = require('../../text/finding-lines.js');
const { bytes, count } = require('../../text/units.js');
const { Selection } = require('./bar-chart.js');
const { classesSection } = require('./class-view.js');
const { h, section } = require('./dom.js');
const { holderView } = require('./lines-view.js');
const { answer, frameView } = require('./pieces.js');
const { Table } = require('./table.js');
const { survivorsSection, timelineAnswer, timelineSection } = require('./timeline-view.js');
const { wasteSection } = require('./waste-view.js');

/** @typedef {import('../page').HeapPage} HeapPage */

/** @param {HeapPage} page */
function snapshotAnswer({ suspects: [first], totalBytes, nodeCount }) {
  return answer(
    'plain',
    first
      ? [
          h('code', null, first.holder),
          ` holds ${bytes(first.heldBytes)}, ${Math.round(100 * first.share)}% of the heap`,
        ]
      : 'No single holder stands out',
    'One snapshot shows what is large. To see what grows, compare it with a later one.',
    [
      [bytes(totalBytes), 'in the heap'],
      [count(nodeCount), 'objects'],
    ],
  );
}

/**
 * @param {HeapPage} page
 * @returns {import('./dom.js').Leaf[]}
 */
function heapView(page) {
  const { bars, suspects, functions, frames } = page;
  const selection = new Selection();
  /** @type {Table<import('../../types').Suspect>} */
  const piles = new Table(
    [
      { title: 'Holder', value: (row) => row.holder, show: (holder) => h('code', null, holder) },
      { title: 'Holds', value: (row) => row.heldBytes, show: bytes, hasMeter: true },
      {
        title: 'Of the heap',
        value: (row) => row.share,
        show: (share) => `${Math.round(100 * share)}%`,
      },
      { title: 'Frees alone', value: (row) => row.freesBytes, show: bytes },
      { title: 'Objects', value: (row) => row.heldCount, show: count },
    ],
    { details: (row) => h('div', null, h('p', null, describeFrees(row)), holderView(row)) },
  );
  const pileSection = suspects.length > 0 && section('Where memory piles up', piles.show(suspects));
  const classSection = classesSection(page, selection);
  if (bars.length === 0)
    return [snapshotAnswer(page), pileSection, wasteSection(page.waste), classSection];
  return [
    timelineAnswer(bars, [
      functions.length > 0 && [
        `The largest part, ${page.hasSampledStacks ? 'about ' : ''}`,
        bytes(selection.sum(functions[0].bars).bytes),
        ', was made by ',
        ...frameView(frames[functions[0].frame]),
        '. ',
      ],
      !page.hasGreyBars && 'heapline did not record this file, so what was collected is not in it.',
    ]),
    timelineSection(bars, selection, 'Drag over the bars to see only what was made in that time.'),
    survivorsSection(page, selection),
    classSection,
    pileSection,
    wasteSection(page.waste),
  ];
}

module.exports = { heapView };
