'use strict';
// The statements that put something into a holder.
const { eventOrDelayOf } = require('./structures.js');
const { targetOf } = require('./calls.js');
const { effectOfCall } = require('./methods.js');
const { firstNamedStep } = require('./path-names.js');
const { calleeOf, calledName, enclosingFunction, keyOf, ownNodes } = require('./syntax.js');
const { findVariables } = require('./variables.js');

/** @typedef {import('./syntax.js').AstNode} AstNode */
/** @typedef {import('./calls.js').Code} Code */
/** @typedef {Code & { values: AstNode[] }} Store */
/** @typedef {import('./path-names.js').RecordedHolder & { kind: import('../types').LeakKind }} Holder */

/** A value that is passed to a general helper would lead through all of a large program. */
const MOST_ALIASES = 200;

/** @type {Record<string, ((call: AstNode) => boolean) | undefined>} */
const CALLS_BY_KIND = {
  listener: (call) => effectOfCall(call) === 'listens',
  timer: (call) => /^set(Interval|Timeout)$/.test(String(calledName(call))),
};

/**
 * @param {Code} use An expression for the holder.
 * @param {Holder} holder
 * @returns {Store[]} The store that it is part of, if any.
 */
function storeThrough({ script, node }, { kind }) {
  // As in `(lists[key] ??= []).push(…)`.
  if (/^(\?\?|\|\|)=$/.test(node.parent.operator) && node.parent.left === node) node = node.parent;
  const { parent } = node;
  if (parent.type === 'AssignmentExpression' && parent.left === node) {
    // A plain assignment grows the holder only if the old value is part of the new one.
    const own = String(script.code?.text.slice(node.start, node.end));
    const keepsOld = ownNodes(parent).some(
      (inner) =>
        inner !== node &&
        inner.type === node.type &&
        script.code?.text.slice(inner.start, inner.end) === own,
    );
    const grows = parent.operator === '+=' || keepsOld || kind === 'chain';
    return grows ? [{ script, node: parent, values: [parent] }] : [];
  }
  if (parent.type !== 'MemberExpression' || parent.object !== node) return [];
  const outer = parent.parent;
  if (outer.callee === parent && effectOfCall(outer) === 'adds')
    return [{ script, node: outer, values: outer.arguments }];
  if (outer.type === 'AssignmentExpression' && outer.left === parent && parent.computed)
    return [{ script, node: outer, values: [outer.right, parent.property] }];
  return [];
}

/**
 * @param {Code[]} functions
 * @param {(node: AstNode) => unknown} test
 * @returns {Code[]}
 */
const searchIn = (functions, test) =>
  functions.flatMap(({ script, node }) =>
    ownNodes(node)
      .filter(test)
      .map((found) => ({ script, node: found })),
  );

/**
 * Whether a call's delay or event differs from the one in the holder's name, or it adds a listener
 * to an emitter that was just made. Then the call cannot be what fills this holder.
 * @param {AstNode} call
 * @param {Holder} holder
 */
function isForAnotherHolder(call, { holder, kind }) {
  const name = eventOrDelayOf(holder);
  const { object } = calleeOf(call);
  const argument = call.arguments[kind === 'timer' || !object ? 1 : 0];
  if (kind === 'listener' && object?.type === 'NewExpression') return true;
  return name !== undefined && argument?.type === 'Literal' && String(argument.value || 1) !== name;
}

/**
 * The calls that add a listener or start a timer, in the innermost function that has any.
 * @param {Code[]} functions
 * @param {(call: AstNode) => boolean} registers
 * @param {Holder} holder
 * @returns {Store[]}
 */
function registrations(functions, registers, holder) {
  /** @param {AstNode} node */
  const fits = (node) =>
    Boolean(node.callee) && registers(node) && !isForAnotherHolder(node, holder);
  const calls =
    functions.map((one) => searchIn([one], fits)).find((found) => found.length > 0) ?? [];
  return calls.map((call) => ({ ...call, values: [call.node, ...call.node.arguments] }));
}

/**
 * The variable that has the same value, as in `a = holder`, `holder = a` or `a = (holder = [])`.
 * @param {AstNode} node
 * @returns {AstNode}
 */
function variableBeside(node) {
  const { parent } = node;
  if (parent.init === node) return parent.id;
  if (parent.type === 'ObjectPattern') return node.value;
  if (parent.operator !== '=' || parent.left !== node) return undefined;
  return parent.right.type === 'Identifier' ? parent.right : variableBeside(parent);
}

/**
 * The given uses of a holder, plus the uses of every variable or parameter that it is passed on to.
 * @param {import('./sources.js').Sources} sources
 * @param {Code[]} uses
 */
function withAliases(sources, uses) {
  const found = new Map(uses.map(({ script, node }) => [node, script]));
  for (const [node, script] of found) {
    if (found.size > uses.length + MOST_ALIASES) break;
    const { parent } = node;
    const position = parent.arguments?.indexOf(node) ?? -1;
    const callee = position < 0 ? undefined : targetOf(sources, { script, node: parent });
    const alias = callee?.node.params?.[position] ?? variableBeside(node);
    const home = callee?.script ?? script;
    for (const use of home.syntax?.variableOf(alias)?.references ?? [])
      if (use.isRead()) found.set(use.identifier, home);
  }
  return [...found].map(([node, script]) => ({ script, node }));
}

/**
 * Whether `page.items` is of an object that was made right there, and so is not `registry.items`.
 * @param {Code} use
 * @param {Holder} holder
 */
function isOfAnotherObject({ script, node: { object } }, { holder }) {
  /** @type {AstNode} */
  const definition = script.syntax?.variableOf(object)?.defs[0];
  return (
    /^(Object|New)Expression$/.test(definition?.node.init?.type) &&
    ![holder.root, ...holder.segments].some(({ name }) => name === object.name) &&
    enclosingFunction(definition.node) === enclosingFunction(object)
  );
}

/**
 * @param {import('./sources.js').Sources} sources
 * @param {Holder} holder
 * @param {Code[]} functions Those of the stack, and those that they call.
 * @returns {Code[]}
 */
function usesOf(sources, holder, functions) {
  const step = holder.path[firstNamedStep(holder)];
  const home = sources.script(step?.variable?.seenFrom.file ?? step?.origin?.file ?? '');
  const last = holder.holder.segments.at(-1);
  const property = last?.kind === 'property' && last.name;
  if (property) {
    /** @param {AstNode} node */
    const isUse = (node) =>
      (node.type === 'MemberExpression' || node.parent?.type === 'ObjectPattern') &&
      keyOf(node) === property;
    const inHome = home
      ? (home.syntax?.nodesNear(property).filter(isUse) ?? []).map((node) => ({
          script: home,
          node,
        }))
      : [];
    return [...searchIn(functions, isUse), ...inHome].filter(
      (use) => !isOfAnotherObject(use, holder),
    );
  }
  if (!home || !step.variable || last) return [];
  const references = findVariables(home, step.edge, step.variable).flatMap((one) => one.references);
  const elsewhere = functions.filter(({ script }) => script !== home);
  return [
    ...references.map(({ identifier }) => ({ script: home, node: identifier })),
    // Other modules' uses can only be matched by name, so a minified name is not searched for.
    ...searchIn(
      step.edge.length > 2 ? elsewhere : [],
      (node) => (node.type === 'MemberExpression' ? keyOf(node) : node.name) === step.edge,
    ),
  ];
}

/**
 * @param {import('./sources.js').Sources} sources
 * @param {Holder} holder
 * @param {Code[]} functions Those of the stack, innermost first, and then those that they call.
 * @returns {Store[]}
 */
function findStores(sources, holder, functions) {
  const registers = CALLS_BY_KIND[holder.kind];
  if (registers) return registrations(functions, registers, holder);
  const uses = withAliases(sources, usesOf(sources, holder, functions));
  const stores = uses.flatMap((use) => storeThrough(use, holder));
  const reached = new Set(searchIn(functions, () => true).map(({ node }) => node));
  const nearby = stores.filter(({ node }) => reached.has(node));
  if (nearby.length > 0) return nearby;
  // None of the nearby functions has a store, so one elsewhere is accepted. That excludes stores at
  // a module's top level, which run only once, and all of them if a nearby call is given the
  // holder.
  const isHandedOn = uses.some(
    ({ node }) => reached.has(node) && node.parent.arguments?.includes(node),
  );
  return isHandedOn ? [] : stores.filter(({ node }) => enclosingFunction(node).parent);
}

/**
 * The statements in functions that give a holder's variable a new value.
 * @param {import('./sources.js').Sources} sources
 * @param {Holder} holder
 * @returns {Code[]}
 */
const findAssignments = (sources, holder) =>
  usesOf(sources, holder, [])
    .filter(({ node }) => node.name && node.parent.operator === '=' && node.parent.left === node)
    .filter(({ node }) => enclosingFunction(node).parent)
    .map(({ script, node }) => ({ script, node: node.parent }));

module.exports = { findAssignments, findStores, isForAnotherHolder, storeThrough, withAliases };
