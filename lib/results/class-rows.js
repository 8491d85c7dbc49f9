'use strict';
// The addon's rows of classes, as users get them.
const { groupBy } = require('../groups.js');

/** @typedef {import('../types').ClassRow} ClassRow */
/** @typedef {ClassRow & { origin?: import('../types').Frame }} RecordedClass */

/**
 * Only classes that share a name get a location, since each can mean reading a source map.
 * @param {RecordedClass[]} rows
 * @param {import('../source/sources.js').Sources} [sources] Without them, no row gets one.
 * @returns {ClassRow[]}
 */
function classRows(rows, sources) {
  const byName = groupBy(rows, (row) => row.name);
  return rows.map(({ origin, ...row }) =>
    sources && origin?.file && Number(byName.get(row.name)?.length) > 1
      ? { ...row, location: sources.frame(origin) }
      : row,
  );
}

module.exports = { classRows };
