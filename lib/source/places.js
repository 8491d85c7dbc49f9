'use strict';
// Goes between the frames that V8 records, the syntax of a script, and the places that a report
// shows.
const { calleeOf, enclosingFunction, isFunction, nameOf, startOf } = require('./syntax.js');

/** @typedef {import('../types').Frame} Frame */
/** @typedef {import('./calls.js').Code} Code */
/** @typedef {import('./sources.js').Sources} Sources */
/**
 * See `Script.locate`.
 * @typedef {{ where: import('../types').CodePlace, isSure: boolean, isAsWritten: boolean }} Place
 */

/**
 * The frame that V8 would record for the function.
 * @param {Code} code
 * @returns {Frame}
 */
function recordedFrame({ script, node }) {
  const code = /** @type {import('./source-text.js').SourceText} */ (script.code);
  return {
    functionName: nameOf(node),
    file: script.name,
    ...code.positionOf(startOf(node, code.text)),
  };
}

/**
 * @param {Sources} sources
 * @param {Frame | undefined | null} frame As V8 recorded it: the start of a function.
 * @returns {Code | undefined}
 */
function functionOf(sources, frame) {
  const script = frame && sources.script(frame.file);
  const node = frame && script?.syntax?.functionAt(script.code?.offsetOf(frame));
  return script && node ? { script, node } : undefined;
}

/**
 * The call that a running function is making, or else the innermost node at its position.
 * @param {Sources} sources
 * @param {Frame} frame From a stack of the running code.
 * @returns {Code | undefined}
 */
function codeAt(sources, frame) {
  const script = sources.script(frame.file);
  const offset = script?.code?.offsetOf(frame) ?? -1;
  const around = script?.syntax?.nodesAround(offset);
  if (!script || !around?.at(-1)?.parent) return undefined;
  const own = around.slice(around.findLastIndex(isFunction) + 1);
  const innermost = around.at(-1);
  if (innermost.type === 'AwaitExpression' && innermost.argument.callee)
    return { script, node: innermost.argument };
  const call = own.findLast(
    (node) => node.callee && offset < (node.arguments[0]?.start ?? Infinity),
  );
  return { script, node: call ?? innermost };
}

/**
 * A call in a chain starts where the whole chain does, so it is shown by its method's name.
 * @param {import('./syntax.js').AstNode} node
 */
function pointOf(node) {
  if (node.type !== 'CallExpression') return node;
  let receiver = node.callee.object;
  while (receiver?.object) receiver = receiver.object;
  const isChained = receiver && !/^(Identifier|ThisExpression|Super)$/.test(receiver.type);
  return { start: (isChained ? node.callee.property : calleeOf(node)).start, end: node.end };
}

/**
 * @param {Sources} sources
 * @param {Code} code An expression or a statement.
 * @returns {Place}
 */
function placeOf(sources, code) {
  const { place, excerpt, ...trust } = code.script.locate(pointOf(code.node));
  const { functionName } = sources.frame(
    recordedFrame({ ...code, node: enclosingFunction(code.node) }),
  );
  return { where: { functionName, ...place, ...(excerpt && { excerpt }) }, ...trust };
}

/**
 * @param {Sources} sources
 * @param {Frame} frame As V8 recorded it.
 * @returns {import('../types').CodePlace}
 */
function startOfFunction(sources, frame) {
  const script = sources.script(frame.file);
  const start = script?.code?.offsetOf(frame);
  const excerpt =
    start === undefined ? undefined : script?.locate({ start, end: start + 1 }).excerpt;
  return { ...sources.frame(frame), ...(excerpt && { excerpt }) };
}

module.exports = { codeAt, functionOf, placeOf, recordedFrame, startOfFunction };
