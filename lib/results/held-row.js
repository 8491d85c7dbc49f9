'use strict';
// A row of the addon's that names a holder, as users get it.
const { restoreHolder } = require('../source/path-names.js');
const { holderFields } = require('../text/holder-text.js');

/**
 * @template {import('../source/path-names.js').RecordedHolder} Row
 * @param {import('../source/sources.js').Sources} sources
 * @param {Row} row
 */
function heldRow(sources, row) {
  const { holder, path } = restoreHolder(sources, row);
  return { ...row, ...holderFields(holder), path };
}

module.exports = { heldRow };
