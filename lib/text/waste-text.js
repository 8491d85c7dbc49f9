'use strict';
// A heap's waste, for a terminal.
const { clip, printable } = require('./printable.js');
const { describeItem } = require('./steps.js');
const { indent, shortPath } = require('./terminal.js');
const {
  describeLoads,
  describeSaving,
  isHolderOfUse,
  otherHoldersTitle,
  subjectOf,
  KIND_TITLES,
} = require('./waste-wording.js');

/** @typedef {import('../types').Waste} Waste */

/** @param {Waste} row */
function evidenceOf(row) {
  const { files, example, holder } = row;
  if (!files) return [`For example: ${describeItem(example)} @${example.id}`];
  return [
    ...files.map((one) => `  ${shortPath(one.file)} ${printable(describeLoads(one, shortPath))}`),
    ...(isHolderOfUse(row) ? [`A copy is held by ${clip(holder, 100)} @${example.id}`] : []),
  ];
}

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
  return `${paint.bold(clip(subjectOf(row, shortPath), 100))} ${verb} ${describeSaving(row)} in ${KIND_TITLES[row.kind]}\n${indent(lines.join('\n'))}`;
}

/**
 * @param {Waste[]} rows
 * @param {import('./terminal.js').Palette} paint
 */
const formatWaste = (rows, paint) => rows.map((row) => formatRow(row, paint)).join('\n');

module.exports = { formatWaste };
