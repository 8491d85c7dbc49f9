'use strict';
// Runs in the thread under test, and notes the line that opens each file. Most are opened on
// libuv's pool, where a native sample has no JavaScript, and a stream opens its file a tick after
// it is made.
const fs = require('node:fs');
const { StackReader } = require('./stacks.js');

/**
 * `count` is how many of its files are still open.
 * @typedef {{ stack: import('./stacks.js').Stack, count: number }} Opening
 */

/** @type {{ stackOf: Map<number, import('./stacks.js').Stack>, undo: () => void } | undefined} */
let running;

function startFileTrace() {
  // Every function of `fs` goes through this object, also one that a program has taken out of `fs`.
  let binding;
  try {
    binding = /** @type {any} */ (process).binding('fs');
  } catch {
    return; // The permission model withholds it.
  }
  const { open } = binding;
  const stacks = new StackReader({ followsAsync: true });
  const stackOf = new Map();
  binding.open = (/** @type {any[]} */ ...args) => {
    const stack = stacks.read();
    const request = args[3];
    const done = request?.oncomplete;
    if (done)
      request.oncomplete = (/** @type {unknown[]} */ ...outcome) => {
        stackOf.set(outcome[1], stack);
        return Reflect.apply(done, request, outcome);
      };
    const descriptor = Reflect.apply(open, binding, args);
    stackOf.set(descriptor, stack);
    return descriptor;
  };
  const undo = () => {
    binding.open = open;
    stacks.close();
  };
  running = { stackOf, undo };
}

/** @param {number} descriptor */
function isOpenFile(descriptor) {
  try {
    return !fs.fstatSync(descriptor).isSocket();
  } catch {
    return false;
  }
}

/** @returns {Opening[]} */
function readFileTrace() {
  /** @type {Map<string, Opening>} */
  const openings = new Map();
  for (const [descriptor, stack] of running?.stackOf ?? []) {
    const key = JSON.stringify(stack);
    if (isOpenFile(descriptor))
      openings.set(key, { stack, count: (openings.get(key)?.count ?? 0) + 1 });
  }
  return [...openings.values()];
}

function stopFileTrace() {
  running?.undo();
  running = undefined;
}

module.exports = { startFileTrace, readFileTrace, stopFileTrace };
