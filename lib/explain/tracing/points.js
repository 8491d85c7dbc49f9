'use strict';
// Chooses where to put breakpoints for a holder that cannot be watched through its own methods.
const { takersOf } = require('../../source/call-site.js');
const { findChanges, scriptsAround } = require('../../source/changes.js');
const { isProgram, isUsersFrame, packageOf } = require('../../source/packages.js');
const { functionOf } = require('../../source/places.js');
const { findAssignments } = require('../../source/stores.js');
const { calledName, enclosingFunction, isFunction, ownNodes } = require('../../source/syntax.js');

/** @typedef {import('../../source/syntax.js').AstNode} AstNode */
/** @typedef {import('../../source/calls.js').Code} Code */
/**
 * A `store` adds to the holder. A `namesake` adds to something of the holder's name. A `maker` is
 * the library's function that was on the stack when the leaked objects were made.
 * @typedef {import('../../threads/tracing/breakpoints.js').Point & { role: 'store' | 'namesake' | 'maker' }} Point
 */

const MAX_STORES = 40;

/**
 * The variables whose values a statement stores, by themselves or as parts of a literal.
 * @param {AstNode | null} node
 * @returns {string[]}
 */
function storedVariables(node) {
  switch (node?.type) {
    case 'Identifier':
      return [node.name];
    case 'ObjectExpression':
      return node.properties.flatMap((/** @type {AstNode} */ one) => storedVariables(one.value));
    case 'ArrayExpression':
      return node.elements.flatMap(storedVariables);
    case 'AssignmentExpression':
      return node.operator === '=' ? storedVariables(node.right) : [];
    case 'CallExpression':
      return calledName(node) === 'concat' ? node.arguments.flatMap(storedVariables) : [];
    default:
      return [];
  }
}

/**
 * @param {Code} code
 * @param {{ start: number, end: number, at: number }} offsets
 * @param {AstNode} owner The function that they are in.
 */
function pointIn({ script }, { start, end, at }, owner) {
  const code = /** @type {import('../../source/source-text.js').SourceText} */ (script.code);
  return {
    file: script.file,
    length: code.text.length,
    range: { start: code.positionOf(start), end: code.positionOf(end) },
    at: code.positionOf(at),
    bodyEnd: code.positionOf(owner.end),
  };
}

/**
 * V8 can stop at each call, but at an assignment only where its statement starts.
 * @param {Code} store
 * @param {Point['role']} role
 * @returns {Point}
 */
function storePoint(store, role) {
  const { node } = store;
  const owner = enclosingFunction(node);
  let statement = node;
  while (statement.parent !== owner && !/Statement$|Declaration$/.test(statement.type))
    statement = statement.parent;
  const at = node.callee ? (node.arguments[0]?.start ?? node.end) - 1 : node.start;
  // Only the first arguments are stored: those after a listener are options, such as a signal.
  const stored = node.arguments?.slice(0, 2) ?? [node];
  return {
    ...pointIn(store, { start: statement.start, end: node.end, at }, owner),
    values: stored.flatMap(storedVariables),
    ...(node.left?.computed && { key: node.left.property.name }),
    role,
  };
}

/**
 * @param {Code} assignment To the variable that has a chain's head.
 * @returns {Point}
 */
const headPoint = (assignment) => ({
  ...storePoint(assignment, 'store'),
  values: [`() => ${assignment.node.left.name}`],
  isOfHead: true,
});

/**
 * @param {import('../../source/sources.js').Sources} sources
 * @param {import('./call-sites.js').Subject} subject
 * @returns {Point[]}
 */
function makerPoints(sources, { clues, script, code: { made } }) {
  const frames = clues.stack.filter(isProgram);
  const owner = packageOf(script)?.name ?? 'node';
  const frame =
    owner === 'node'
      ? frames.slice(0, 1).find((one) => !isUsersFrame(sources.frame(one)))
      : frames.find((one) => packageOf(sources.frame(one).file)?.name === owner);
  const maker = functionOf(sources, frame);
  if (!maker || !isFunction(maker.node)) return [];
  if (made?.node.callee && ownNodes(maker.node).includes(made.node))
    return [{ ...storePoint(made, 'maker'), values: [] }];
  const { start, end } = maker.node.body;
  return [{ ...pointIn(maker, { start, end, at: start }, maker.node), values: [], role: 'maker' }];
}

/**
 * @param {import('../../source/sources.js').Sources} sources
 * @param {import('./call-sites.js').Subject} subject
 * @returns {Point[]}
 */
function choosePoints(sources, subject) {
  const { clues, code } = subject;
  // A variable that is set and restored, as for "the current scope", leaks when it is left set.
  const assignments = clues.kind === 'chain' ? findAssignments(sources, clues) : [];
  if (assignments.length > 1) return assignments.slice(0, MAX_STORES).map(headPoint);
  const known = new Set(code.stores.map(({ node }) => node));
  const namesakes = findChanges(sources, clues, scriptsAround(sources, clues))
    .changes.filter(({ effect, node }) => effect === 'adds' && !known.has(node))
    .map(({ script, node }) => ({ script, node, values: node.arguments ?? [node] }));
  const all = [...code.stores, ...namesakes];
  // A store that receives the leaking object itself is better than one that only has the right
  // name.
  const takers = code.made ? takersOf(sources, all, code.made) : [];
  // If there is neither such a store nor a known one, a namesake will do if the values that it
  // stores can be followed: if they stay alive, they leak.
  const followable = namesakes.filter((one) => storePoint(one, 'store').values.length > 0);
  const stores = [takers, code.stores, followable].find((some) => some.length > 0) ?? [];
  const points = [...new Set([...stores, ...all])]
    .slice(0, MAX_STORES)
    .map((one) => storePoint(one, stores.includes(one) ? 'store' : 'namesake'));
  // A breakpoint at a maker has to list all of the holder's entries at each hit, which is slow. It
  // is left out if a store has a known key, since that can simply be looked up.
  const isKeyed = points.some(({ role, key }) => role === 'store' && key);
  return [...(isKeyed ? [] : makerPoints(sources, subject)), ...points];
}

module.exports = { choosePoints };
