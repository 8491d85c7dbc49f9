'use strict';
// The classes of a heap, each with its paths and stacks. In a timeline they follow the chosen
// range.
const { bytes, count, counted } = require('../../text/units.js');
const { h, section } = require('./dom.js');
const { classColumn, fact, pathView, stackView } = require('./pieces.js');
const { followsRange } = require('./range-scope.js');
const { Table } = require('./table.js');

/** @typedef {import('../page').HeapPage} HeapPage */
/** @typedef {import('../page').ClassData} ClassData */
/** @typedef {import('./bar-chart.js').Selection} Selection */

/**
 * @template {import('../page').Share} Example
 * @param {Example[]} examples
 * @param {number} objects How many there are, with or without an example.
 * @param {Selection} selection
 * @param {(example: Example) => Node} view
 */
function examplesView(examples, objects, selection, view) {
  const shown = examples
    .map((example) => (selection.range ? { ...example, ...selection.sum(example.bars) } : example))
    .filter((example) => example.count > 0)
    .sort((a, b) => b.bytes - a.bytes);
  const others = shown.reduce((left, example) => left - example.count, objects);
  return [
    ...shown.flatMap((example) => [
      h('p.quiet', null, `${counted(example.count, 'object')}, ${bytes(example.bytes)}`),
      view(example),
    ]),
    others > 0 && h('p.quiet', null, `Not listed: those of ${counted(others, 'object')}.`),
  ];
}

/**
 * @param {ClassData} row
 * @param {HeapPage} page
 * @param {Selection} selection
 */
const classDetails = ({ paths, stacks, count: objects }, { frames }, selection) =>
  h(
    'div.columns',
    null,
    fact(
      'Retaining paths',
      examplesView(paths, objects, selection, ({ path }) => pathView(path)),
    ),
    stacks.length > 0 &&
      fact(
        'Allocation stacks',
        examplesView(stacks, objects, selection, ({ stack }) =>
          stackView(stack.map((at) => frames[at])),
        ),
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
      classColumn(),
      // A range has no retained size, since working it out needs the heap, which the page lacks.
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
      details: (row) => classDetails(row, page, selection),
      key: (row) => row.paths,
    },
  );
  /** @param {ClassData} row */
  const inRange = (row) => {
    const share = selection.sum(row.bars);
    return { ...row, count: share.count, selfBytes: share.bytes };
  };
  const draw = () =>
    selection.range
      ? table.show(page.classes.map(inRange), (row) => row.count > 0)
      : table.show(page.classes);
  selection.listeners.push(draw);
  return draw();
}

/**
 * @param {HeapPage} page
 * @param {Selection} selection
 */
function classesSection(page, selection) {
  const { classes, classCount, own } = page;
  const noRetained = h(
    'p.quiet',
    { hidden: '' },
    'Retained sizes are known only for the whole recording.',
  );
  selection.listeners.push(() => (noRetained.hidden = !selection.range));
  return followsRange(
    section(
      'Classes',
      classTable(page, selection),
      h(
        'p.quiet',
        null,
        classCount > classes.length &&
          `The page has the largest ${count(classes.length)} of ${count(classCount)} classes. `,
        own.count > 0 &&
          `Left out: ${counted(own.count, 'object')} of heapline's own, ${bytes(own.bytes)}.`,
      ),
      noRetained,
    ),
  );
}

module.exports = { classesSection };
