'use strict';
// The section on a heap's waste. A row shows its fix at once, and opens to its example's path.
const {
  describeLoads,
  describeSaving,
  otherHoldersTitle,
  KIND_TITLES,
} = require('../../text/waste-wording.js');
const { h, section } = require('./dom.js');
const { fact, pathView } = require('./pieces.js');
const { Table } = require('./table.js');

/** @typedef {import('../../types').Waste} Waste */

/** @param {Waste} row */
const details = (row) =>
  h(
    'div.columns',
    null,
    row.files &&
      fact(
        'Files',
        row.files.map((entry) =>
          h(
            'p',
            null,
            h('code', null, entry.file),
            ' ',
            h('span.quiet', null, describeLoads(entry)),
          ),
        ),
      ),
    fact('Path to an example', pathView(row.path)),
    row.alsoHeldBy.length > 0 &&
      fact(
        otherHoldersTitle(row),
        row.alsoHeldBy.map((holder) => h('p', null, h('code', null, holder))),
      ),
  );

/** @param {Waste[]} rows */
function wasteSection(rows) {
  /** @type {Table<Waste>} */
  const table = new Table(
    [
      {
        title: 'Holder',
        value: (row) => row.holder,
        show: (holder, row) => [
          h('code', null, holder),
          h('p.quiet', null, row.problem),
          h('p', null, row.advice),
        ],
      },
      { title: 'Kind', value: (row) => KIND_TITLES[row.kind] },
      {
        title: 'A fix saves',
        value: (row) => row.wastedBytes,
        show: (_, row) => describeSaving(row),
        hasMeter: true,
      },
    ],
    { sortBy: 2, details },
  );
  return rows.length > 0 && section('Waste', table.show(rows));
}

module.exports = { wasteSection };
