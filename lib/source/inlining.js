'use strict';
// V8 charges what an inlined function does to its caller, and leaves the function out of the stack.
// These are the functions that can be missing in that way.
const { targetOf } = require('./calls.js');
const { isClass, ownNodes } = require('./syntax.js');

/** @typedef {import('./calls.js').Code} Code */

/** V8 inlines only small functions. */
const INLINED = { depth: 4, length: 4000 };

/**
 * @param {import('./sources.js').Sources} sources
 * @param {Code} call
 * @returns {Code | undefined} For a class, its constructor.
 */
function calleeOf(sources, call) {
  const target = sources.budget.aside('callees', () => targetOf(sources, call));
  if (!target || !isClass(target.node)) return target;
  const node = target.node.body.body.find(
    (/** @type {any} */ part) => part.kind === 'constructor',
  )?.value;
  return node && { ...target, node };
}

/** @param {Code} body */
const callsIn = ({ script, node }) =>
  ownNodes(node)
    .filter((one) => one.callee)
    .map((call) => ({ script, node: call }));

/**
 * A function, then those that it calls, and so on, level by level.
 * @param {import('./sources.js').Sources} sources
 * @param {Code} caller
 * @param {(callee: Code) => boolean} accepts
 * @returns {Generator<Code[]>}
 */
function* callLevels(sources, caller, accepts, depth = INLINED.depth) {
  const seen = new Set([caller.node]);
  for (let level = [caller], at = 0; level.length > 0; at++) {
    yield level;
    level = (at < depth ? level : [])
      .flatMap(callsIn)
      .flatMap((call) => calleeOf(sources, call) ?? [])
      .filter((callee) => !seen.has(callee.node) && accepts(callee) && seen.add(callee.node));
  }
}

/** @param {Code} code A function. */
const mayBeInlined = ({ node }) => node.end - node.start < INLINED.length;

module.exports = { calleeOf, callLevels, callsIn, mayBeInlined };
