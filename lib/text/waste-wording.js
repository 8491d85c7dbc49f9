'use strict';
// What each cause of waste is, and how to fix it. No sentence has a holder or a string's text in
// it, so a page that leaves those out can keep them. The report page uses this file too.
const { bytes, count, counted } = require('./units.js');

/** @typedef {import('../types').Waste} Waste */
/** @typedef {Pick<Waste, 'kind' | 'cause' | 'count' | 'entries' | 'capacity' | 'package'>} Facts */

/** @type {(row: Facts, one: string, several: string) => string} */
const roomOf = (row, one, several) =>
  `${counted(row.count, `${one} has`, `${several} have`)} room for ${count(row.capacity ?? 0)} entries`;

/** @param {Facts} row */
const ofPackage = (row) => (row.package ? ` of ${row.package}` : '');

const SHARE_STRINGS =
  'Where these strings are made, look each one up in a Map, and keep the first of each text.';

/** @type {Record<Waste['cause'], (row: Facts) => [problem: string, advice: string]>} */
const SENTENCES = {
  equalText: (row) => [
    `${counted(row.count, 'string is a copy of another', 'strings are copies of others')}.`,
    SHARE_STRINGS,
  ],
  equalStart: (row) => [
    `${counted(row.count, 'long string has', 'long strings have')} the size and the first 1,024 characters of another. A snapshot does not show the rest.`,
    'If they are equal, make or read the text once, and share it.',
  ],
  equalStandIn: (row) => [
    `${counted(row.count, 'string has', 'strings have')} the same stand-in as another. The file is redacted, so it does not show their text.`,
    SHARE_STRINGS,
  ],
  slices: (row) => [
    `${counted(row.count, 'long string is', 'long strings are')} kept alive only by slices, as from slice(), split() or a match. A snapshot does not show how long a slice is.`,
    'If the slices are short, keep copies of them instead: structuredClone(slice).',
  ],
  unusedTail: (row) => [
    `${roomOf(row, 'array', 'arrays')}, with ${count(row.entries ?? 0)} to be seen. A snapshot does not show small integers.`,
    'Unless the rest are integers, let the array grow by push(), and replace it by array.slice() after it has shrunk.',
  ],
  placeholders: (row) => [
    `${roomOf(row, 'array', 'arrays')}, and all${row.entries ? ` but ${count(row.entries)}` : ''} are null or undefined.`,
    "Let the array grow as entries come, or use a Map if their indexes are far apart. If a library sizes it by an option, such as a cache's limit, lower that.",
  ],
  integerKeys: (row) => [
    `${roomOf(row, 'object', 'objects')}, with ${count(row.entries ?? 0)} to be seen: V8 makes a slot for every integer up to the highest key. A snapshot does not show small integers.`,
    'Unless the other slots hold integers, use a Map for these keys.',
  ],
  collectedKeys: (row) => [
    `${roomOf(row, 'WeakMap or WeakSet', 'WeakMaps or WeakSets')}, with ${count(row.entries ?? 0)} in use. V8 does not shrink the table when keys are collected.`,
    'Call delete() for a key that is no longer needed, which does shrink it.',
  ],
  reloaded: (row) => [
    `Files${ofPackage(row)} were loaded again, and ${counted(row.count, 'extra copy is', 'extra copies are')} still in memory.`,
    'Load each file once: do not delete it from require.cache, and do not import it with a changing query. To get fresh state, export a function that makes it.',
  ],
  severalFormats: (row) => [
    `${counted(row.count, 'file')}${ofPackage(row)} ${row.count === 1 ? 'is' : 'are'} loaded both as an ES module and as CommonJS.`,
    'Load it in one way everywhere, with either import or require().',
  ],
  severalFolders: (row) => [
    `${row.package} is loaded from more than one node_modules folder.`,
    `To see what needs each copy, run "npm ls ${row.package}". Bring those to one version, and run "npm dedupe".`,
  ],
};

/** @param {Facts} row */
function describeWaste(row) {
  const [problem, advice] = SENTENCES[row.cause](row);
  const isHeldByPackage = row.package && row.kind !== 'duplicateModule';
  const whose = isHeldByPackage
    ? ` The variable that holds this is in the package ${row.package}.`
    : '';
  return { problem: problem + whose, advice };
}

/** @type {Record<Waste['accuracy'], string>} */
const QUALIFIERS = { exact: '', estimate: 'about ', atMost: 'up to ' };

/** @param {Waste} row */
const describeSaving = (row) => QUALIFIERS[row.accuracy] + bytes(row.wastedBytes);

/** @type {Record<Waste['kind'], string>} */
const KIND_TITLES = {
  duplicateStrings: 'duplicate strings',
  slicedStrings: 'sliced strings',
  oversizedStore: 'unused room',
  duplicateModule: 'duplicate modules',
};

/**
 * What a row is about. A module is better known by its package or its file than by its holder.
 * @param {Waste} row
 * @param {(file: string) => string} spellFile
 */
const subjectOf = ({ holder, files, package: name }, spellFile) =>
  files ? (name ?? spellFile(files[0].file)) : holder;

/**
 * Whether a module's holder is worth showing. It is for a CommonJS file that has left
 * `require.cache`. Node itself holds all other modules.
 * @param {Waste} row
 */
const isHolderOfUse = ({ cause, files }) =>
  cause === 'reloaded' && files?.[0].format === 'commonjs';

/**
 * What follows the name of a module's file.
 * @param {import('../types').LoadedFile} file
 * @param {(file: string) => string} spellFile
 */
function describeLoads({ version, format, timesLoaded, loadedBy }, spellFile) {
  const facts = [
    version && `version ${version}`,
    format === 'module' ? 'ES module' : 'CommonJS',
    timesLoaded > 1 && `${count(timesLoaded)} copies`,
    loadedBy && `loaded by ${spellFile(loadedBy)}`,
  ];
  return `(${facts.filter(Boolean).join(', ')})`;
}

/** @param {Waste} row What its other holders have to do with it. */
const otherHoldersTitle = ({ kind }) =>
  kind === 'slicedStrings' ? 'Slices of the same strings are in' : 'The same texts are in';

module.exports = {
  subjectOf,
  isHolderOfUse,
  describeWaste,
  describeSaving,
  describeLoads,
  otherHoldersTitle,
  KIND_TITLES,
};
