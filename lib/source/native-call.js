'use strict';
// Finds the call in the user's code that leads to a native stack. A sample names functions but not
// lines, so the call is found by the name of the function that it calls.
const { callSiteAt } = require('./call-site.js');
const { isCallOfImport } = require('./calls.js');
const { callLevels, calleeOf, callsIn } = require('./inlining.js');
const { isUsersFrame } = require('./packages.js');
const { functionOf, recordedFrame, startOfFunction } = require('./places.js');
const { calledName, enclosingFunction, isFunction } = require('./syntax.js');

/** @typedef {import('./calls.js').Code} Code */
/** @typedef {import('../types').Frame} Frame */

/** @param {string} name `leak_block`, `LeakBlock` and `leakBlock` are the same. */
const plain = (name) => name.replaceAll('_', '').toLowerCase();

/**
 * The calls with one of these names in a function. If it has none, the user's functions that it
 * calls are searched, level by level, since V8 may have inlined them.
 * @param {import('./sources.js').Sources} sources
 * @param {Code} caller
 * @param {Set<string>} names
 */
function callsNamed(sources, caller, names) {
  const isUsers = (/** @type {Code | undefined} */ code) =>
    Boolean(code && isFunction(code.node) && isUsersFrame(sources.frame(recordedFrame(code))));
  for (const level of callLevels(sources, caller, isUsers)) {
    const found = level
      .flatMap(callsIn)
      .filter(
        (call) =>
          names.has(plain(calledName(call.node) ?? '')) && !isUsers(calleeOf(sources, call)),
      );
    if (found.length > 0) return found;
  }
  return [];
}

/**
 * The names that the user's call may have: that of the next frame of JavaScript, if there is one.
 * An addon's function has no such frame, but is usually named after its C function.
 * @param {Frame | undefined} callee
 * @param {import('../types').NativeFrame[]} nativeStack
 */
function namesOfCall(callee, nativeStack) {
  const symbols = nativeStack
    .filter(({ module }) => module.endsWith('.node'))
    .flatMap(({ symbol }) => symbol.replace(/\(anonymous namespace\)|\(.*/g, '').split(/\W+/));
  const name = callee?.functionName.replace(/.*[. ]/, '');
  return new Set((name ? [name] : symbols).filter(Boolean).map(plain));
}

/**
 * Weaker candidates, for when `callsNamed` finds nothing. That happens if V8 has inlined a function
 * that was passed as a value, which cannot be followed in the code.
 * @param {Code | undefined} caller
 * @param {Set<string>} names
 * @returns {Code[][]} Lists of calls, the likeliest first.
 */
function guessesIn(caller, names) {
  if (!caller) return [];
  const { script } = caller;
  const anywhere = (script.syntax?.nodesNear([...names][0] ?? '') ?? [])
    .filter((node) => node.callee && names.has(plain(calledName(node) ?? '')))
    .map((node) => ({ script, node }));
  return [anywhere, callsIn(caller).filter(isCallOfImport), callsIn(caller)];
}

/**
 * @param {import('./sources.js').Sources} sources
 * @param {{ stack: Frame[], nativeStack: import('../types').NativeFrame[] }} sample As recorded.
 * @returns {import('./call-site.js').CallSite & { stack: Frame[] }} The stack includes the function
 *   that contains the call, even if V8 has inlined it.
 */
function readNativeCall(sources, { stack, nativeStack }) {
  const at = stack.findIndex((frame) => isUsersFrame(sources.frame(frame)));
  if (at < 0) return { stack };
  const caller = functionOf(sources, stack[at]);
  const names = namesOfCall(stack[at - 1], nativeStack);
  const named = caller ? callsNamed(sources, caller, names) : [];
  const [call] =
    (named.length > 0 ? [named] : guessesIn(caller, names)).find((calls) => calls.length === 1) ??
    [];
  if (!call) return { stack, callSite: { ...startOfFunction(sources, stack[at]), exact: false } };
  const home = enclosingFunction(call.node);
  return {
    ...callSiteAt(sources, call, named.length > 0),
    stack:
      home === caller?.node
        ? stack
        : stack.toSpliced(at, 0, recordedFrame({ ...call, node: home })),
  };
}

module.exports = { readNativeCall };
