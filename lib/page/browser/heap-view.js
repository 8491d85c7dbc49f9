'use strict';
// A snapshot or a timeline: where memory piles up, and the classes with their paths and stacks.
const { bytes, count, counted } = require('../../text/units.js');
const { Selection } = require('./bar-chart.js');
const { h, section } = require('./dom.js');
const { answer, fact, frameView, pathView, stackView } = require('./pieces.js');
const { Table } = require('./table.js');
const { functionTable, timelineAnswer, timelineSection } = require('./timeline-view.js');
const { wasteSection } = require('./waste-view.js');

/** @typedef {import('../page').HeapPage} HeapPage */
/** @typedef {import('../page').ClassData} ClassData */

/** @param {{ count: number, bytes: number }} share */
const describeShare = (share) =>
  h('p.quiet', null, `${counted(share.count, 'object')}, ${bytes(share.bytes)}`);

/**
 * @param {ClassData} row
 * @param {HeapPage} page
 */
const classDetails = ({ paths, stacks }, { frames, bars }) =>
  h(
    'div.columns',
    null,
    fact(
      bars.length > 0 ? 'Retaining paths, over the whole timeline' : 'Retaining paths',
      paths.map((share) => [describeShare(share), pathView(share.path)]),
    ),
    stacks.length > 0 &&
      fact(
        'Allocation stacks',
        stacks.map((share) => [
          describeShare(share),
          stackView(share.stack.map((at) => frames[at])),
        ]),
      ),
  );

/**
 * @param {HeapPage} page
 * @param {Selection} selection
 */
function classTable(page, selection) {
  /** @type {Table<ClassData>} */
  const table = new Table(
    [
      { title: 'Class', value: (row) => row.name, show: (name) => h('code', null, name) },
      // What a range retains would take the whole heap to work out.
      {
        title: 'Retained',
        value: (row) => (selection.range ? row.selfBytes : row.retainedBytes),
        show: (value) => (selection.range ? '–' : bytes(value)),
        hasMeter: page.bars.length === 0,
      },
      { title: 'Shallow', value: (row) => row.selfBytes, show: bytes, hasMeter: true },
      { title: 'Objects', value: (row) => row.count, show: count },
    ],
    {
      sortBy: page.bars.length > 0 ? 2 : 1,
      details: (row) => classDetails(row, page),
      key: (row) => row.paths,
    },
  );
  /** @param {ClassData} row */
  const inRange = (row) => ({
    ...row,
    count: selection.sum(row.bars).count,
    selfBytes: selection.sum(row.bars).bytes,
  });
  const draw = () =>
    table.show(
      selection.range ? page.classes.map(inRange).filter((row) => row.count > 0) : page.classes,
    );
  selection.listeners.push(draw);
  return draw();
}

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

/** @param {HeapPage} page */
function heapView(page) {
  const { bars, suspects, functions, frames, classes, classCount } = page;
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
      { title: 'Objects', value: (row) => row.heldCount, show: count },
    ],
    { details: (row) => pathView(row.path) },
  );
  const pileSection = suspects.length > 0 && section('Where memory piles up', piles.show(suspects));
  const classSection = section(
    'Classes',
    classTable(page, selection),
    classCount > classes.length &&
      h(
        'p.quiet',
        null,
        `The page has the largest ${count(classes.length)} of ${count(classCount)} classes.`,
      ),
  );
  if (bars.length === 0)
    return [snapshotAnswer(page), pileSection, wasteSection(page.waste), classSection];
  return [
    timelineAnswer(bars, [
      functions.length > 0 && [
        'The largest part, ',
        bytes(selection.sum(functions[0].bars).bytes),
        ', was made by ',
        ...frameView(frames[functions[0].frame]),
        '. ',
      ],
      !page.hasGreyBars && 'heapline did not record this file, so what was collected is not in it.',
    ]),
    timelineSection(bars, selection, 'Drag over the bars to see only what was made in that time.'),
    functions.length > 0 &&
      section('Functions whose objects survive', functionTable(page, selection, 'Live')),
    classSection,
    pileSection,
    wasteSection(page.waste),
  ];
}

module.exports = { heapView };
