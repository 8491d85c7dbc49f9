'use strict';
// What changed between two heaps.
const {
  bySizeOfChange,
  bytesDeltaOf,
  describeDelta,
  describeHeapChange,
  separateClasses,
} = require('../../text/change-text.js');
const { bytes, count, counted, signed } = require('../../text/units.js');
const { h, section } = require('./dom.js');
const { holderView } = require('./lines-view.js');
const { answer, classColumn } = require('./pieces.js');
const { Table } = require('./table.js');

/** @typedef {import('../../types').Diff} Diff */

const NAMED_CLASSES = 3;
/** Beside the greatest change, one below this share of it is not worth naming. */
const NOTABLE_SHARE = 0.01;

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

/**
 * @template {{ bytesDelta: number }} Row
 * @param {Row[]} rows
 */
function notableOf(rows) {
  const sorted = bySizeOfChange(rows, bytesDeltaOf);
  const floor = Math.abs(sorted[0]?.bytesDelta) * NOTABLE_SHARE;
  return sorted.filter((row) => Math.abs(row.bytesDelta) > floor);
}

/** @param {Diff['classes']} classes */
function describeFreed(classes) {
  const freed = notableOf(classes.filter((row) => row.bytesDelta < 0 && row.countDelta < 0));
  const names = freed
    .slice(0, NAMED_CLASSES)
    .flatMap(({ name, countDelta, bytesDelta }, at) => [
      at === 0 ? 'Freed: ' : '; ',
      asCode(name),
      ` (${counted(-countDelta, 'object')}, ${bytes(-bytesDelta)})`,
    ]);
  return names.length > 0 ? [...names, '. '] : [];
}

/**
 * Leads with the holder that explains the heap's change, and adds one that went the other way.
 * @param {import('../page').DiffPage} page
 */
function diffAnswer(page) {
  const { matchedBy, classes, totalDelta } = page;
  const holders = notableOf(page.holders);
  const lead = holders.find((row) => row.bytesDelta * totalDelta > 0);
  const contrary = holders.find((row) => row.bytesDelta * totalDelta <= 0);
  /** @param {Diff['holders'][0]} row */
  const describe = (row) => [asCode(row.holder), ` ${describeDelta(row.bytesDelta)}`];
  const change = describeHeapChange(totalDelta, page);
  return answer('plain', lead ? describe(lead) : change, [
    lead && `${change}. `,
    totalDelta < 0 && describeFreed(classes),
    contrary && ['However, ', ...describe(contrary), '. '],
    `Objects are matched by ${matchedBy === 'id' ? 'id' : 'path, since the files share no ids'}.`,
  ]);
}

/** @param {import('../page').DiffPage} page */
function diffView(page) {
  const { classes, holders, survivors } = page;
  /** @param {any} row */
  const details = (row) =>
    row.path.length > 0 ? holderView(row) : h('p.quiet', null, 'Only the largest have a path.');
  /** @type {Table<Diff['holders'][0]>} */
  const byHolder = new Table(
    [{ title: 'Holder', value: (row) => row.holder, show: asCode }, ...CHANGE_COLUMNS],
    { details },
  );
  /** @type {Table<Diff['classes'][0]>} */
  const byClass = new Table([classColumn(), ...CHANGE_COLUMNS]);
  /** @type {Table<NonNullable<Diff['survivors']>[0]>} */
  const survived = new Table(
    [
      { title: 'Class', value: (row) => row.name, show: asCode },
      { title: 'Bytes', value: (row) => row.bytes, show: bytes, hasMeter: true },
      { title: 'Objects', value: (row) => row.count, show: count },
    ],
    { details },
  );
  return [
    diffAnswer(page),
    section('Holders', byHolder.show(holders)),
    section('Classes', byClass.show(separateClasses(classes))),
    survivors &&
      section('Born between the first two, alive in the third', survived.show(survivors)),
  ];
}

module.exports = { diffView };
