'use strict';
// Which leaks a change has fixed, for a terminal or a pull request.
const { clip } = require('./printable.js');
const { markdownTable } = require('./markdown.js');
const { indent, place, table } = require('./terminal.js');
const { rate } = require('./units.js');

/** @typedef {import('../types').FixProof} FixProof */

const DOUBTS = {
  notHunted: 'its route was not hunted',
  inconclusive: 'the verdict is inconclusive',
  excused: 'it still grows, but is not counted',
  otherWork: 'the report is of another kind of work',
  tooShort: 'too little was seen to tell',
};
const HEADER = ['', 'holder', 'before', 'after', 'where'];

/** @param {FixProof} proof */
function headlineOf({ fixed, remaining, added, unproven, verdictAfter }) {
  const parts = [
    fixed.length > 0 && `${fixed.length} fixed`,
    remaining.length > 0 && `${remaining.length} remaining`,
    added.length > 0 && `${added.length} new`,
    unproven.length > 0 && `${unproven.length} not shown to be fixed`,
  ].filter(Boolean);
  if (parts.length > 0) return `Leaks: ${parts.join(', ')}.`;
  return verdictAfter === 'clean'
    ? 'Neither report has a leak.'
    : 'Neither report has a leak, but the later one is inconclusive.';
}

/** @param {FixProof} proof */
function rowsOf({ units, fixed, remaining, added, unproven }) {
  const hasRoutes =
    new Set([fixed, remaining, added, unproven].flat().map(({ url }) => url)).size > 1;
  /** @type {(state: string, row: import('../types').ComparedLeak & { beforeBytesPerRun?: number }, after: string) => string[]} */
  const cells = (state, { holder, url, where, beforeBytesPerRun }, after) => [
    state,
    clip(holder, 80) + (hasRoutes && url ? ` at ${clip(url, 80)}` : ''),
    beforeBytesPerRun === undefined ? '' : rate(beforeBytesPerRun, units.before),
    after,
    where ? place(where) : '',
  ];
  return [
    ...added.map((row) => cells('new', row, rate(row.afterBytesPerRun, units.after))),
    ...remaining.map((row) => cells('remains', row, rate(row.afterBytesPerRun, units.after))),
    ...unproven.map((row) => cells('unproven', row, DOUBTS[row.because])),
    ...fixed.map((row) =>
      cells('fixed', row, `under ${rate(Math.max(1, row.detectableBytesPerRun), units.after)}`),
    ),
  ];
}

/** @type {(proof: FixProof, paint: import('./terminal.js').Palette) => string} */
function fixText(proof, paint) {
  const rows = rowsOf(proof);
  const list = rows.length > 0 ? `\n\n${indent(table([HEADER, ...rows], 'llrrl'))}` : '';
  return paint.bold(headlineOf(proof)) + list;
}

/** @param {FixProof} proof */
function fixMarkdown(proof) {
  const rows = rowsOf(proof);
  return `### ${headlineOf(proof)}${rows.length > 0 ? `\n\n${markdownTable([HEADER, ...rows], 'llrrl')}` : ''}`;
}

module.exports = { fixMarkdown, fixText };
