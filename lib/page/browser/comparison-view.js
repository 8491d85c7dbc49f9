'use strict';
// What changed between two profiles.
const {
  BUILT_INS_NOTE,
  bySizeOfChange,
  describeDelta,
  differenceOf,
} = require('../../text/change-text.js');
const { bytes, describeChange, signed } = require('../../text/units.js');
const { h, section } = require('./dom.js');
const { answer, frameView, place } = require('./pieces.js');
const { Table } = require('./table.js');

/** @typedef {import('../../types').Comparison} Comparison */

/**
 * The function that changed most in each direction, starting with the direction of the total.
 * @param {Comparison} comparison
 */
function describeLeaders({ total, functions }) {
  const sorted = bySizeOfChange(functions, differenceOf);
  const directions = differenceOf(total) < 0 ? ['shrank', 'grew'] : ['grew', 'shrank'];
  return directions.flatMap((direction) => {
    const leader = sorted.find((row) => row.change === direction);
    return leader ? [' ', ...frameView(leader), ` ${describeDelta(differenceOf(leader))}.`] : [];
  });
}

/** @param {Comparison} comparison */
function comparisonView(comparison) {
  const { total, functions } = comparison;
  /** @type {Table<(typeof functions)[0]>} */
  const table = new Table([
    {
      title: 'Function',
      value: (row) => `${row.functionName} ${place(row)}`,
      show: (_, row) => frameView(row),
    },
    {
      title: 'Difference',
      value: (row) => differenceOf(row),
      show: (value) => signed(value, bytes),
      hasMeter: true,
    },
    { title: 'Before', value: (row) => row.beforeBytes, show: bytes },
    { title: 'After', value: (row) => row.afterBytes, show: bytes },
    {
      title: 'Change',
      value: (row) => (row.change === 'noise' ? 0 : differenceOf(row) / (row.beforeBytes || 1)),
      show: (_, row) => describeChange(row),
    },
  ]);
  const tone = /** @type {const} */ ({ grew: 'bad', shrank: 'good', noise: 'plain' })[total.change];
  const headline =
    total.change === 'noise'
      ? 'The total is within sampling noise'
      : `Allocation ${describeDelta(differenceOf(total))} (${describeChange(total)})`;
  return [
    answer(tone, headline, [
      `From ${bytes(total.beforeBytes)} to ${bytes(total.afterBytes)}.`,
      describeLeaders(comparison),
    ]),
    section(
      'Functions',
      table.show(functions),
      h(
        'p.quiet',
        null,
        `${BUILT_INS_NOTE} Lines are those of the later profile, unless a function is only in the earlier one.`,
      ),
    ),
  ];
}

module.exports = { comparisonView };
