'use strict';
// One window of a hunt: from one snapshot to the next, with rounds of runs between that give each
// new object its time of birth, and stacks for the last round only, because they are slow.
const { now } = require('../native/loop.js');
const { OWN_FOLDER } = require('../native/own-folder.js');
const { withoutData } = require('../privacy/without-data.js');
const { load } = require('../results/open.js');
const { ask, wordsOf } = require('../results/questions.js');
const { slopeOf } = require('../verdict/curve.js');

/** @typedef {import('../results/heap.js').Heap} Heap */
/** @typedef {import('./course/steps').WindowPlan} WindowPlan */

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
  #hasWaited = false;
  /** @type {Heap | undefined} The last snapshot, until `close()`. */
  latest;
  /** @type {import('../privacy/words.js').Words | undefined} Of its code, unless data was asked for. */
  words;
  /** When the last full round ended. */
  lastRoundMs = 0;

  /**
   * @param {import('./threads/thread').Thread} thread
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
    this.lastRoundMs = now();
    await this.#pacer.idle(waitMs);
    const runs = await this.#pacer.run({ span: RUNS_AFTER_WAIT });
    await this.#pacer.addToCurve();
    this.#pacer.report('capturing');
    return runs;
  }

  /** @param {import('./threads/thread').Captured} captured */
  async #load({ source, release }) {
    return /** @type {Heap} */ (await load(source, { signal: this.#signal }).finally(release));
  }

  /**
   * Takes the snapshot that the next window starts from.
   * @param {number} waitMs
   */
  async begin(waitMs) {
    this.close();
    await this.#quiesce(waitMs);
    this.#hasWaited = waitMs > 0;
    this.latest = await this.#load(await this.#recorder.captureStart());
  }

  /**
   * @param {WindowPlan} plan
   * @param {import('./recorders.js').Recording} recording
   */
  async #makeRounds(plan, recording) {
    const [pacer, { seen }] = [this.#pacer, this.#pacer];
    const stackRuns = Math.min(STACK_ROUND.runs * plan.stackEffort, plan.span * STACK_ROUND.share);
    /** @type {number[]} */
    const spans = [];
    const parts = [];
    // The allowance is shared out, so that a large leak still gets all its rounds.
    const roundBytes = () =>
      seen.growthBytes + (seen.allowanceBytes - seen.growthBytes) / (ROUNDS + 2 - spans.length);
    const span = (plan.span - stackRuns - RUNS_AFTER_WAIT) / ROUNDS;
    for (let round = 1; round <= ROUNDS; round++) {
      spans.push(await pacer.run({ span, ms: plan.ms / ROUNDS, bytes: roundBytes() }));
      parts.push(await pacer.addToCurve());
      await recording.mark(`${seen.at} runs`);
    }
    await recording.addStacks();
    const ms = STACK_ROUND.ms * plan.stackEffort;
    spans.push(await pacer.run({ span: stackRuns, ms, bytes: roundBytes() }));
    await recording.mark(`${seen.at} runs, the last with stacks`);
    const waitedBefore = this.#hasWaited;
    this.#hasWaited = !(Math.abs(slopeOf(seen.curve.slice(-ROUNDS))) < plan.waitsFromRate);
    spans.push(await this.#quiesce(this.#hasWaited ? plan.waitMs : 0));
    return { spans, parts, skippedWaits: { before: !waitedBefore, after: !this.#hasWaited } };
  }

  /** @param {WindowPlan} plan */
  async #record(plan) {
    const recording = await this.#recorder.start(plan, this.#pacer.allocatedBytesPerRun);
    try {
      const rounds = await this.#makeRounds(plan, recording);
      return {
        ...rounds,
        captured: await recording.capture(),
        samplingInterval: recording.samplingInterval,
      };
    } finally {
      await recording.stop();
    }
  }

  /**
   * @param {WindowPlan} plan
   * @returns {Promise<import('../verdict/observations').Window>}
   */
  async next(plan) {
    const from = this.#pacer.seen.at;
    const { captured, ...rounds } = await this.#record(plan);
    const before = /** @type {Heap} */ (this.latest);
    const { followedKeys, waited } = plan;
    try {
      this.latest = await this.#load(captured);
      /** @type {import('../verdict/observations').Row[]} */
      const rows = await ask([before, this.latest], 'leakEvidence', {
        start: this.#thread.startId(),
        ownFolder: OWN_FOLDER,
        followedKeys,
        samplingInterval: rounds.samplingInterval,
        signal: this.#signal,
      });
      for (const row of rows) {
        if (captured.stackOf && row.stack.length === 0) row.stack = captured.stackOf(row);
        // A census without a sampler has no intervals.
        row.itemsByInterval = rounds.spans.map((_, at) => row.itemsByInterval[at] ?? 0);
      }
      if (!this.#strings) this.words = await wordsOf(this.latest, { signal: this.#signal });
      // A census has been without data from its start.
      const words = rounds.samplingInterval === 0 && this.words;
      const span = this.#pacer.seen.at - from;
      return {
        from,
        span,
        ...rounds,
        rows: words ? withoutData(rows, words) : rows,
        followedKeys,
        waited,
      };
    } finally {
      before.close();
    }
  }

  close() {
    this.latest?.close();
  }
}

module.exports = { Windows };
