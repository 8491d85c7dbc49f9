'use strict';
// Makes the runs of a hunt in short batches, and keeps it within its runs, its time and its memory.
const { throwIfAborted } = require('../../errors.js');
const { delay, now } = require('../../native/loop.js');
const { DRIVEN } = require('../../verdict/policy.js');
const { measureThread } = require('./measure.js');
const { Record } = require('./record.js');

/** @typedef {(first: number, count: number) => Promise<number | void>} RunBatch It says how many runs it made, if that can be more. */
/** @typedef {{ at: number, elapsedMs: number, workMs: number, curve: { at: number, bytes: number }[] }} Start Where a hunt goes on from in a Worker. */
/** @typedef {{ usedBytes: number, heapRoomBytes: number }} Collected */

/** Between batches the loop turns, so that the program's timers and ticks get their share. */
const BATCH_MS = 10;
const MAX_BATCH = 200;
const PROGRESS_MS = 200;
/** Native code's growth shows only in a measurement, so a rise of RSS by this much calls for one. */
const RSS_STEP_BYTES = 128 * 2 ** 20;
/** Compilers, helper threads and malloc's spare room take this much in a program that does not leak. */
const RESIDENT_SLACK_BYTES = 48 * 2 ** 20;
const MAX_GROWTH_BYTES = 512 * 2 ** 20;

class Pacer {
  #thread;
  #runBatch;
  #settings;
  #startMs;
  #baseBytes;
  /**
   * How far resident memory that V8 does not count has risen: a Blob's contents, an addon's blocks or
   * a Worker's heap. Only runs and collections count, since snapshots take such memory too.
   */
  #otherBytes = 0;
  #reportedMs = -Infinity;
  #batch = 1;
  /** Totals of the batches during which there was no collection. */
  #allocated = { bytes: 0, runs: 0 };

  /**
   * @param {import('../../threads/thread').Thread} thread
   * @param {RunBatch} runBatch
   * @param {import('../../hunt/options.js').Settings} settings
   * @param {Collected & { heapBytes: number } & Partial<Start>} start
   */
  constructor(thread, runBatch, settings, start) {
    const { usedBytes, heapRoomBytes, at = 0, elapsedMs = 0, workMs = 0, curve = [] } = start;
    this.#thread = thread;
    this.#runBatch = runBatch;
    this.#settings = settings;
    this.#startMs = now() - elapsedMs;
    this.#baseBytes = usedBytes;
    this.seen = new Record({
      allowanceBytes: Math.min(
        MAX_GROWTH_BYTES,
        heapRoomBytes / 3,
        (process.constrainedMemory() || Infinity) / 8,
      ),
      heapRoomBytes,
      isHeapLarge: start.heapBytes >= DRIVEN.largeHeapBytes,
    });
    Object.assign(this.seen, { at, elapsedMs, workMs });
    for (const point of curve) this.seen.addLook(point.bytes, point.at);
  }

  /** Garbage included. */
  get allocatedBytesPerRun() {
    return this.#allocated.bytes / Math.max(1, this.#allocated.runs);
  }

  noteTime() {
    this.seen.elapsedMs = now() - this.#startMs;
  }

  /** @param {number} usedBytes */
  #growthAt = (usedBytes) =>
    usedBytes - this.#baseBytes + Math.max(0, this.#otherBytes - RESIDENT_SLACK_BYTES);

  /**
   * @template {Collected} Memory
   * @param {() => Promise<Memory>} collect
   */
  async #noteMemoryAfter(collect) {
    const before = await this.#thread.call('unsettled');
    const memory = await collect();
    this.#otherBytes += (await this.#thread.call('unsettled')).otherBytes - before.otherBytes;
    this.seen.growthBytes = this.#growthAt(memory.usedBytes);
    this.seen.heapRoomBytes = memory.heapRoomBytes;
    return memory;
  }

  /** @param {import('../../types').HuntProgress['phase']} phase */
  report(phase, always = true) {
    throwIfAborted(this.#settings.signal);
    if (!always && now() - this.#reportedMs < PROGRESS_MS) return;
    this.#reportedMs = now();
    this.#settings.onProgress?.({ phase, runs: this.seen.at, elapsedMs: now() - this.#startMs });
  }

  /**
   * Makes at least one run, unless maxRuns is used up. Returns how many it made.
   * @param {import('../../schedule/driven/steps').Goal} goal
   */
  async run(goal) {
    const { seen } = this;
    const { span = Infinity, ms = Infinity, bytes = seen.allowanceBytes } = goal;
    const { rawBytes = Infinity, watchesRss = false } = goal;
    const first = seen.at;
    const last = Math.min(first + Math.max(1, Math.round(span)), this.#settings.maxRuns);
    const endMs = now() + ms;
    const read = () => this.#thread.call('unsettled');
    const atFirst = await read();
    for (let before = atFirst; seen.at < last;) {
      const wanted = Math.min(this.#batch, last - seen.at);
      const startMs = now();
      const count = (await this.#runBatch(seen.at, wanted)) ?? wanted;
      const tookMs = now() - startMs;
      seen.at += count;
      seen.workMs += tookMs;
      await delay(1);
      this.report('running', false);
      const after = await read();
      const usedBytes = after.usedBytes - before.usedBytes;
      const otherBytes = after.otherBytes - before.otherBytes;
      this.#otherBytes += otherBytes;
      this.#resizeBatch(count, tookMs, Math.max(0, usedBytes) + Math.max(0, otherBytes));
      if (usedBytes > 0) {
        this.#allocated.bytes += usedBytes;
        this.#allocated.runs += count;
      }
      const hasRisen =
        after.usedBytes - atFirst.usedBytes > rawBytes ||
        (watchesRss && after.otherBytes - atFirst.otherBytes > RSS_STEP_BYTES);
      if (now() >= endMs || hasRisen || (await this.#hasGrownBy(bytes, after.usedBytes))) break;
      before = await read();
    }
    return seen.at - first;
  }

  /**
   * Only batches that are quick and small grow, so that none can overshoot a limit by much.
   * @param {number} count
   * @param {number} tookMs
   * @param {number} grownBytes
   */
  #resizeBatch(count, tookMs, grownBytes) {
    const { concurrency } = this.#settings;
    const fitsInTime = Math.max(
      concurrency * (concurrency > 1 ? 4 : 1),
      Math.min(MAX_BATCH, (count * BATCH_MS) / tookMs),
    );
    const fitsInMemory = (count * this.seen.allowanceBytes) / 16 / Math.max(1, grownBytes);
    this.#batch = Math.max(1, Math.floor(Math.min(2 * this.#batch, fitsInTime, fitsInMemory)));
  }

  /**
   * Whether memory has grown by this much. Garbage looks like growth, so a collection has to confirm it.
   * @param {number} bytes
   * @param {number} unsettledBytes
   */
  async #hasGrownBy(bytes, unsettledBytes) {
    const { growthBytes, allowanceBytes } = this.seen;
    if (this.#growthAt(unsettledBytes) < Math.max(bytes, growthBytes + allowanceBytes / 16))
      return false;
    await this.#noteMemoryAfter(() => this.#thread.call('collect'));
    return this.seen.growthBytes >= bytes;
  }

  /**
   * Waits without running, for entries to expire.
   * @param {number} ms
   */
  async idle(ms) {
    this.seen.noteWait(ms);
    for (const endMs = now() + ms; now() < endMs; await delay(Math.min(50, endMs - now())))
      this.report('settling', false);
  }

  measure() {
    return this.#noteMemoryAfter(() => measureThread(this.#thread, this.seen.isHeapLarge));
  }

  async addLook() {
    const memory = await this.measure();
    this.noteTime();
    this.seen.addLook(memory.bytes);
    return memory;
  }
}

module.exports = { Pacer };
