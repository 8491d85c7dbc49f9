'use strict';
// What has been seen of one process: its memory by part, and the looks at each thread's heap.
const { codedError, isCoded } = require('../errors.js');
const { History } = require('../observe/history.js');
const { findLargest } = require('../observe/largest.js');
const { NativeHistory } = require('../observe/native-history.js');
const { addReading, isSuspected } = require('../observe/readings.js');
const { native } = require('../native/load.js');
const { load } = require('../results/open.js');
const { sum } = require('../groups.js');
const { liveTerms } = require('../schedule/live.js');
const { LateWorkers } = require('./late-workers.js');
const { ThreadPeak } = require('./peak.js');
const { Target } = require('./target.js');

/**
 * @typedef {object} ObservedThread
 * @property {number} threadId
 * @property {History} history
 * @property {ThreadPeak} peak
 * @property {number} [joinedAtMs] For a Worker that started after the observation had begun.
 * @property {import('../observe/readings.js').ThreadMemory} [memory] As last read.
 * @property {boolean} [isBlocked] In native code, at the last reading.
 * @property {import('../observe/largest.js').Large[]} largest
 * @property {Error} [failure] Why the last look could not be had.
 */

/** A Worker that ends sooner takes its heap with it, and is not worth a census. */
const LEAST_LIFE_MS = 1000;

/** @type {(threadId: number) => ObservedThread} */
const newThread = (threadId) => ({
  threadId,
  history: new History(),
  peak: new ThreadPeak(),
  largest: [],
});

class ObservedProcess {
  #attached;
  #target;
  #signal;
  #timeoutMs;
  #rssBytes = 0;
  /** @type {ObservedThread[]} Without those that have ended. */
  threads = [];
  /** @type {import('../observe/readings.js').Reading[]} */
  outside = [];
  native = new NativeHistory();
  isSamplingNative;
  longestPauseMs = 0;
  /** @type {LateWorkers | undefined} */
  lateWorkers;
  /** How long a Worker has lived at most, of those that both started and ended under our eyes. */
  #longestLifeMs = LEAST_LIFE_MS;
  /** @type {(Error & { code: string }) | undefined} It has ended, or has run out of descriptors. */
  loss;

  /**
   * @param {import('../attach/attach.js').Attached} attached
   * @param {{ signal: AbortSignal, timeoutMs: number, native: boolean }} options `timeoutMs` is how
   *   long to wait for a blocked thread.
   */
  constructor(attached, { signal, timeoutMs, native: isAskedFor }) {
    const { pid } = attached;
    this.#attached = attached;
    this.isSamplingNative = isAskedFor;
    this.pid = pid;
    this.#target = new Target(pid, signal);
    this.#signal = signal;
    this.#timeoutMs = timeoutMs;
  }

  /** @param {boolean} strings */
  async begin(strings) {
    const threads = await this.#target.begin(strings);
    this.threads = threads.map(({ threadId }) => newThread(threadId));
    this.lateWorkers = new LateWorkers(this.#attached, {
      isAttached: threads.some(({ isAttached }) => isAttached),
      timeoutMs: this.#timeoutMs,
      signal: this.#signal,
    });
  }

  /**
   * Whether a Worker is younger than others were when they ended. A pool that replaces its Workers
   * always has such, so too few looks at them are no reason to doubt the process.
   * @param {ObservedThread} thread
   */
  isPassing = ({ joinedAtMs = -Infinity }) => performance.now() - joinedAtMs < this.#longestLifeMs;

  /** Whether a Worker runs that has yet to be looked at. */
  get awaitsWorker() {
    return (
      Boolean(this.lateWorkers?.unseen.length) ||
      this.threads.some((thread) => !thread.history.latest && !this.isPassing(thread))
    );
  }

  get allocatedBytes() {
    return sum(this.threads.map(({ memory }) => memory?.allocatedBytes ?? 0));
  }

  /** @param {() => Promise<void>} step What was seen before the process was lost still counts. */
  async #unlessLost(step) {
    try {
      if (!this.loss) await step();
    } catch (error) {
      if (!isCoded(error, 'PROCESS_ENDED') && !isCoded(error, 'NO_DESCRIPTORS')) throw error;
      this.loss = error;
    }
  }

  /** @param {number[]} threadIds Those that are armed now. */
  #keepUpWith(threadIds) {
    const nowMs = performance.now();
    for (const { threadId, joinedAtMs = nowMs } of this.threads)
      if (!threadIds.includes(threadId))
        this.#longestLifeMs = Math.max(this.#longestLifeMs, nowMs - joinedAtMs);
    this.threads = threadIds.map(
      (threadId) =>
        this.threads.find((one) => one.threadId === threadId) ?? {
          ...newThread(threadId),
          joinedAtMs: nowMs,
        },
    );
  }

  /** A reading between two looks. */
  async check() {
    await this.readMemory();
    if (!this.loss) await this.lateWorkers?.follow(this.threads.map(({ threadId }) => threadId));
  }

  readMemory = () =>
    this.#unlessLost(async () => {
      const reading = await this.#target.readMemory();
      this.#rssBytes = reading.rssBytes;
      const byId = new Map(reading.threads.map(({ threadId, memory }) => [threadId, memory]));
      // As a process exits, its main thread goes first.
      if (this.threads.some(({ threadId }) => threadId === 0 && !byId.has(0)))
        throw codedError('PROCESS_ENDED', `Process ${this.pid} ended while it was observed.`);
      this.#keepUpWith([...byId.keys()]);
      for (const thread of this.threads) {
        thread.isBlocked = !byId.get(thread.threadId);
        thread.memory = byId.get(thread.threadId) ?? thread.memory;
      }
      // Without a descriptor to spare, the process could not even count them.
      if (reading.resources.files === 0) return;
      addReading(
        this.outside,
        reading,
        this.threads.flatMap(({ memory }) => memory ?? []),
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
      !this.loss &&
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
      const { heapBytes = 0, externalBytes = 0 } = thread.memory ?? {};
      thread.peak.addLook(
        { body, samplingInterval: head.samplingInterval },
        { weight: history.weight, usedBytes: heapBytes + externalBytes, rssBytes: this.#rssBytes },
      );
      await history.explain(heap, liveTerms(history.looks, history.minBytes), job);
      thread.largest = await findLargest(heap, job);
    } finally {
      heap.close();
    }
  }

  /** One thread after the other, so that there is never more than one fork. */
  async look() {
    for (const thread of [...this.threads]) {
      if (performance.now() - (thread.joinedAtMs ?? -Infinity) < LEAST_LIFE_MS) continue;
      await this.#waitFor(thread);
      if (!this.threads.includes(thread)) continue;
      try {
        await this.#unlessLost(() => this.#lookAt(thread));
        thread.failure = undefined;
      } catch (error) {
        if (!isCoded(error, 'CAPTURE_FAILED') && !isCoded(error, 'NO_HEADROOM')) throw error;
        thread.failure = error;
      }
    }
    await this.readMemory();
    await this.#unlessLost(() => this.#sampleNative());
  }

  async #sampleNative() {
    this.isSamplingNative ||= isSuspected(this.outside);
    if (!this.isSamplingNative) return;
    const { atMs, profile } = await this.#target.readNativeProfile();
    if (profile) this.native.add(atMs / 1000, profile);
  }

  async readPeaks() {
    for (const { peak, threadId } of this.threads)
      await this.#unlessLost(() =>
        peak.addOwnLooks(() => this.#target.readPeak(threadId), this.threads.length === 1),
      ).catch((error) =>
        isCoded(error, 'NOT_ARMED') || isCoded(error, 'CAPTURE_FAILED')
          ? undefined
          : Promise.reject(error),
      );
  }

  end() {
    this.#target.end();
  }
}

module.exports = { ObservedProcess };
