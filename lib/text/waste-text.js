'use strict';
// A heap's waste, for a terminal.
const { clip, printable } = require('./printable.js');
const { describeItem } = require('./steps.js');
const { indent, shortPath } = require('./terminal.js');
const {
  describeLoads,
  describeSaving,
  otherHoldersTitle,
  KIND_TITLES,
} = require('./waste-wording.js');

/** @typedef {import('../types').Waste} Waste */

/** @param {Waste} row */
const evidenceOf = ({ files, example }) =>
  files?.map((entry) =>
    `  ${shortPath(entry.file)}  ${printable(describeLoads(entry))}`.trimEnd(),
  ) ?? [`For example: ${describeItem(example)} @${example.id}`];

/**
 * @param {Waste} row
 * @param {import('./terminal.js').Palette} paint
 */
function formatRow(row, paint) {
  const others = row.alsoHeldBy.map((holder) => clip(holder, 100)).join(', ');
  const lines = [
    printable(row.problem),
    ...evidenceOf(row),
    ...(others ? [`${otherHoldersTitle(row)} ${others}`] : []),
    `Fix: ${printable(row.advice)}`,
  ];
  const verb = row.accuracy === 'atMost' ? 'may waste' : 'wastes';
  return `${paint.bold(clip(row.holder, 100))} ${verb} ${describeSaving(row)} in ${KIND_TITLES[row.kind]}\n${indent(lines.join('\n'))}`;
}

/**
 * @param {Waste[]} rows
 * @param {import('./terminal.js').Palette} paint
 */
const formatWaste = (rows, paint) => rows.map((row) => formatRow(row, paint)).join('\n');

module.exports = { formatWaste };
