'use strict';
// The addon's rows of waste, as users get them.
const path = require('node:path');
const { readText } = require('../source/disk.js');
const { describeWaste } = require('../text/waste-wording.js');
const { heldRow } = require('./held-row.js');

/** @typedef {import('../types').Waste} Waste */
/** @typedef {import('../source/path-names.js').RecordedHolder} RecordedHolder */
/**
 * See src/binding/waste_rows.cpp.
 * @typedef {Required<Pick<Waste, 'cause' | 'accuracy' | 'wastedBytes' | 'count' | 'example' | 'entries' | 'capacity' | 'package' | 'files'>>
 *   & { held: RecordedHolder, others: RecordedHolder[] }} RecordedWaste
 */

/** @type {Record<Waste['cause'], Waste['kind']>} */
const KIND_OF_CAUSE = {
  equalText: 'duplicateStrings',
  equalStart: 'duplicateStrings',
  equalStandIn: 'duplicateStrings',
  slices: 'slicedStrings',
  unusedTail: 'oversizedStore',
  placeholders: 'oversizedStore',
  integerKeys: 'oversizedStore',
  collectedKeys: 'oversizedStore',
  reloaded: 'duplicateModule',
  severalFormats: 'duplicateModule',
  severalFolders: 'duplicateModule',
};

/** pnpm has the version in the folder's name, which holds for a heap from another machine too. */
const VERSION_IN_FOLDER = /\/\.pnpm\/@?[^/@]+@(\d[^/_(]*)[^/]*\/node_modules\/$/;

/**
 * @param {string} file With forward slashes.
 * @param {string} name Of the package that it is in.
 * @returns {string | undefined}
 */
function versionOf(file, name) {
  const packages = file.slice(0, file.lastIndexOf(`/node_modules/${name}/`)) + '/node_modules/';
  const inFolder = VERSION_IN_FOLDER.exec(packages)?.[1];
  if (inFolder) return inFolder;
  try {
    const { version } = JSON.parse(readText(path.join(packages, name, 'package.json')) ?? '{}');
    return typeof version === 'string' ? version : undefined;
  } catch {
    return undefined; // The row is worth having without a version.
  }
}

/** @param {RecordedWaste} row */
const filesOf = ({ package: name, files }) =>
  files.map(({ loadedBy, ...entry }) => {
    const version = name && versionOf(entry.file, name);
    return { ...entry, ...(version && { version }), ...(loadedBy && { loadedBy }) };
  });

/**
 * @param {import('../source/sources.js').Sources} sources
 * @param {RecordedWaste} row
 * @returns {Waste}
 */
function wasteRow(sources, row) {
  const { cause, accuracy, wastedBytes, count, example, entries, capacity } = row;
  const kind = KIND_OF_CAUSE[cause];
  const { holder, holderParts, path: steps } = heldRow(sources, row.held);
  // Two places can have one name, as a Map's keys and its values do.
  const others = new Map(
    row.others.map((other) => heldRow(sources, other)).map((one) => [one.holder, one.holderParts]),
  );
  others.delete(holder);
  const facts = {
    kind,
    cause,
    wastedBytes,
    accuracy,
    count,
    ...(kind === 'oversizedStore' && { entries, capacity }),
    ...(row.package && { package: row.package }),
    ...(kind === 'duplicateModule' && { files: filesOf(row) }),
  };
  return {
    ...facts,
    holder,
    holderParts,
    alsoHeldBy: [...others.keys()],
    alsoHeldByParts: [...others.values()],
    ...describeWaste(facts),
    example,
    path: steps,
  };
}

module.exports = { wasteRow };
