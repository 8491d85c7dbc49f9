'use strict';
// The section on a heap's waste. A row shows its fix at once, and opens to the evidence.
const {
  describeLoads,
  describeSaving,
  otherHoldersTitle,
  subjectOf,
  KIND_TITLES,
} = require('../../text/waste-wording.js');
const { h, section } = require('./dom.js');
const { fact, pathView } = require('./pieces.js');
const { Table } = require('./table.js');

/** @typedef {import('../../types').Waste} Waste */

/** @param {string} file */
const inFull = (file) => file;

/** @param {import('../../types').LoadedFile} entry */
const fileView = (entry) =>
  h(
    'p',
    null,
    h('code', null, entry.file),
    ' ',
    h('span.quiet', null, describeLoads(entry, inFull)),
  );

/** @param {Waste} row */
const details = (row) =>
  h(
    'div.columns',
    null,
    row.files && fact('Files', row.files.map(fileView)),
    fact('Path to an example', pathView(row.path)),
    row.alsoHeldBy.length > 0 &&
      fact(
        otherHoldersTitle(row),
        row.alsoHeldBy.map((holder) => h('p', null, h('code', null, holder))),
      ),
  );

/** @param {Waste[]} rows */
function wasteSection(rows) {
  if (rows.length === 0) return undefined;
  /** @type {Table<Waste>} */
  const table = new Table(
    [
      {
        title: 'Holder or module',
        value: (row) => subjectOf(row, inFull),
        show: (subject, row) => [
          h('code', null, subject),
          `: ${KIND_TITLES[row.kind]}`,
          h('p.quiet', null, row.problem),
          h('p', null, row.advice),
        ],
      },
      {
        title: 'A fix saves',
        value: (row) => row.wastedBytes,
        show: (_, row) => describeSaving(row),
        hasMeter: true,
      },
    ],
    { sortBy: 1, details },
  );
  return section('Waste', table.show(rows));
}

module.exports = { wasteSection };
