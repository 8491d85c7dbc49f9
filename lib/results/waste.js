'use strict';
// The addon's rows of waste, as users get them.
const { packageOf } = require('../source/packages.js');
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

/** @param {RecordedWaste} row */
const filesOf = ({ package: name, files }) =>
  files.map(({ loadedBy, ...entry }) => {
    const version = name && packageOf(entry.file)?.version;
    return {
      ...entry,
      ...(version && version !== 'unknown' && { version }),
      ...(loadedBy && { loadedBy }),
    };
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
