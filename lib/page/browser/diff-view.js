'use strict';
// What changed between two heaps, or between two profiles.
const { bytes, count, describeChange, signed } = require('../../text/units.js');
const { h, section } = require('./dom.js');
const { answer, frameView, pathView, place } = require('./pieces.js');
const { Table } = require('./table.js');

/** @typedef {import('../../types').Diff} Diff */

/** @param {string} name */
const asCode = (name) => h('code', null, name);

/** @type {import('./table.js').Column<any>[]} */
const CHANGE_COLUMNS = [
  {
    title: 'Bytes',
    value: (row) => row.bytesDelta,
    show: (value) => signed(value, bytes),
    hasMeter: true,
  },
  { title: 'Objects', value: (row) => row.countDelta, show: (value) => signed(value, count) },
];

/** @param {Diff} diff */
function diffView({ matchedBy, classes, holders, survivors }) {
  const total = classes.reduce((sum, row) => sum + row.bytesDelta, 0);
  /** @param {any} row */
  const details = (row) =>
    row.path.length > 0 ? pathView(row.path) : h('p.quiet', null, 'Only the largest have a path.');
  /** @type {Table<Diff['holders'][0]>} */
  const byHolder = new Table(
    [{ title: 'Holder', value: (row) => row.holder, show: asCode }, ...CHANGE_COLUMNS],
    { details },
  );
  /** @type {Table<Diff['classes'][0]>} */
  const byClass = new Table([
    { title: 'Class', value: (row) => row.name, show: asCode },
    ...CHANGE_COLUMNS,
  ]);
  /** @type {Table<NonNullable<Diff['survivors']>[0]>} */
  const survived = new Table(
    [
      { title: 'Class', value: (row) => row.name, show: asCode },
      { title: 'Bytes', value: (row) => row.bytes, show: bytes, hasMeter: true },
      { title: 'Objects', value: (row) => row.count, show: count },
    ],
    { details },
  );
  const change = `The heap ${total < 0 ? 'shrank' : 'grew'} by ${bytes(Math.abs(total))}`;
  const grew = holders[0]?.bytesDelta > 0 && total > 0;
  return [
    answer(
      'plain',
      grew ? [asCode(holders[0].holder), ` grew by ${bytes(holders[0].bytesDelta)}`] : change,
      `${grew ? `${change}. ` : ''}Objects are matched by ${matchedBy === 'id' ? 'id' : 'path, since the files share no ids'}.`,
    ),
    section('Holders', byHolder.show(holders)),
    section('Classes', byClass.show(classes)),
    survivors &&
      section('Born between the first two, alive in the third', survived.show(survivors)),
  ];
}

/** @param {import('../../types').Comparison} comparison */
function comparisonView({ total, functions }) {
  /** @type {Table<(typeof functions)[0]>} */
  const table = new Table(
    [
      {
        title: 'Function',
        value: (row) => `${row.functionName} ${place(row)}`,
        show: (_, row) => frameView(row),
      },
      { title: 'Before', value: (row) => row.beforeBytes, show: bytes },
      { title: 'After', value: (row) => row.afterBytes, show: bytes },
      {
        title: 'Change',
        value: (row) => row.afterBytes - row.beforeBytes,
        show: (_, row) => describeChange(row),
        hasMeter: true,
      },
    ],
    { sortBy: 3 },
  );
  const tone = /** @type {const} */ ({ grew: 'bad', shrank: 'good', noise: 'plain' })[total.change];
  const headline =
    total.change === 'noise'
      ? 'The total is within sampling noise'
      : `Allocation ${total.change}: ${describeChange(total)}`;
  return [
    answer(tone, headline, `From ${bytes(total.beforeBytes)} to ${bytes(total.afterBytes)}.`),
    section('Functions', table.show(functions)),
  ];
}

module.exports = { diffView, comparisonView };
