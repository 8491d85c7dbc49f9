'use strict';
// Measures the Workers during a hunt's screen. A run may hand its work to one, and leak there.
const { isCoded } = require('../../errors.js');
const { now } = require('../../native/loop.js');
const { JUDGE } = require('../../verdict/policy.js');
const { measureThread } = require('./measure.js');

/** @typedef {import('../../threads/workers.js').WorkerThread} WorkerThread */

/** Each costs collections at every measurement, and a pool's Workers are alike. */
const MOST_OF_ONE_SCRIPT = 4;
/** A younger one may still be starting, and one that ends sooner takes its memory with it. */
const MIN_AGE_MS = 100;

class WorkerCurves {
  #workers;
  /** @type {Map<WorkerThread, { sinceMs: number, curve: import('../../verdict/curve.js').Point[], failure?: string }>} */
  #known = new Map();

  /** @param {import('../../threads/workers.js').Workers} workers */
  constructor(workers) {
    this.#workers = workers;
    this.#update();
    for (const known of this.#known.values()) known.sinceMs = -Infinity;
  }

  #update() {
    for (const worker of this.#known.keys()) if (!worker.isAlive) this.#known.delete(worker);
    for (const worker of this.#workers.alive) {
      const alike = [...this.#known.keys()].filter(({ script }) => script === worker.script);
      if (!this.#known.has(worker) && alike.length < MOST_OF_ONE_SCRIPT)
        this.#known.set(worker, { sinceMs: now(), curve: [] });
    }
  }

  /**
   * Adds a point to each curve, and returns what the Workers have of the process's memory.
   * @param {number} at
   */
  async measure(at) {
    this.#update();
    const total = { nativeBytes: 0, residentHeapBytes: 0 };
    for (const [worker, known] of this.#known) {
      if (known.failure || now() - known.sinceMs < MIN_AGE_MS) continue;
      try {
        const memory = await measureThread(worker);
        known.curve.push({ at, bytes: memory.bytes });
        // V8's notes on the heap's pages are native memory too. By the peak, so that a heap which
        // shrinks does not make the rest seem to grow.
        const peakBytes = Math.max(...known.curve.map(({ bytes }) => bytes));
        total.nativeBytes += memory.externalBytes + JUDGE.overheadShare * peakBytes;
        total.residentHeapBytes += memory.residentHeapBytes;
      } catch (error) {
        if (!isCoded(error, 'WORKER_UNREACHABLE')) throw error;
        known.failure = error.message;
      }
    }
    return total;
  }

  /** @param {WorkerThread} worker How many run its script, with itself. */
  countAlike = ({ script }) =>
    script ? this.#workers.alive.filter((other) => other.script === script).length : 1;

  /** Of those that are still there. */
  get curves() {
    this.#update();
    return [...this.#known].map(([worker, { curve, failure }]) => ({ worker, curve, failure }));
  }
}

module.exports = { WorkerCurves };
