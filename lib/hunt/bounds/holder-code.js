'use strict';
// What the source says about one holder: where it gains and loses entries, and how those places are
// reached.
const { Approaches } = require('../../source/approaches.js');
const { findChanges, scriptsAround } = require('../../source/changes.js');

/** Changes are found by name, and a bundle can have very many fields of one name. */
const MAX_CHANGES = 60;

/**
 * @param {import('../../source/sources.js').Sources} sources
 * @param {import('../../verdict/observations').Row} row
 */
function readHolderCode(sources, row) {
  const scripts = scriptsAround(sources, row);
  const { uses, changes } = findChanges(sources, row, scripts);
  const names = [row.holder.root, ...row.holder.segments].map(({ name }) => name);
  const approaches = new Approaches(sources, scripts, names);
  return {
    sources,
    row,
    scripts,
    uses,
    approaches,
    changes: changes
      .slice(0, MAX_CHANGES)
      .map((change) => ({ ...change, approaches: approaches.to(change) })),
  };
}

/** @typedef {ReturnType<typeof readHolderCode>} HolderCode */

/**
 * Whether the code that adds to the holder was found, does so whatever the count, and nothing takes
 * from it.
 * @param {HolderCode} code
 * @param {{ hasGauges: boolean }} limits
 */
const onlyGains = ({ changes, sources }, { hasGauges }) =>
  !sources.budget.hasMissedBounds &&
  changes.length > 0 &&
  changes.every(({ effect }) => effect === 'adds') &&
  !hasGauges;

module.exports = { onlyGains, readHolderCode };
