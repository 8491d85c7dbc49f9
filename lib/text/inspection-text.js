'use strict';
// What a selector names, for a terminal.
const { wrap } = require('./facts-text.js');
const { clip, printable } = require('./printable.js');
const { describeItem } = require('./steps.js');
const { indent, table } = require('./terminal.js');
const { bytes, count, counted } = require('./units.js');

/** @typedef {import('../types').Inspection} Inspection */
/** @typedef {import('./terminal.js').Palette} Palette */

/** @param {number} amount */
const entriesIn = (amount) => counted(amount, 'entry', 'entries');

/**
 * @param {string} title Of the last column.
 * @param {{ count: number, bytes: number, name: string }[]} rows
 */
const amountsTable = (title, rows) =>
  table(
    [
      ['bytes', 'count', title],
      ...rows.map((row) => [bytes(row.bytes), count(row.count), row.name]),
    ],
    'rrl',
  );

/** @param {import('../types').Breakdown} breakdown */
function formatBreakdown({ ownBytes, fields, classes }) {
  /** @param {(typeof fields)[0]} row */
  const clipped = (row) => ({ ...row, name: clip(row.name, 70) });
  return [
    fields.length > 0 && amountsTable('field', fields.map(clipped)),
    `They take ${bytes(ownBytes)} themselves.`,
    classes.length > 0 && `\n${amountsTable('class', classes.map(clipped))}`,
  ]
    .filter(Boolean)
    .join('\n');
}

/** @param {import('../types').Group} group */
function nameOfGroup({ value, text }) {
  if (text !== undefined) return clip(text.replace(/\n */g, ' '), 100);
  const beginning = clip(String(value), 100);
  return /^\(.*\)$/.test(beginning) ? beginning : beginning ? `${beginning}…` : '(other texts)';
}

/** @param {Inspection} found */
function headlineOf({ count: selected, freesBytes, entries, entriesFreeBytes = 0, rows }) {
  if (selected === 0) return 'Nothing is selected.';
  const what = `${counted(selected, 'value')} selected.`;
  if (freesBytes === undefined) return what;
  const them = selected === 1 ? 'it' : 'them';
  const letGo =
    freesBytes === 0 && rows?.[0]?.id
      ? `Letting go of ${them} there frees nothing, since something else refers to ${them} too`
      : `Letting go of ${them} there frees ${bytes(freesBytes)}`;
  return entries === undefined
    ? `${what} ${letGo}.`
    : `It has ${entriesIn(entries)}. Emptying it frees ${bytes(entriesFreeBytes)}. ${letGo}.`;
}

/** @type {(found: Inspection, skipped: number) => string[]} */
function notesOn({ totals = {}, namesakes, unlisted, hasNumbers, rows, groups, holders }, skipped) {
  const list = rows ?? groups ?? holders;
  const left = list ? Math.max(...Object.values(totals)) - skipped - list.length : 0;
  const others = namesakes?.map(
    (item) => `${describeItem(item)} @${item.id} (${bytes(item.retainedBytes)})`,
  );
  return [
    left > 0 && `${count(left)} more ${left === 1 ? 'is' : 'are'} not shown.`,
    unlisted > 0 && `${count(unlisted)} of them are holes, or numbers that the file does not have.`,
    others && `Other variables have that name too: ${others.join(', ')}.`,
    !hasNumbers &&
      !holders &&
      'This file has no small integers, and other numbers only if V8 wrote their text. Fields and entries that have one are left out.',
  ].flatMap((note) => (note ? wrap(note) : []));
}

/**
 * @param {Inspection} found
 * @param {{ groupedBy?: string, skipped: number }} asked
 * @param {Palette} paint
 */
function formatInspection(found, { groupedBy = 'keys', skipped }, paint) {
  const { rows, groups, holders, fields } = found;
  const body = [
    ...(rows ?? []).map(({ id, retainedBytes = 0, text }) =>
      id === undefined ? text : `${text}  ${paint.dim(`@${id}, retains ${bytes(retainedBytes)}`)}`,
    ),
    groups?.length &&
      amountsTable(
        clip(groupedBy, 60),
        groups.map((group) => ({ ...group, name: nameOfGroup(group) })),
      ),
    holders?.length &&
      table(
        [['count', 'held by'], ...holders.map((row) => [count(row.count), clip(row.holder, 120)])],
        'rl',
      ),
    fields && formatBreakdown(/** @type {import('../types').Breakdown} */ (found)),
  ];
  return [
    paint.bold(wrap(headlineOf(found))),
    indent(body.filter(Boolean).join('\n')),
    notesOn(found, skipped).map(paint.dim).join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** @param {string} word For a POSIX shell. */
const quoted = (word) =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/** @type {(file: string, holder: string) => string} */
const inspectCommand = (file, holder) =>
  printable(`heapline inspect ${quoted(file)} ${quoted(holder)}`);

module.exports = { entriesIn, formatBreakdown, formatInspection, inspectCommand };
