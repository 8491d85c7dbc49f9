'use strict';
// The views of a sampling profile. A function that is on a stack several times, by recursion, has
// that stack's bytes in its total once.
const { groupBy } = require('../groups.js');
const { makerOf } = require('../source/packages.js');
const { frameKey } = require('../source/sources.js');

/** @typedef {import('../types').Frame} Frame */
/** @typedef {import('../types').Cost} Cost */
/** @typedef {import('../types').CostTree} CostTree */
/** @typedef {{ frame: Frame, id: number, parent: number, selfBytes: number }} RecordedCall */
/**
 * @typedef {object} Call
 * @property {Frame} frame One object for each function.
 * @property {number} id
 * @property {Call | undefined} caller
 * @property {Call[]} callees
 * @property {number} selfBytes
 * @property {number} totalBytes
 * @property {boolean} isRecursive Its function is also further out on its stack.
 */

/**
 * @param {RecordedCall[]} recorded Depth first, starting with V8's root.
 * @param {(recorded: Frame) => Frame} toFrame
 * @returns {Call[]} In the same order. The root stays, but is nobody's caller.
 */
function linkCalls(recorded, toFrame) {
  /** @type {Map<string, Frame>} */
  const frames = new Map();
  /** @type {Call[]} */
  const calls = [];
  /** @type {Call[]} */
  const stack = [];
  /** @type {Set<Frame>} */
  const onStack = new Set();
  for (const { frame: raw, id, parent, selfBytes } of recorded) {
    const shown = toFrame(raw);
    const key = frameKey(shown);
    const frame = frames.get(key) ?? shown;
    frames.set(key, frame);
    while (stack.length > 0 && stack.at(-1) !== calls[parent]) {
      const left = /** @type {Call} */ (stack.pop());
      if (!left.isRecursive) onStack.delete(left.frame);
    }
    const caller = parent > 0 ? calls[parent] : undefined;
    /** @type {Call} */
    const call = {
      frame,
      id,
      caller,
      callees: [],
      selfBytes,
      totalBytes: selfBytes,
      isRecursive: onStack.has(frame),
    };
    calls[parent]?.callees.push(call);
    calls.push(call);
    stack.push(call);
    onStack.add(frame);
  }
  for (let at = calls.length - 1; at > 0; at--) {
    if (recorded[at].parent > 0) calls[recorded[at].parent].totalBytes += calls[at].totalBytes;
  }
  return calls;
}

/**
 * @template T
 * @param {Iterable<T>} items
 * @param {(item: T) => Frame | undefined} frameOf
 */
function groupByFrame(items, frameOf) {
  const groups = groupBy(items, frameOf);
  groups.delete(undefined);
  return /** @type {[Frame, T[]][]} */ ([...groups]);
}

/**
 * @param {Frame} frame
 * @param {Call[]} calls
 * @returns {Cost}
 */
function costOf(frame, calls) {
  const cost = { ...frame, selfBytes: 0, totalBytes: 0 };
  for (const call of calls) {
    cost.selfBytes += call.selfBytes;
    if (!call.isRecursive) cost.totalBytes += call.totalBytes;
  }
  return cost;
}

/** @type {(a: Cost, b: Cost) => number} */
const bySelf = (a, b) => b.selfBytes - a.selfBytes || b.totalBytes - a.totalBytes;

/** @param {Call[]} calls */
const functionCosts = (calls) =>
  groupByFrame(calls, (call) => call.frame)
    .map(([frame, group]) => costOf(frame, group))
    .filter((cost) => cost.totalBytes > 0)
    .sort(bySelf);

/**
 * @param {Call[]} siblings
 * @returns {CostTree[]}
 */
function topDown(siblings) {
  return groupByFrame(siblings, (call) => (call.totalBytes > 0 ? call.frame : undefined))
    .map(([frame, group]) => ({
      ...frame,
      selfBytes: group.reduce((sum, call) => sum + call.selfBytes, 0),
      totalBytes: group.reduce((sum, call) => sum + call.totalBytes, 0),
      children: topDown(group.flatMap((call) => call.callees)),
    }))
    .sort((a, b) => b.totalBytes - a.totalBytes);
}

/**
 * Each function that allocated, with its callers as children. A caller's figures are the part of
 * the function's that came through it. Functions that only call others are listed without children:
 * expanding them too would make the view grow with the square of the stacks' depth.
 * @param {Call[]} calls
 * @returns {CostTree[]}
 */
function bottomUp(calls) {
  /**
   * @param {{ call: Call, reached: Call | undefined }[]} climbs
   * @param {boolean} isTop
   * @returns {CostTree[]}
   */
  const expand = (climbs, isTop) =>
    groupByFrame(climbs, (climb) => climb.reached?.frame)
      .map(([frame, group]) => {
        const cost = costOf(
          frame,
          group.map((climb) => climb.call),
        );
        cost.totalBytes = Math.max(cost.totalBytes, cost.selfBytes);
        const next =
          isTop && cost.selfBytes === 0
            ? []
            : group.map(({ call, reached }) => ({ call, reached: reached?.caller }));
        return { ...cost, children: expand(next, false) };
      })
      .filter((cost) => cost.totalBytes > 0)
      .sort(bySelf);
  return expand(
    calls.map((call) => ({ call, reached: call })),
    true,
  );
}

/** @param {Call} call */
function stackOf(call) {
  const stack = [];
  for (let at = /** @type {Call | undefined} */ (call); at; at = at.caller) stack.push(at.frame);
  return stack;
}

/** @param {Call} call */
const chargedFrame = (call) => makerOf(stackOf(call)) ?? call.frame;

module.exports = { linkCalls, stackOf, chargedFrame, functionCosts, topDown, bottomUp };
