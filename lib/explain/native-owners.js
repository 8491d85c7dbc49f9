'use strict';
// Whether the objects that a holder keeps own what a native stack took. No heap says so, and so it
// is told from their classes and from the JavaScript that both stacks go through.
const { isPinned } = require('../source/structures.js');
const { isProgram } = require('../text/whose-code.js');

/** @typedef {import('../types').Frame} Frame */
/** @typedef {import('../observe/native-sources.js').Source} Source */

/** The built-in classes that own no native memory. Any other class without a script is ICU's or an addon's. */
const PLAIN_CLASS =
  /^(?:Object|Array|Function|Promise|Generator|RegExp|Date|\w*Error|(?:Weak)?(?:Map|Set|Ref)|Proxy|\w*ArrayBuffer|\w+\d+\w*Array|Buffer|Timeout|DataView|system \/ (?!Foreign|JSExternal).*|[({].*|)$/;

/** @type {(a: Frame, b: Frame) => boolean} */
const isSameFunction = (a, b) => a.file === b.file && a.line === b.line && a.column === b.column;

/** @param {Source | undefined} source */
const isWorkerStart = (source) =>
  source?.nativeStack.some(({ symbol }) => symbol.startsWith('node::worker::Worker::')) ?? false;

/**
 * @param {Pick<import('../verdict/looks').Row, 'kept' | 'stack' | 'path'>} row
 * @param {Source | undefined} source Missing if no sample explains the growth.
 * @param {boolean} [hasAddonsBuffers] It keeps Buffers whose memory is not Node's.
 */
function isOwnedBy({ kept = [], stack, path }, source, hasAddonsBuffers = false) {
  const gained = kept.filter(({ count }) => count > 0);
  const frames = source?.stack ?? [];
  // The native memory was taken while one of the objects was being constructed.
  const isOfConstructor = gained.some(({ name, origin }) =>
    frames.some((frame) =>
      origin
        ? isSameFunction(frame, origin)
        : frame.file === '' && frame.functionName === name && !PLAIN_CLASS.test(name),
    ),
  );
  const hasWrappers = [...gained, ...path.slice(-1)].some(
    ({ name, origin, ...step }) =>
      !('type' in step && step.type !== 'object' && step.type !== 'native') &&
      !PLAIN_CLASS.test(name) &&
      !(origin && isProgram(origin)),
  );
  const caller = frames.find(isProgram);
  const isMadeThere = stack.some((frame) => caller && isSameFunction(frame, caller));
  // Node's own functions are on both stacks where a Worker or a child leaves listeners behind.
  const isOfSameCall = stack.some(
    (frame) =>
      frame.file.startsWith('node:') &&
      frames.slice(0, caller && frames.indexOf(caller)).some((one) => isSameFunction(one, frame)),
  );
  return (
    isOfConstructor ||
    // A census may have no sample of the entries, and so not know their classes.
    (isMadeThere && (isOfSameCall || kept.length === 0 || hasAddonsBuffers)) ||
    ((hasWrappers || isPinned({ path })) && (!caller || isMadeThere || stack.length === 0))
  );
}

module.exports = { isOwnedBy, isWorkerStart };
