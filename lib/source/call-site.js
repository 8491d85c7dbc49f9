'use strict';
// The user's line that leads to a leak, as far as the code and the recorded stack show it. Where
// they leave a doubt, lib/explain/tracing asks the running program.
const { originsOf } = require('./flow.js');
const { isProgram, isUsersFrame } = require('./packages.js');
const { functionOf, placeOf, startOfFunction } = require('./places.js');
const { nodeCallOf } = require('./structures.js');
const {
  calleeOf,
  calledName,
  enclosingFunction,
  isFunction,
  keyOf,
  nameOf,
  ownNodes,
} = require('./syntax.js');

/** @typedef {import('./calls.js').Code} Code */
/** @typedef {import('./sources.js').Sources} Sources */
/** @typedef {import('./site.js').Clues} Clues */
/** @typedef {import('./site.js').FoundCode} FoundCode */
/**
 * @typedef {object} CallSite
 * @property {import('../types').Leak['callSite']} [callSite]
 * @property {string} [call] What it calls, as in `subscribe()`.
 * @property {boolean} [isGivenObject] The call is given the very object that leaks.
 */

/**
 * @param {Sources} sources
 * @param {Code} code
 * @param {boolean} isProven Whether this code is known to lead to the leak.
 * @returns {CallSite}
 */
function callSiteAt(sources, code, isProven) {
  const { script, node } = code;
  const { where, isSure, isAsWritten } = placeOf(sources, code);
  const callSite = { ...where, exact: isProven && isSure && isAsWritten };
  const generated = calledName(node);
  if (!generated) return { callSite };
  const callee = calleeOf(node);
  const name = script.nameAt((callee.property ?? callee).start, generated) ?? generated;
  return { callSite, call: `${node.type === 'NewExpression' ? 'new ' : ''}${name}()` };
}

/**
 * The stores or calls among `takers` that receive the value of the expression `made`.
 * @template {Code & { values: Code['node'][] }} Taker
 * @param {Sources} sources
 * @param {Taker[]} takers
 * @param {Code} made
 */
const takersOf = (sources, takers, made) =>
  takers.filter(({ script, node, values }) => {
    const given = values.map((value) => ({ script, node: value }));
    return (
      node === made.node ||
      sources.budget.aside('callees', () => originsOf(sources, given)).has(made.node)
    );
  });

/** @type {(sources: Sources, stack: import('../types').Frame[]) => number} */
const innermostUsers = (sources, stack) =>
  stack.findIndex((frame) => isUsersFrame(sources.frame(frame)));

/**
 * The calls in the user's innermost function on the stack.
 * @param {Sources} sources
 * @param {import('../types').Frame[]} stack
 */
function callsFrom(sources, stack) {
  const caller = functionOf(sources, stack[innermostUsers(sources, stack)]);
  if (!caller) return [];
  return ownNodes(caller.node)
    .filter((node) => node.callee)
    .map((node) => ({ script: caller.script, node, values: node.arguments }));
}

/**
 * The calls in the user's innermost function that are named like the next function further in on
 * the stack, which is a library's.
 * @param {Sources} sources
 * @param {import('../types').Frame[]} stack
 */
function callsOnStack(sources, stack) {
  const inner = stack.slice(0, Math.max(0, innermostUsers(sources, stack)));
  // If only Node's or V8's frames are further in, the call has merely made a part of what leaks.
  if (!inner.some(isProgram)) return [];
  const name = inner.at(-1)?.functionName.replace(/.*[. ]/, '');
  return callsFrom(sources, stack).filter(({ node }) => calledName(node) === name);
}

/**
 * Whether the expression's value is unused. A minifier turns statements into `a && (b(), c())`.
 * @param {Code['node']} node
 * @returns {boolean}
 */
function isUnused(node) {
  const { parent } = node;
  if (parent.type === 'SequenceExpression')
    return parent.expressions.at(-1) !== node || isUnused(parent);
  if (parent.type === 'LogicalExpression') return parent.right === node && isUnused(parent);
  if (parent.type === 'ConditionalExpression') return parent.test !== node && isUnused(parent);
  return parent.type === 'ExpressionStatement';
}

/**
 * Whether it calls one of these variables or fields, or a method of one, as in
 * `prices.subscribe()`.
 * @param {Code} call
 * @param {string[]} names As in the original.
 */
function isCallOn({ script, node }, names) {
  const callee = calleeOf(node);
  return [callee, callee.object].some((target) => {
    const generated = target && (target.name ?? keyOf(target));
    if (!generated) return false;
    return names.includes(script.nameAt((target.property ?? target).start, generated) ?? generated);
  });
}

/**
 * The calls that hand a leaking callback to the function that stores it. A function such as
 * `subscribe` has to keep what it is given, so it is the call that has to be undone.
 * @param {Sources} sources
 * @param {FoundCode} code
 */
function subscriptionsOf(sources, { made, stores }) {
  if (!made || !isFunction(made.node)) return [];
  const keepers = stores.map(({ node }) => nameOf(enclosingFunction(node)));
  const calls = ownNodes(enclosingFunction(made.node))
    .filter((node) => node.callee && keepers.includes(String(calledName(node))))
    .map((node) => ({ script: made.script, node, values: node.arguments }));
  return takersOf(sources, calls, made);
}

/**
 * @param {Sources} sources
 * @param {Clues} clues
 * @param {FoundCode} code
 * @returns {CallSite}
 */
function readCallSite(sources, clues, { made, stores }) {
  const { stack, kind, holderNames = [] } = clues;
  /** @type {(candidates: Code[], isProven: boolean) => CallSite | undefined} */
  const onlyOne = (candidates, isProven) => {
    const found =
      candidates.length === 1 ? callSiteAt(sources, candidates[0], isProven) : undefined;
    return found?.callSite && isUsersFrame(found.callSite) ? found : undefined;
  };
  // Node holds a handle from the moment that it is made.
  const isHeldOnceMade = kind === 'handle' && made?.node.callee;
  const takers = isHeldOnceMade ? [made] : made ? takersOf(sources, stores, made) : [];
  const at = innermostUsers(sources, stack);
  const calls = callsFrom(sources, stack);
  // A call whose result is used may only wrap the object, for another to keep.
  const isResultDropped = (/** @type {Code} */ { node }) => isUnused(node);
  const handed = made ? takersOf(sources, calls, made) : [];
  const pinning = kind === 'pinned' && nodeCallOf(clues)?.replace(/.*\./, '');
  const given =
    onlyOne(
      calls.filter(({ node }) => calledName(node) === pinning),
      true,
    ) ??
    onlyOne(takers, true) ??
    onlyOne(subscriptionsOf(sources, { made, stores }), true) ??
    onlyOne(handed.filter(isResultDropped), false);
  if (given) return { ...given, isGivenObject: true };
  const onHolder = (handed.length > 0 ? handed : calls).filter((call) =>
    isCallOn(call, holderNames),
  );
  return (
    onlyOne(stores, false) ??
    onlyOne(handed, false) ??
    onlyOne(callsOnStack(sources, stack), false) ??
    onlyOne(onHolder, false) ??
    onlyOne(onHolder.filter(isResultDropped), false) ??
    onlyOne(made && isFunction(made.node) ? [made] : [], false) ??
    (at < 0 ? {} : { callSite: { ...startOfFunction(sources, stack[at]), exact: false } })
  );
}

/**
 * A WebAssembly module's memory grows in whichever method runs out of it. The line to look at is
 * the one that made the method's object, which is what has to be freed.
 * @param {Sources} sources
 * @param {Clues} clues
 * @returns {CallSite | undefined}
 */
function readMakingOfReceiver(sources, { stack }) {
  const [call, ...others] = callsOnStack(sources, stack);
  /** @type {Code['node']} */
  const definition = call?.script.syntax?.variableOf(call.node.callee.object)?.defs[0]?.node;
  const value = definition?.init?.argument ?? definition?.init;
  const isMadeThere = value?.callee && enclosingFunction(value) === enclosingFunction(call.node);
  return isMadeThere && others.length === 0
    ? callSiteAt(sources, { ...call, node: value }, false)
    : undefined;
}

module.exports = { callSiteAt, readCallSite, readMakingOfReceiver, takersOf };
