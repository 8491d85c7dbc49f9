'use strict';
// The process's Workers, reached through the inspector. They need no change, and no free event loop.
const { isMainThread } = require('node:worker_threads');
const { asciiJson } = require('../ascii-json.js');
const { codedError } = require('../errors.js');
const { delay, now } = require('../native/loop.js');
const { Requests } = require('../requests.js');
const { expressionFor, inspectorSession, post, threadIdOf } = require('./inspector.js');
const { inTemporaryFile } = require('./temporary-file.js');

/** @typedef {import('./thread').Thread} Thread */

/** A Worker inside a native call cannot be interrupted. A snapshot of a large heap is slow too. */
const ANSWER_MS = { call: 5000, capture: 120_000 };
const SILENCE = { error: { message: 'it did not answer' } };

/** @implements {Thread} */
class WorkerThread {
  isAlive = true;
  requests;

  /** @param {import('node:inspector').NodeWorker.AttachedToWorkerEventDataType} attached */
  constructor({ sessionId, workerInfo }) {
    this.threadId = threadIdOf(workerInfo);
    this.script = workerInfo.url;
    this.requests = new Requests((request) =>
      post('NodeWorker.sendMessageToWorker', { sessionId, message: asciiJson(request) }).catch(() =>
        this.end(),
      ),
    );
  }

  end() {
    this.isAlive = false;
    this.requests.end(SILENCE);
  }

  /**
   * @param {string} method
   * @param {object} [params]
   */
  async post(method, params, timeoutMs = ANSWER_MS.call) {
    let reply;
    void this.requests.send({ method, params }).then((answer) => (reply = answer));
    // A reply on its way does not keep the event loop alive.
    for (const endMs = now() + timeoutMs; !reply && now() < endMs;) await delay(1);
    const { result, error } = reply ?? /** @type {any} */ (SILENCE);
    if (error) throw this.#failure(error.message);
    return result;
  }

  /** @param {string} cause */
  #failure(cause) {
    return codedError('WORKER_UNREACHABLE', `Worker ${this.threadId} was not measured: ${cause}.`);
  }

  /** @type {Thread['call']} */
  async call(name, ...args) {
    const expression = expressionFor(name, args);
    const { result, exceptionDetails } = await this.post(
      'Runtime.evaluate',
      { expression, includeCommandLineAPI: true, returnByValue: true, objectGroup: 'heapline' },
      /^(writeHeap|writeSnapshot|takeCensus)$/.test(name) ? ANSWER_MS.capture : ANSWER_MS.call,
    );
    if (exceptionDetails) throw this.#failure(String(result.description).split('\n')[0]);
    return result.value;
  }

  /** @type {Thread['capture']} */
  capture = (tracker) => inTemporaryFile((file) => this.call('writeHeap', file, tracker));

  /** @type {Thread['takeCensus']} */
  takeCensus = (how) => inTemporaryFile((file) => this.call('takeCensus', file, how));

  startId = () => 0;
  stringWithId = () => undefined;
}

/** Follows the Workers as they come and go, until `close()`. Only the main thread can. */
class Workers {
  /** @type {Map<string, WorkerThread>} Oldest first. */
  #bySession = new Map();
  #session = isMainThread ? inspectorSession() : undefined;
  /** @type {Record<string, (event: { params: any }) => void>} */
  #listeners = {
    'NodeWorker.attachedToWorker': ({ params }) =>
      this.#bySession.set(params.sessionId, new WorkerThread(params)),
    'NodeWorker.receivedMessageFromWorker': ({ params }) =>
      this.#bySession.get(params.sessionId)?.requests.receive(JSON.parse(params.message)),
    'NodeWorker.detachedFromWorker': ({ params }) => {
      this.#bySession.get(params.sessionId)?.end();
      this.#bySession.delete(params.sessionId);
    },
  };

  constructor() {
    for (const [event, listener] of Object.entries(this.#listeners))
      this.#session?.on(event, listener);
    this.#session?.post('NodeWorker.enable', { waitForDebuggerOnStart: false });
  }

  get alive() {
    return [...this.#bySession.values()];
  }

  /** @param {number} threadId Workers are announced a moment after this object is made. */
  async withId(threadId) {
    const find = () => this.alive.find((one) => one.threadId === threadId);
    for (const endMs = now() + ANSWER_MS.call; !find() && now() < endMs;) await delay(1);
    return find();
  }

  close() {
    this.#session?.post('NodeWorker.disable');
    for (const [event, listener] of Object.entries(this.#listeners))
      this.#session?.off(event, listener);
  }
}

module.exports = { Workers, WorkerThread };
