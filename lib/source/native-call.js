'use strict';
// The user's call that leads to a native stack. A sample has functions and no lines, so the call is
// found by the name of what it goes on to.
const { callSiteAt } = require('./call-site.js');
const { targetOf } = require('./calls.js');
const { isUsersFrame } = require('./packages.js');
const { functionOf, recordedFrame, startOfFunction } = require('./places.js');
const { calledName, enclosingFunction, isFunction, ownNodes } = require('./syntax.js');

/** @typedef {import('./calls.js').Code} Code */
/** @typedef {import('../types').Frame} Frame */

/** V8 inlines calls to this depth at most, and the functions are then missing from a stack. */
const MAX_INLINED = 3;

/** @param {string} name `leak_block`, `LeakBlock` and `leakBlock` are the same. */
const plain = (name) => name.replaceAll('_', '').toLowerCase();

/** @param {Code} body */
const callsIn = ({ script, node }) =>
  ownNodes(node)
    .filter((one) => one.callee)
    .map((call) => ({ script, node: call }));

/**
 * The calls with one of these names, in a function or else in the nearest that it calls.
 * @param {import('./sources.js').Sources} sources
 * @param {Code} caller
 * @param {Set<string>} names
 */
function callsNamed(sources, caller, names) {
  let calls = callsIn(caller);
  for (let depth = 0; depth <= MAX_INLINED; depth++) {
    const targets = calls.map((call) => targetOf(sources, call));
    const isUsers = (/** @type {Code | undefined} */ code) =>
      code && isFunction(code.node) && isUsersFrame(sources.frame(recordedFrame(code)));
    const found = calls.filter(
      ({ node }, at) => !isUsers(targets[at]) && names.has(plain(calledName(node) ?? '')),
    );
    if (found.length > 0) return found;
    const bodies = new Map(
      targets.flatMap((code) => (code && isUsers(code) ? [[code.node, code]] : [])),
    );
    calls = [...bodies.values()].flatMap(callsIn);
  }
  return [];
}

/**
 * @param {import('./sources.js').Sources} sources
 * @param {{ stack: Frame[], nativeStack: import('../types').NativeFrame[] }} sample As recorded.
 * @returns {import('./call-site.js').CallSite & { inlined?: Frame }} `inlined` is the call's function, if the stack lacks it.
 */
function readNativeCall(sources, { stack, nativeStack }) {
  const at = stack.findIndex((frame) => isUsersFrame(sources.frame(frame)));
  if (at < 0) return {};
  const caller = functionOf(sources, stack[at]);
  const callee = stack[at - 1]?.functionName.replace(/.*[. ]/, '');
  const symbols = nativeStack
    .filter(({ module }) => module.endsWith('.node'))
    .flatMap(({ symbol }) => symbol.replace(/\(anonymous namespace\)|\(.*/g, '').split(/\W+/));
  const names = new Set((callee ? [callee] : symbols).filter(Boolean).map(plain));
  const named = caller ? callsNamed(sources, caller, names) : [];
  const [call, ...others] = named.length > 0 ? named : caller ? callsIn(caller) : [];
  if (!call || others.length > 0)
    return { callSite: { ...startOfFunction(sources, stack[at]), exact: false } };
  const home = enclosingFunction(call.node);
  return {
    ...callSiteAt(sources, call, named.length > 0),
    ...(home !== caller?.node && { inlined: recordedFrame({ ...call, node: home }) }),
  };
}

module.exports = { readNativeCall };
