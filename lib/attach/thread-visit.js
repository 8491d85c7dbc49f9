'use strict';
// Runs the functions of inside.js in one thread of another process, and leaves it as it was.
//
// `worker.terminate()` and a vm script's timeout each ask V8 once to terminate the running code. If
// that is ours, the request is used up, and the program's code would run on for ever. The binary
// then ends a script whose time is up (src/capture/isolate/vm_timeouts.h), and this file ends such a Worker.
const { setTimeout: delay } = require('node:timers/promises');
const { makeKnownObjects } = require('../capture/known-objects.js');
const { messageOf } = require('../errors.js');
const inside = require('./inside.js');

/**
 * The answer to code of ours that was terminated. V8 can give either to all that follows, until the
 * code that was meant has ended.
 */
const TERMINATED = ['Execution was terminated', 'Internal error'];
/** Only a call of native code notices that state. */
const PROBE = { expression: 'void process.env.TZ' };
/** A script that outlasts its timeout by this long is taken not to end by itself. */
const OVERDUE_MS = 100;
const RETRY_MS = 10;

/** @type {(code: (...args: any[]) => unknown, ...args: string[]) => string} */
const callOf = (code, ...args) => `(${code})(${args})`;

class ThreadVisit {
  #post;
  #loopTurnMs;
  /** @type {Promise<void> | undefined} */
  #outlasting;

  /**
   * @param {import('./inspector-client.js').Post} post
   * @param {number} loopTurnMs An event loop that has not turned by then is not waited for.
   */
  constructor(post, loopTurnMs) {
    this.#post = post;
    this.#loopTurnMs = loopTurnMs;
  }

  /**
   * @param {string} expression
   * @returns {Promise<any>} Its value, as plain data.
   */
  async #evaluate(expression, awaitPromise = false) {
    const params = { expression, awaitPromise, returnByValue: true, silent: true };
    for (;;) {
      const answer = await this.#unlessTerminated(params);
      if (answer?.exceptionDetails)
        throw new Error(String(answer.result.description).split('\n')[0]);
      if (answer) return answer.result.value;
      // Two requests that wait must not each have something terminated.
      await (this.#outlasting ??= this.#outlastTermination());
    }
  }

  /** @param {object} params */
  async #unlessTerminated(params) {
    try {
      return await this.#post('Runtime.evaluate', params);
    } catch (error) {
      if (!TERMINATED.includes(messageOf(error))) throw error;
      return undefined;
    }
  }

  /**
   * The binary cannot be loaded until the code that was meant has ended, and so cannot help. The
   * probe is too brief to be hit by one new timeout after another, which would look the same.
   */
  async #outlastTermination() {
    for (let overdueMs = 0; !(await this.#unlessTerminated(PROBE));) {
      if ((overdueMs += RETRY_MS) > OVERDUE_MS) {
        overdueMs = 0;
        this.#terminate();
      }
      await delay(RETRY_MS);
    }
    this.#outlasting = undefined;
  }

  /** Its answer comes only once the thread has gone back to its event loop. */
  #terminate() {
    this.#post('Runtime.terminateExecution').catch(() => {});
  }

  /** Waits while the thread is blocked in native code, which must not be taken for a stuck loop. */
  async reach() {
    await this.#evaluate('0');
  }

  /**
   * It waits like `reach`.
   * @param {string[]} variables
   * @returns {Promise<ReturnType<typeof inside.describeProcess>>}
   */
  describe(variables) {
    return this.#evaluate(callOf(inside.describeProcess, JSON.stringify(variables)));
  }

  /**
   * @param {import('./inside.js').Load} order
   * @returns {Promise<import('./inside.js').Loaded>}
   */
  async load(order) {
    const load = callOf(inside.loadBinary, JSON.stringify(order), String(makeKnownObjects));
    const fromLoop = this.#evaluate(callOf(inside.whenLoopTurns, `() => ${load}`), true);
    fromLoop.catch(() => {});
    /** @type {import('./inside.js').Loaded} */
    const loaded =
      (await Promise.race([fromLoop, delay(this.#loopTurnMs)])) ??
      (await Promise.race([fromLoop, this.#evaluate(load)]));
    if (loaded.isEnding) this.#terminate();
    return loaded;
  }

  /**
   * For the main thread. A closing inspector hangs up before it can answer. Nothing else may be sent
   * meanwhile: Node can crash if a message reaches it just as it closes.
   * @param {Promise<unknown>} hasHungUp
   */
  async closeInspector(hasHungUp) {
    await this.#evaluate(callOf(inside.whenLoopTurns, String(inside.closeAfterPoll))).catch(
      () => {},
    );
    await Promise.race([hasHungUp, delay(this.#loopTurnMs)]);
    await this.#evaluate(callOf(inside.closeNow)).catch(() => {});
  }
}

module.exports = { ThreadVisit };
