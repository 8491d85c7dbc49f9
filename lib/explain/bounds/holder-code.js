'use strict';
// What the source says about one holder: where it gains and loses entries, and how those places are
// reached.
const { Approaches } = require('../../source/approaches.js');
const { findChanges, scriptsAround, textOf } = require('../../source/changes.js');
const { isNeverBounded } = require('../../source/structures.js');

/** Changes are found by name, and a bundle can have very many fields of one name. */
const MAX_CHANGES = 60;

/**
 * @param {import('../../source/sources.js').Sources} sources
 * @param {import('../../verdict/looks').Row} row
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

/** @param {HolderCode['changes'][0]} change The key that it adds or removes, as the code spells it. */
function keyTextOf({ script, node }) {
  const key = node.arguments?.[0] ?? (node.left ?? node.argument)?.property;
  return key && textOf({ script, node: key });
}

/**
 * Whether the code that adds an entry drops others on some condition, as a cache does that is full.
 * @param {HolderCode['changes']} changes
 */
function evictsOnAdding(changes) {
  const adding = changes.filter(({ effect }) => effect === 'adds');
  return changes.some(
    (change) =>
      change.effect !== 'adds' &&
      change.approaches.some(
        ({ from, conditions }) =>
          conditions.length > 0 &&
          adding.some(
            (one) =>
              one.approaches[0].from.node === from.node && keyTextOf(one) !== keyTextOf(change),
          ),
      ),
  );
}

/**
 * What the code says before any value has been read.
 * @param {HolderCode} code
 * @param {{ mayHaveOne: boolean }} limits
 * @returns {Pick<import('../../verdict/looks').Claim, 'doubt' | 'mayDrop' | 'mayBeMemo'>}
 */
function firstImpressionOf({ changes, sources, row }, limits) {
  const isArray = row.holder.container === 'Array';
  const adding = changes.filter(({ effect }) => effect === 'adds');
  const mayDrop = changes.some(
    ({ effect, node }) => effect !== 'adds' || (isArray && node.left?.computed),
  );
  if (isNeverBounded(row)) return { doubt: 'none', mayDrop };
  const isKeyed = /Map$|Set$|^Object$/.test(row.holder.container);
  // A memo adds an entry only if it has none for that key yet.
  const mayBeAbsent = adding.some(
    ({ node, approaches }) =>
      approaches[0].conditions.length > 0 || /^(\?\?|\|\|)=$/.test(node.operator),
  );
  const isUnread = sources.budget.hasMissedBounds || changes.length === 0;
  return {
    doubt:
      limits.mayHaveOne || isUnread || evictsOnAdding(changes)
        ? 'much'
        : mayDrop || (isKeyed && mayBeAbsent)
          ? 'some'
          : 'none',
    mayDrop,
    mayBeMemo: isKeyed,
  };
}

module.exports = { firstImpressionOf, readHolderCode };
