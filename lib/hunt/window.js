'use strict';
// One window of a hunt: from one snapshot to the next, with rounds of runs between that give each
// new object its time of birth, and stacks for the last round only, because they are slow.
const { now } = require('../native/loop.js');
const { OWN_FOLDER } = require('../native/own-folder.js');
const { load } = require('../results/open.js');
const { ask } = require('../results/questions.js');
const { slopeOf } = require('../verdict/curve.js');
const { stackOfSize } = require('./sampled-stacks.js');

/** @typedef {import('../results/heap.js').Heap} Heap */
/** @typedef {import('./course/steps').WindowPlan} WindowPlan */

const ROUNDS = 3;
const STACK_ROUND = { runs: 300, ms: 600, share: 0.25 };
/** Some caches drop what has expired only when they are used. */
const RUNS_AFTER_WAIT = 2;
/** One sample is taken per quarter of the storage's size, on average, so its successor gets one. */
const SAMPLES_PER_STORE = 4;
const MIN_SAMPLING_INTERVAL = 1024;

class Windows {
  #thread;
  #pacer;
  #output;
  #signal;
  #hasWaited = false;
  /** @type {Heap | undefined} The last snapshot, until `close()`. */
  latest;
  /** When the last full round ended. */
  lastRoundMs = 0;

  /**
   * @param {import('./threads/thread').Thread} thread
   * @param {import('./pacer.js').Pacer} pacer
   * @param {{ output?: import('../native/binding').Output, signal?: AbortSignal }} options
   */
  constructor(thread, pacer, { output, signal }) {
    this.#thread = thread;
    this.#pacer = pacer;
    this.#output = output;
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

  /** @param {Awaited<ReturnType<import('./threads/thread').Thread['capture']>>} captured */
  async #load({ source, release }) {
    return /** @type {Heap} */ (await load(source, { signal: this.#signal }).finally(release));
  }

  /** Takes the snapshot that the next window starts from. */
  async begin() {
    this.close();
    await this.#quiesce(0);
    this.#hasWaited = false;
    this.latest = await this.#load(await this.#thread.capture());
  }

  /**
   * @param {WindowPlan} plan
   * @param {number} tracker
   */
  async #makeRounds(plan, tracker) {
    const [pacer, thread, { seen }] = [this.#pacer, this.#thread, this.#pacer];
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
      await thread.call('markTracker', tracker, `${seen.at} runs`);
    }
    await thread.call('addTrackerStacks', tracker);
    const ms = STACK_ROUND.ms * plan.stackEffort;
    spans.push(await pacer.run({ span: stackRuns, ms, bytes: roundBytes() }));
    await thread.call('markTracker', tracker, `${seen.at} runs, the last with stacks`);
    const waitedBefore = this.#hasWaited;
    this.#hasWaited = !(Math.abs(slopeOf(seen.curve.slice(-ROUNDS))) < plan.waitsFromRate);
    spans.push(await this.#quiesce(this.#hasWaited ? plan.waitMs : 0));
    return { spans, parts, skippedWaits: { before: !waitedBefore, after: !this.#hasWaited } };
  }

  /**
   * Storage grows too seldom to be caught by the round with stacks, but V8's sampler sees it, and
   * knows its exact size.
   * @param {WindowPlan} plan
   */
  async #record(plan) {
    const thread = this.#thread;
    const tracker = await thread.call('startTracker');
    let sampler;
    try {
      const interval = Math.round(plan.storeBytes / SAMPLES_PER_STORE);
      if (interval > 0)
        sampler = await thread.call('startSampler', Math.max(MIN_SAMPLING_INTERVAL, interval));
      const rounds = await this.#makeRounds(plan, tracker);
      const captured = await thread.capture(tracker, this.#output);
      const profile = sampler && JSON.parse(await thread.call('readSampler', sampler));
      return { ...rounds, captured, profile };
    } finally {
      await thread.call('stopTracker', tracker);
      if (sampler) await thread.call('stopSampler', sampler);
    }
  }

  /**
   * @param {WindowPlan} plan
   * @returns {Promise<import('../verdict/observations').Window>}
   */
  async next(plan) {
    const from = this.#pacer.seen.at;
    const { captured, profile, ...rounds } = await this.#record(plan);
    const before = /** @type {Heap} */ (this.latest);
    const { followedKeys, waited } = plan;
    try {
      this.latest = await this.#load(captured);
      /** @type {import('../verdict/observations').Row[]} */
      const rows = await ask([before, this.latest], 'leakEvidence', {
        start: this.#thread.startId(),
        ownFolder: OWN_FOLDER,
        followedKeys,
        signal: this.#signal,
      });
      for (const row of rows)
        if (profile && row.stack.length === 0)
          row.stack = stackOfSize(profile, row.largestStoreBytes);
      return { from, span: this.#pacer.seen.at - from, ...rounds, rows, followedKeys, waited };
    } finally {
      before.close();
    }
  }

  close() {
    this.latest?.close();
  }
}

module.exports = { Windows };
