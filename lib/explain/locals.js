'use strict';
// The heap has no name for a variable of a running function that no inner function uses. A job often
// collects its rows in one. This finds the variable in the code.
const { isProgram } = require('../source/packages.js');
const { functionOf, recordedFrame } = require('../source/places.js');
const { storeThrough } = require('../source/stores.js');
const { ownNodes } = require('../source/syntax.js');
const { isCaptured } = require('../source/variables.js');
const { isOnStack, isWaitingFunction, kindOf } = require('../source/structures.js');

/** @typedef {import('../source/calls.js').Code} Code */
/** @typedef {import('../source/sources.js').Sources} Sources */
/** @typedef {import('../source/syntax.js').AstNode} AstNode */
/** @typedef {import('../verdict/looks').Row} Row */

/** The class of what an expression makes, where the code shows it. */
const CLASS_BY_SYNTAX = /** @type {Record<string, string | undefined>} */ ({
  ArrayExpression: 'Array',
  ObjectExpression: 'Object',
});

/**
 * The functions whose frames can hold the object at this step.
 * @param {Sources} sources
 * @param {Row} row
 * @param {number} at
 * @returns {Code[]}
 */
function framesAround(sources, { path, stack }, at) {
  const owner = path.slice(0, at).findLast(({ type }) => type !== 'array' && type !== 'hidden');
  if (owner && isWaitingFunction({ holder: { root: owner } }))
    return [functionOf(sources, owner.origin) ?? []].flat();
  if (!owner || !isOnStack({ holder: { root: owner } })) return [];
  // What `rows.map(parse)` collects is in a frame of V8's, and not in a variable of `parse`.
  const calls = stack.slice(0, stack.findLastIndex(isProgram) + 1);
  const builtIn = calls.findLastIndex(({ file }) => file === '');
  return calls.slice(builtIn + 1).flatMap((frame) => functionOf(sources, frame) ?? []);
}

/**
 * The names of a function's own variables that it adds to, and that can be the holder.
 * @param {Code} code
 * @param {Row} row
 * @returns {(Code & { seenFrom: import('../types').Frame })[]}
 */
function collectorsIn({ script, node: body }, row) {
  // A function this long is a factory or a wrapper, and its inner functions use its variables.
  if (script.syntax?.isPartial(body) && !script.isModuleBody(body)) return [];
  const holder = { ...row, kind: kindOf(row) };
  return ownNodes(body)
    .filter((node) => {
      const variable = script.syntax?.declares(node) && script.syntax.variableOf(node);
      if (!variable || isCaptured(variable)) return false;
      const { init } = node.parent;
      const made = init?.type === 'NewExpression' ? init.callee.name : CLASS_BY_SYNTAX[init?.type];
      return (
        (made ?? row.holder.container) === row.holder.container &&
        variable.references.some((use) => storeThrough({ script, node: use.identifier }, holder)[0])
      );
    })
    .map((node) => ({
      script,
      node,
      seenFrom: recordedFrame({ script, node: body }),
    }));
}

/**
 * @param {Sources} sources
 * @param {Row} row
 * @returns {Row} With the variable's name, if just one fits.
 */
function withLocalName(sources, row) {
  const { root, segments } = row.holder;
  const at = row.path.findIndex(({ id }) => id === row.holderId);
  if (root.kind !== 'object' || segments.length > 0 || at < 0) return row;
  const found = framesAround(sources, row, at).flatMap((code) =>
    sources.budget.aside('callees', () => collectorsIn(code, row)),
  );
  if (new Set(found.map(({ node }) => node)).size !== 1) return row;
  const [{ node, seenFrom }] = found;
  const variable = {
    seenFrom,
    nameOffset: node.start,
    viewerId: 0,
    scopesOut: 0,
    neighbours: [],
    isExport: false,
  };
  return {
    ...row,
    holder: { ...row.holder, root: { kind: 'variable', name: node.name } },
    path: row.path.with(at, { ...row.path[at], edgeType: 'context', edge: node.name, variable }),
  };
}

module.exports = { withLocalName };
