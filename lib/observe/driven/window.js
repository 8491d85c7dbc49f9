'use strict';
// One window of a hunt: from one snapshot to the next, with rounds of runs between that give each
// new object its time of birth, and stacks for the last round only, because they are slow.
const { OWN_FOLDER } = require('../../native/own-folder.js');
const { withoutData } = require('../../privacy/without-data.js');
const { load } = require('../../results/open.js');
const { ask, wordsOf } = require('../../results/questions.js');
const { slopeOf, totalsOf } = require('../../verdict/curve.js');

/** @typedef {import('../../results/heap.js').Heap} Heap */
/** @typedef {import('../../schedule/driven/steps').WindowPlan} WindowPlan */

const ROUNDS = 3;
const STACK_ROUND = { runs: 300, ms: 600, share: 0.25 };
/** Some caches drop what has expired only when they are used. */
const RUNS_AFTER_WAIT = 2;

class Windows {
  #thread;
  #pacer;
  #recorder;
  #signal;
  #strings;
  /** @type {Heap | undefined} The last snapshot, until `close()`. */
  latest;
  /** @type {import('../../privacy/words.js').Words | undefined} Of its code, unless data was asked for. */
  words;

  /**
   * @param {import('../../threads/thread').Thread} thread
   * @param {import('./pacer.js').Pacer} pacer
   * @param {{ recorder: import('./recorders.js').Recorder, strings: boolean, signal?: AbortSignal }} options
   */
  constructor(thread, pacer, { recorder, strings, signal }) {
    this.#strings = strings;
    this.#thread = thread;
    this.#pacer = pacer;
    this.#recorder = recorder;
    this.#signal = signal;
  }

  /**
   * Lets what expires do so before a snapshot.
   * @param {number} waitMs
   */
  async #quiesce(waitMs) {
    await this.#pacer.idle(waitMs);
    await this.#pacer.run({ span: RUNS_AFTER_WAIT });
    await this.#pacer.addLook();
    this.#pacer.report('capturing');
  }

  /** @param {import('../../threads/thread').Captured} captured */
  async #load({ source, release }) {
    return /** @type {Heap} */ (await load(source, { signal: this.#signal }).finally(release));
  }

  /**
   * Takes the snapshot that the next window starts from.
   * @param {{ waitMs: number, heapBytes: number }} plan
   */
  async begin({ waitMs, heapBytes }) {
    this.close();
    await this.#quiesce(waitMs);
    this.latest = await this.#load(await this.#recorder.captureStart(heapBytes));
    this.#pacer.seen.beginAtLastLook();
  }

  /**
   * @param {WindowPlan} plan
   * @param {import('./recorders.js').Recording} recording
   */
  async #makeRounds(plan, recording) {
    const [pacer, { seen }] = [this.#pacer, this.#pacer];
    const stackRuns = Math.min(STACK_ROUND.runs * plan.stackEffort, plan.span * STACK_ROUND.share);
    // The allowance is shared out, so that a large leak still gets all its rounds.
    const bytesOf = (/** @type {number} */ round) =>
      seen.growthBytes + (seen.allowanceBytes - seen.growthBytes) / (ROUNDS + 2 - round);
    const span = (plan.span - stackRuns - RUNS_AFTER_WAIT) / ROUNDS;
    for (let round = 0; round < ROUNDS; round++) {
      await pacer.run({ span, ms: plan.ms / ROUNDS, bytes: bytesOf(round) });
      await pacer.addLook();
      await recording.mark(`${seen.at} runs`);
    }
    await recording.addStacks();
    await pacer.run({
      span: stackRuns,
      ms: STACK_ROUND.ms * plan.stackEffort,
      bytes: bytesOf(ROUNDS),
    });
    await recording.mark(`${seen.at} runs, the last with stacks`);
    const isFaint = Math.abs(slopeOf(totalsOf(seen.looks.slice(-ROUNDS)))) < plan.waitsFromRate;
    await this.#quiesce(isFaint ? 0 : plan.waitMs);
  }

  /** @param {WindowPlan} plan */
  async #record(plan) {
    const recording = await this.#recorder.start(plan, this.#pacer.allocatedBytesPerRun);
    try {
      await this.#makeRounds(plan, recording);
      return {
        captured: await recording.capture(),
        samplingInterval: recording.samplingInterval,
      };
    } finally {
      await recording.stop();
    }
  }

  /**
   * @param {WindowPlan} plan
   * @returns {Promise<{ rows: import('../../verdict/looks').Row[], rounds: number }>}
   */
  async next(plan) {
    const { captured, samplingInterval } = await this.#record(plan);
    const before = /** @type {Heap} */ (this.latest);
    try {
      this.latest = await this.#load(captured);
      /** @type {import('../../verdict/looks').Row[]} */
      const rows = await ask([before, this.latest], 'leakEvidence', {
        start: this.#thread.startId(),
        ownFolder: OWN_FOLDER,
        samplingInterval,
        signal: this.#signal,
      });
      for (const row of rows) {
        if (captured.stackOf && row.stack.length === 0) row.stack = captured.stackOf(row);
        // A census without a sampler has no intervals.
        row.itemsByInterval = Array.from(
          { length: ROUNDS + 2 },
          (_, at) => row.itemsByInterval[at] ?? 0,
        );
      }
      if (!this.#strings) this.words = await wordsOf(this.latest, { signal: this.#signal });
      // A census has been without data from its start.
      const words = samplingInterval === 0 && this.words;
      return { rows: words ? withoutData(rows, words) : rows, rounds: ROUNDS + 1 };
    } finally {
      before.close();
    }
  }

  close() {
    this.latest?.close();
  }
}

module.exports = { Windows };
