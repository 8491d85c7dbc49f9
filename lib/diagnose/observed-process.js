'use strict';
// What has been seen of one process: its memory by part, and the looks at each thread's heap.
const { codedError, isCoded } = require('../errors.js');
const { History } = require('../looks/history.js');
const { findLargest } = require('../looks/largest.js');
const { NativeHistory } = require('../looks/native-history.js');
const { outsideOf } = require('../looks/readings.js');
const { native } = require('../native/load.js');
const { load } = require('../results/open.js');
const { sum } = require('../verdict/curve.js');
const { isSuspected } = require('../verdict/look-outside.js');
const { LOOKS } = require('../verdict/policy.js');
const { Target } = require('./target.js');

/**
 * @typedef {object} ObservedThread
 * @property {number} threadId
 * @property {History} history
 * @property {import('../looks/readings.js').ThreadMemory} [memory] As last read.
 * @property {boolean} [isBlocked] In native code, at the last reading.
 * @property {import('../looks/largest.js').Pile[]} largest
 * @property {import('../verdict/looks').LookTerms} terms
 * @property {Error} [failure] Why the last look could not be had.
 */

class ObservedProcess {
  #target;
  #signal;
  #timeoutMs;
  /** @type {ObservedThread[]} Without those that have ended. */
  threads = [];
  /** @type {import('../verdict/looks').OutsideReading[]} */
  outside = [];
  native = new NativeHistory();
  isSamplingNative;
  longestPauseMs = 0;
  hasEnded = false;

  /**
   * @param {number} pid
   * @param {{ signal: AbortSignal, timeoutMs: number, native: boolean }} options `timeoutMs` is how
   *   long to wait for a blocked thread.
   */
  constructor(pid, { signal, timeoutMs, native: isAskedFor }) {
    this.isSamplingNative = isAskedFor;
    this.pid = pid;
    this.#target = new Target(pid, signal);
    this.#signal = signal;
    this.#timeoutMs = timeoutMs;
  }

  /** @param {boolean} showsKeys */
  async begin(showsKeys) {
    this.threads = (await this.#target.begin(showsKeys)).map((threadId) => ({
      threadId,
      history: new History(),
      largest: [],
      terms: { floorBytes: LOOKS.floor.bytes, minSpan: 0 },
    }));
  }

  get allocatedBytes() {
    return sum(this.threads.map(({ memory }) => memory?.allocatedBytes ?? 0));
  }

  /** @param {() => Promise<void>} step What was seen before the process ended still counts. */
  async #unlessEnded(step) {
    try {
      if (!this.hasEnded) await step();
    } catch (error) {
      if (!isCoded(error, 'PROCESS_ENDED')) throw error;
      this.hasEnded = true;
    }
  }

  readMemory = () =>
    this.#unlessEnded(async () => {
      const reading = await this.#target.readMemory();
      const byId = new Map(reading.threads.map(({ threadId, memory }) => [threadId, memory]));
      // As a process exits, its main thread goes first.
      this.hasEnded = this.threads.some(({ threadId }) => threadId === 0 && !byId.has(0));
      if (this.hasEnded) return;
      this.threads = this.threads.filter(({ threadId }) => byId.has(threadId));
      for (const thread of this.threads) {
        thread.isBlocked = !byId.get(thread.threadId);
        thread.memory = byId.get(thread.threadId) ?? thread.memory;
      }
      this.outside.push(
        outsideOf(
          reading,
          this.threads.flatMap(({ memory }) => memory ?? []),
        ),
      );
    });

  /**
   * Reads memory until the thread answers, ends or times out. The loop needs no delay, since each
   * reading waits a little for a blocked thread.
   * @param {ObservedThread} thread
   */
  async #waitFor(thread) {
    const endMs = performance.now() + this.#timeoutMs;
    do await this.readMemory();
    while (
      thread.isBlocked &&
      this.threads.includes(thread) &&
      !this.hasEnded &&
      performance.now() < endMs
    );
  }

  /** @param {ObservedThread} thread */
  async #lookAt(thread) {
    const { history, threadId } = thread;
    if (thread.isBlocked)
      throw codedError(
        'CAPTURE_FAILED',
        `Thread ${threadId} of process ${this.pid} is blocked in native code, as in execSync. Raise --timeout.`,
      );
    const { head, body } = await this.#target.takeCensus(threadId);
    this.longestPauseMs = Math.max(this.longestPauseMs, head.pauseMs);
    const job = { signal: this.#signal };
    const heap = /** @type {import('../types').Heap} */ (await load(native.pipeOf(body), job));
    try {
      const facts = { at: head.atMs / 1000, work: head.allocatedBytes };
      await history.add(heap, { ...facts, samplingInterval: head.samplingInterval }, job);
      thread.terms = {
        floorBytes: history.floorBytes,
        minSpan: (facts.at - history.looks[0].at) / 2,
      };
      await history.explain(heap, thread.terms, job);
      thread.largest = await findLargest(heap, job);
    } finally {
      heap.close();
    }
  }

  /** One thread after the other, so that there is never more than one fork. */
  async look() {
    for (const thread of [...this.threads]) {
      await this.#waitFor(thread);
      if (!this.threads.includes(thread)) continue;
      try {
        await this.#unlessEnded(() => this.#lookAt(thread));
        thread.failure = undefined;
      } catch (error) {
        if (!isCoded(error, 'CAPTURE_FAILED') && !isCoded(error, 'NO_HEADROOM')) throw error;
        thread.failure = error;
      }
    }
    await this.readMemory();
    await this.#unlessEnded(() => this.#sampleNative());
  }

  async #sampleNative() {
    this.isSamplingNative ||= isSuspected(this.outside);
    if (!this.isSamplingNative) return;
    const { atMs, profile } = await this.#target.readNativeProfile();
    if (profile) this.native.add(atMs / 1000, profile);
  }

  end() {
    this.#target.end();
  }
}

module.exports = { ObservedProcess };
