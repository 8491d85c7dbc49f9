'use strict';
// What comparisons say in a terminal and on the report page alike. The page uses this file too.
const { bytes } = require('./units.js');

const BUILT_INS_NOTE =
  "What V8's and Node's own functions allocate, such as Array.from or JSON.parse, is charged to the function that called them.";

/**
 * @template Row
 * @param {Row[]} rows
 * @param {(row: Row) => number} deltaOf
 * @returns {Row[]} A copy, with the greatest change first, whether it is up or down.
 */
const bySizeOfChange = (rows, deltaOf) =>
  [...rows].sort((a, b) => Math.abs(deltaOf(b)) - Math.abs(deltaOf(a)));

/** @param {import('../types').Change} row */
const differenceOf = ({ beforeBytes, afterBytes }) => afterBytes - beforeBytes;

/** @param {{ bytesDelta: number }} row */
const bytesDeltaOf = (row) => row.bytesDelta;

/** @param {import('../types').Diff['classes']} classes */
const totalDeltaOf = (classes) => classes.reduce((sum, row) => sum + row.bytesDelta, 0);

/**
 * Classes of one name get a row each.
 * @param {import('../types').Diff['classes']} classes
 * @returns {{ name: string, location?: import('../types').Frame, countDelta: number, bytesDelta: number }[]}
 */
const separateClasses = (classes) =>
  classes.flatMap((row) => row.byLocation?.map((part) => ({ name: row.name, ...part })) ?? row);

/** @param {number} delta Not 0. */
const describeDelta = (delta) => `${delta < 0 ? 'shrank' : 'grew'} by ${bytes(Math.abs(delta))}`;

/**
 * @param {number} totalDelta
 * @param {Pick<import('../types').Diff, 'classes' | 'holders'>} diff
 */
function describeHeapChange(totalDelta, { classes, holders }) {
  if (totalDelta !== 0) return `The heap ${describeDelta(totalDelta)}`;
  return classes.length + holders.length > 0 ? 'The heap has the same size' : 'Nothing changed';
}

/** @param {boolean | undefined} isEstimated */
const survivorsTitle = (isEstimated) =>
  `Functions whose objects survive${isEstimated ? ', estimated from samples and without Buffers' : ''}`;

module.exports = {
  survivorsTitle,
  BUILT_INS_NOTE,
  bySizeOfChange,
  differenceOf,
  bytesDeltaOf,
  totalDeltaOf,
  separateClasses,
  describeDelta,
  describeHeapChange,
};
