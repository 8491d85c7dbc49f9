'use strict';
// One window of a hunt: from one snapshot to the next, with rounds of runs between that give each
// new object its time of birth, and stacks for the last round only, because they are slow.
const { writeHeap } = require('../capture/snapshot.js');
const { isCoded } = require('../errors.js');
const { native } = require('../native/load.js');
const { now } = require('../native/loop.js');
const { OWN_FOLDER } = require('../native/own-folder.js');
const { load } = require('../results/open.js');
const { ask } = require('../results/questions.js');

/** @typedef {import('../types').Frame} Frame */
/** @typedef {import('../results/heap.js').Heap} Heap */

const ROUNDS = 3;
const STACK_ROUND = { runs: 300, ms: 600, share: 0.25 };
/** Some caches drop what has expired only when they are used. */
const RUNS_AFTER_WAIT = 2;
/** One sample is taken per quarter of the storage's size, on average, so its successor gets one. */
const SAMPLES_PER_STORE = 4;

/**
 * Storage grows too seldom to be caught by the round with stacks, but V8's sampler sees it, and
 * knows its exact size.
 * @param {number} storeBytes
 */
function watchStores(storeBytes) {
  if (storeBytes === 0) return undefined;
  try {
    return native.startSampler(
      Math.max(1024, Math.round(storeBytes / SAMPLES_PER_STORE)),
      64,
      false,
      false,
      true,
      OWN_FOLDER,
    );
  } catch (error) {
    if (isCoded(error, 'SAMPLER_BUSY') || isCoded(error, 'ALREADY_STARTED')) return undefined;
    throw error;
  }
}

/**
 * @param {import('../results/profile.js').ProfileData} profile
 * @param {number} objectBytes
 */
function sampledStack({ calls, samples }, objectBytes) {
  const at = samples.findLastIndex(
    (value, position) => position % 4 === 3 && value === objectBytes,
  );
  /** @type {Frame[]} */
  const stack = [];
  for (
    let call = calls.find(({ id }) => id === samples[at - 3]);
    call && call.parent >= 0;
    call = calls[call.parent]
  ) {
    if (call.frame.file.startsWith(OWN_FOLDER)) break;
    stack.push(call.frame);
  }
  return stack;
}

class Windows {
  #pacer;
  #start;
  #output;
  #signal;
  /** @type {Heap | undefined} */
  #before;
  /** @type {string | undefined} */
  file;
  /** When the last full round ended. */
  lastRoundMs = 0;

  /**
   * @param {import('./pacer.js').Pacer} pacer
   * @param {unknown} start The object for paths to begin at.
   * @param {import('../native/binding').Output | undefined} output
   * @param {AbortSignal | undefined} signal
   */
  constructor(pacer, start, output, signal) {
    this.#pacer = pacer;
    this.#start = start;
    this.#output = output;
    this.#signal = signal;
  }

  /**
   * Each snapshot is taken in the same state: what expires has done so.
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

  /** @param {Parameters<typeof load>[0]} source */
  async #load(source) {
    return /** @type {Heap} */ (await load(source, { signal: this.#signal }));
  }

  /**
   * Takes the snapshot that the next window starts from.
   * @param {number} waitMs
   */
  async begin(waitMs) {
    this.close();
    await this.#quiesce(waitMs);
    this.#before = await this.#load(native.captureInMemory());
  }

  /**
   * @param {import('./course/steps').WindowPlan} plan
   * @returns {Promise<import('../verdict/observations').Window>}
   */
  async next(plan) {
    const pacer = this.#pacer;
    const { seen } = pacer;
    const from = seen.at;
    const spans = [];
    const stackRuns = Math.min(STACK_ROUND.runs * plan.stackEffort, plan.span * STACK_ROUND.share);
    // The allowance is shared out, so that a large leak still gets all its rounds.
    const roundBytes = () =>
      seen.growthBytes + (seen.allowanceBytes - seen.growthBytes) / (ROUNDS + 2 - spans.length);
    const tracker = native.startTracker(false, true, 2 ** 31);
    let sampler, profile, captured;
    try {
      sampler = watchStores(plan.storeBytes);
      for (let round = 1; round <= ROUNDS; round++) {
        spans.push(
          await pacer.run({
            span: (plan.span - stackRuns - RUNS_AFTER_WAIT) / ROUNDS,
            ms: plan.ms / ROUNDS,
            bytes: roundBytes(),
          }),
        );
        await pacer.addToCurve();
        native.markTracker(tracker, `${seen.at} runs`);
      }
      native.addTrackerStacks(tracker);
      spans.push(
        await pacer.run({
          span: stackRuns,
          ms: STACK_ROUND.ms * plan.stackEffort,
          bytes: roundBytes(),
        }),
      );
      native.markTracker(tracker, `${seen.at} runs, the last with stacks`);
      spans.push(await this.#quiesce(plan.waitMs));
      if (this.#output) await writeHeap(this.#output, { forks: false, force: true, tracker });
      captured = this.#output?.file ?? native.captureInMemory(tracker);
      profile = sampler && JSON.parse(native.readSampler(sampler));
    } finally {
      native.stopTracker(tracker);
      if (sampler) native.stopSampler(sampler);
    }
    this.file = this.#output?.file;
    const before = /** @type {Heap} */ (this.#before);
    try {
      this.#before = await this.#load(captured);
      const start = this.#start === undefined ? 0 : native.objectId(this.#start);
      /** @type {import('../verdict/observations').Row[]} */
      const rows = await ask([before, this.#before], 'leakEvidence', {
        start,
        ownFolder: OWN_FOLDER,
        signal: this.#signal,
      });
      for (const row of rows) {
        if (profile && row.stack.length === 0)
          row.stack = sampledStack(profile, row.largestStoreBytes);
      }
      return { from, span: seen.at - from, spans, rows };
    } finally {
      before.close();
    }
  }

  /** The last snapshot, until `close()`. */
  get latest() {
    return this.#before;
  }

  close() {
    this.#before?.close();
  }
}

module.exports = { Windows };
