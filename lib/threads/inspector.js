'use strict';
// This thread's session with its own inspector. It opens no port.
const { join } = require('node:path');

/** On Node's module, because a test runner can evaluate lib many times. */
const KEPT = Symbol.for('heapline.inspectorSession');

/**
 * It is never disconnected, because V8 would then discard all object ids: those of a running
 * tracker, and those that `keepIds` has kept.
 * @returns {import('node:inspector').Session | undefined} Nothing if Node has no inspector, or denies it.
 */
function inspectorSession() {
  try {
    const inspector = /** @type {any} */ (require('node:inspector'));
    if (!inspector[KEPT]) {
      const session = new inspector.Session();
      session.connect();
      Object.defineProperty(inspector, KEPT, { value: session });
    }
    return inspector[KEPT];
  } catch {
    return undefined;
  }
}

/** @type {import('./thread').Thread['post']} */
const post = (method, params) =>
  new Promise((resolve, reject) => {
    const session = inspectorSession();
    if (!session) throw new Error('This process has no inspector.');
    session.post(method, params, (error, result) => (error ? reject(error) : resolve(result)));
  });

/**
 * What makes one of the calls in calls.js, for `Runtime.evaluate` with the command line's `require`.
 * @param {keyof typeof import('./calls.js')} name
 * @param {unknown[]} args
 */
const expressionFor = (name, args) =>
  `require(${JSON.stringify(join(__dirname, 'calls.js'))}).${name}(...${JSON.stringify(args)})`;

/**
 * The inspector numbers Workers in its own way, but has their `threadId` in their titles.
 * @param {import('node:inspector').NodeWorker.WorkerInfo} worker
 */
const threadIdOf = ({ title, workerId }) => Number(/\d+/.exec(title)?.[0] ?? workerId);

module.exports = { expressionFor, inspectorSession, post, threadIdOf };
