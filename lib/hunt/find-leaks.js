'use strict';
// A hunt on a function in this process.
const { codedError, messageOf, throwIfAborted } = require('../errors.js');
const { delay, now } = require('../native/loop.js');
const { checkArgument, is } = require('../options.js');
const { hunt } = require('./hunt.js');
const { Lanes } = require('./lanes.js');
const { checkHuntOptions } = require('./options.js');

const WATCH_MS = 100;

/** Calls the user's function, and ends the hunt if a call throws or never settles. */
class Caller {
  #run;
  #settings;
  #lanes;
  #lastActiveMs = 0;
  #isOver = false;
  /** @type {((error: unknown) => void) | undefined} Set while runs are in flight. */
  #fail;

  /**
   * @param {import('../types').Run} run
   * @param {import('./options.js').Settings} settings
   */
  constructor(run, settings) {
    this.#run = run;
    this.#settings = settings;
    this.#lanes = new Lanes(settings.concurrency, this.#call);
  }

  /** @param {number} i */
  #call = async (i) => {
    if (this.#isOver) return;
    this.#lastActiveMs = now();
    const run = this.#run;
    try {
      await run(i);
    } catch (cause) {
      throw codedError('RUN_FAILED', `Run ${i} threw, which ended the hunt: ${messageOf(cause)}`, {
        cause,
      });
    }
    this.#lastActiveMs = now();
  };

  /** @type {import('../observe/driven/pacer.js').RunBatch} */
  runBatch = (first, count) =>
    new Promise((resolve, reject) => {
      if (first === 0) void this.#watch();
      this.#fail = reject;
      this.#lanes
        .run(first, count)
        .finally(() => (this.#fail = undefined))
        .then(resolve, reject);
    });

  /** Its timer also keeps a process alive that waits for nothing but a promise. */
  async #watch() {
    const { runTimeoutMs, signal } = this.#settings;
    for (; !this.#isOver; await delay(WATCH_MS)) {
      try {
        throwIfAborted(signal);
        if (this.#fail && now() - this.#lastActiveMs > runTimeoutMs) {
          throw codedError(
            'RUN_TIMEOUT',
            `A run did not settle within ${runTimeoutMs} ms, which ended the hunt. If it waits for a fake timer, advance the clock inside it. If it is just slow, raise runTimeoutMs.`,
          );
        }
      } catch (error) {
        this.#fail?.(error);
      }
    }
  }

  end() {
    this.#isOver = true;
  }
}

/** @type {typeof import('../types').findLeaks} */
async function findLeaks(run, options) {
  checkArgument('findLeaks', 'run', run, is.function);
  const settings = checkHuntOptions('findLeaks', options);
  const caller = new Caller(run, settings);
  try {
    return await hunt({ runBatch: caller.runBatch, start: run, unit: 'run' }, settings);
  } finally {
    caller.end();
  }
}

module.exports = { findLeaks };
