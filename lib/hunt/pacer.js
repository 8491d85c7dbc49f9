'use strict';
// Makes the runs of a hunt in short batches, and keeps it within its runs, its time and its memory.
const v8 = require('node:v8');
const { forceGC, heapRoomBytes, settle, usedBytes } = require('../capture/memory.js');
const { throwIfAborted } = require('../errors.js');
const { delay, now } = require('../native/loop.js');

/** @typedef {(first: number, count: number) => Promise<void>} RunBatch */

/** Between batches the loop turns, so that the program's timers and ticks get their share. */
const BATCH_MS = 10;
const MAX_BATCH = 200;
const PROGRESS_MS = 200;
/** Native code's growth shows only in a measurement, so a rise of RSS by this much calls for one. */
const RSS_STEP_BYTES = 128 * 2 ** 20;
const MAX_GROWTH_BYTES = 512 * 2 ** 20;

function unsettledBytes() {
  const statistics = v8.getHeapStatistics();
  return statistics.used_heap_size + statistics.external_memory;
}

class Pacer {
  #runBatch;
  #settings;
  #startMs = now();
  #reportedMs = -Infinity;
  #batch = 1;
  #baseBytes = usedBytes(forceGC());
  /** @type {import('../verdict/observations').Observations} */
  seen = {
    version: 1,
    at: 0,
    elapsedMs: 0,
    workMs: 0,
    growthBytes: 0,
    allowanceBytes: Math.min(
      MAX_GROWTH_BYTES,
      heapRoomBytes() / 3,
      (process.constrainedMemory() || Infinity) / 8,
    ),
    heapRoomBytes: heapRoomBytes(),
    curve: [],
    parts: [],
    trials: [],
    windows: [],
  };

  /**
   * @param {RunBatch} runBatch
   * @param {import('./options.js').Settings} settings
   */
  constructor(runBatch, settings) {
    this.#runBatch = runBatch;
    this.#settings = settings;
  }

  noteTime() {
    this.seen.elapsedMs = now() - this.#startMs;
  }

  /** @param {import('../types').Memory} memory After a collection. */
  #noteMemory(memory) {
    this.seen.growthBytes = usedBytes(memory) - this.#baseBytes;
    this.seen.heapRoomBytes = heapRoomBytes();
  }

  /** @param {import('../types').HuntProgress['phase']} phase */
  report(phase, always = true) {
    throwIfAborted(this.#settings.signal);
    if (!always && now() - this.#reportedMs < PROGRESS_MS) return;
    this.#reportedMs = now();
    this.#settings.onProgress?.({ phase, runs: this.seen.at, elapsedMs: now() - this.#startMs });
  }

  /**
   * Makes at least one run, unless maxRuns is used up. Returns how many it made.
   * @param {import('./course/steps').Goal} goal
   */
  async run({
    span = Infinity,
    ms = Infinity,
    bytes = this.seen.allowanceBytes,
    watchesRss = false,
  }) {
    const { concurrency, maxRuns } = this.#settings;
    const first = this.seen.at;
    const last = Math.min(first + Math.max(1, Math.round(span)), maxRuns);
    const endMs = now() + ms;
    const rss = () => (watchesRss ? process.memoryUsage.rss() : 0);
    const firstRss = rss();
    while (this.seen.at < last) {
      const count = Math.min(this.#batch, last - this.seen.at);
      const [startBytes, startRss, startMs] = [unsettledBytes(), rss(), now()];
      await this.#runBatch(this.seen.at, count);
      const tookMs = now() - startMs;
      this.seen.at += count;
      this.seen.workMs += tookMs;
      // Only batches that are quick and small grow, so that none can overshoot a limit by much.
      const fitsInTime = Math.max(
        concurrency * (concurrency > 1 ? 4 : 1),
        Math.min(MAX_BATCH, (count * BATCH_MS) / tookMs),
      );
      const fitsInMemory =
        (count * this.seen.allowanceBytes) /
        16 /
        Math.max(1, unsettledBytes() - startBytes, rss() - startRss);
      this.#batch = Math.max(1, Math.floor(Math.min(2 * this.#batch, fitsInTime, fitsInMemory)));
      await delay(1);
      this.report('running', false);
      if (now() >= endMs || this.#hasGrownBy(bytes) || rss() - firstRss > RSS_STEP_BYTES) break;
    }
    return this.seen.at - first;
  }

  /**
   * Garbage looks like growth, so it takes a collection to say yes.
   * @param {number} bytes
   */
  #hasGrownBy(bytes) {
    const suspiciousBytes = Math.max(
      this.#baseBytes + bytes,
      this.#baseBytes + this.seen.growthBytes + this.seen.allowanceBytes / 16,
    );
    if (unsettledBytes() < suspiciousBytes) return false;
    this.#noteMemory(forceGC());
    return this.seen.growthBytes >= bytes;
  }

  /**
   * Waits without running, for entries to expire.
   * @param {number} ms
   */
  async idle(ms) {
    for (const endMs = now() + ms; now() < endMs; await delay(Math.min(50, endMs - now())))
      this.report('settling', false);
  }

  /** Memory in use after a collection. Compiled code comes and goes for thousands of runs, and is left out. */
  async measure() {
    const memory = await settle();
    this.#noteMemory(memory);
    const code = v8.getHeapCodeStatistics();
    return usedBytes(memory) - code.code_and_metadata_size - code.bytecode_and_metadata_size;
  }

  async addToCurve() {
    const bytes = await this.measure();
    this.seen.curve.push({ at: this.seen.at, bytes });
  }
}

module.exports = { Pacer };
