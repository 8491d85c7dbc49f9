'use strict';
// The statements that add to a holder or take from it. They are found by the holder's name, so some
// may be about another object of that name: what they seem to say has to be checked.
const { effectOfCall } = require('./methods.js');
const { firstNamedStep } = require('./path-names.js');
const { withAliases } = require('./stores.js');
const { calledName, enclosingFunction, keyOf, ownNodes } = require('./syntax.js');
const { findVariables } = require('./variables.js');

/** @typedef {import('./syntax.js').AstNode} AstNode */
/** @typedef {import('./calls.js').Code} Code */
/** @typedef {import('./script.js').Script} Script */
/** @typedef {import('./path-names.js').RecordedHolder & { script: string, stack: import('../types').Frame[] }} Holder */
/**
 * `use` is the expression for the holder, or for the container that the holder is an entry of.
 * @typedef {Code & { use: AstNode, effect: 'adds' | 'removes' | 'empties' }} Change
 */

const MAX_FRAMES = 6;

/** @type {(code: Code) => string} */
const textOf = ({ script, node }) => String(script.code?.text.slice(node.start, node.end));

/** @param {AstNode} node */
const isNothing = (node) =>
  node.name === 'undefined' || node.operator === 'void' || node.raw === 'null';

/**
 * Whether a new value for the holder has all of the old one, as in `list = [...list, item]`.
 * @param {Code} use
 * @param {AstNode} assignment
 */
const keepsAll = (use, { operator, right }) =>
  operator !== '=' ||
  (!/^(slice|filter|substring|substr)$/.test(String(calledName(right))) &&
    ownNodes(right).some((node) => textOf({ ...use, node }) === textOf(use)));

/**
 * Whether an assignment only gives a field its first value.
 * @param {AstNode} assignment
 */
const isInitial = (assignment) =>
  /^(\?\?|\|\|)=$/.test(assignment.operator) ||
  (assignment.left.object?.type === 'ThisExpression' &&
    enclosingFunction(assignment).parent?.kind === 'constructor');

/**
 * @param {Code} use
 * @returns {Change[]}
 */
function changeThrough(use) {
  const { script, node } = use;
  const { parent } = node;
  /** @type {(at: AstNode, effect: Change['effect']) => Change[]} */
  const change = (at, effect) => [{ script, node: at, use: node, effect }];
  if (parent.type === 'AssignmentExpression' && parent.left === node)
    return isInitial(parent) ? [] : change(parent, keepsAll(use, parent) ? 'adds' : 'empties');
  if (parent.type === 'ArrayPattern' && parent.parent.left === parent)
    return change(parent.parent, 'empties');
  if (parent.type !== 'MemberExpression' || parent.object !== node) return [];
  const outer = parent.parent;
  if (outer.operator === 'delete') return change(outer, 'removes');
  if (outer.callee === parent) {
    const effect = effectOfCall(outer);
    return effect ? change(outer, effect === 'listens' ? 'adds' : effect) : [];
  }
  if (outer.type !== 'AssignmentExpression' || outer.left !== parent) return [];
  if (keyOf(parent) === 'length') return change(outer, 'empties');
  return parent.computed ? change(outer, isNothing(outer.right) ? 'removes' : 'adds') : [];
}

/**
 * The expression for an entry of a container: `all[key]` or `all.get(key)`, with any `?? []`.
 * @param {Code} use
 * @returns {Code[]}
 */
function entryOf({ script, node: { parent }, node }) {
  if (parent.object !== node) return [];
  const isGet = keyOf(parent) === 'get' && parent.parent.callee === parent;
  if (!isGet && !parent.computed) return [];
  const entry = isGet ? parent.parent : parent;
  const hasDefault = /^(\?\?|\|\|)=?$/.test(entry.parent.operator) && entry.parent.left === entry;
  return [{ script, node: hasDefault ? entry.parent : entry }];
}

/**
 * The scripts that may know of the holder: those on its path from its name on, and those that fill
 * it.
 * @param {import('./sources.js').Sources} sources
 * @param {Holder} row
 * @returns {Script[]}
 */
function scriptsAround(sources, row) {
  const end = row.path.findIndex((step) => step.id === row.holderId);
  const steps = row.path.slice(Math.max(0, firstNamedStep(row)), end + 1);
  const files = [
    row.script,
    ...steps.flatMap((step) => [step.variable?.seenFrom.file, step.origin?.file]),
    ...row.stack.slice(0, MAX_FRAMES).map((frame) => frame.file),
  ];
  return [...new Set(files.flatMap((file) => sources.script(file ?? '') ?? []))];
}

/**
 * @param {Script[]} scripts
 * @param {string} name The nodes that pass the test have it in their text.
 * @param {(node: AstNode) => boolean} test
 * @returns {Code[]}
 */
const search = (scripts, name, test) =>
  scripts.flatMap((script) =>
    (script.syntax?.nodesNear(name) ?? []).filter(test).map((node) => ({ script, node })),
  );

/**
 * @param {import('./sources.js').Sources} sources
 * @param {Holder} row
 * @param {Script[]} scripts
 * @returns {Code[]}
 */
function usesOfRoot(sources, row, scripts) {
  const { edge, variable } = row.path[firstNamedStep(row)] ?? {};
  const home = variable && sources.script(variable.seenFrom.file);
  if (!home) return [];
  return [
    ...findVariables(home, edge, variable)
      .flatMap((one) => one.references)
      .map(({ identifier }) => ({ script: home, node: identifier })),
    // Other modules' uses can only be matched by name, so a minified name is not searched for.
    ...search(
      edge.length > 2 ? scripts.filter((script) => script !== home) : [],
      edge,
      (node) => (node.type === 'MemberExpression' ? keyOf(node) : node.name) === edge,
    ),
  ];
}

/**
 * @param {import('./sources.js').Sources} sources
 * @param {Holder} row
 * @param {Script[]} scripts
 * @returns {{ uses: Code[], changes: Change[] }} Without what runs only once, as a module loads.
 */
function findChanges(sources, row, scripts) {
  let uses = withAliases(sources, usesOfRoot(sources, row, scripts));
  /** @type {Code[]} */
  let outer = [];
  for (const { kind, name, isKey } of row.holder.segments) {
    const named = search(
      kind === 'property' && !isKey ? scripts : [],
      String(name),
      (node) =>
        (node.type === 'MemberExpression' || node.parent?.type === 'ObjectPattern') &&
        keyOf(node) === name,
    );
    // If the holder is an entry of another container, removing that entry drops the holder too.
    // Only the innermost such container is considered.
    outer = named.length > 0 ? [] : uses;
    uses = withAliases(sources, named.length > 0 ? named : uses.flatMap(entryOf));
  }
  const changes = [
    ...uses.flatMap(changeThrough),
    ...outer.flatMap(changeThrough).filter(({ effect }) => effect !== 'adds'),
  ];
  return { uses, changes: changes.filter(({ node }) => enclosingFunction(node).parent) };
}

module.exports = { findChanges, scriptsAround, search, textOf };
