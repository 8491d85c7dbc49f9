'use strict';
// One stretch of traced runs: as few as show who adds to the holders, within the hunt's budget.
const { now } = require('../../native/loop.js');
const { judgeTrace } = require('./callers.js');

/** @typedef {import('./call-sites.js').Case} Case */
/** @typedef {import('../../threads/tracing/trace.js').Traced & { callers?: import('./callers.js').Callers }} Reading */
/**
 * @typedef {object} Means
 * @property {import('../../threads/thread').Thread} thread
 * @property {import('../../observe/driven/pacer.js').Pacer} pacer
 * @property {import('../../source/sources.js').Sources} sources
 * @property {import('../../hunt/options.js').Settings} settings
 */

const ENOUGH_ADDITIONS = 12;
/** How long the first `ENOUGH_ADDITIONS` runs may take, and how long more may for a rare leak. */
const RUN_MS = { first: 3000, more: 500 };

/**
 * Whether too few additions have been seen. If the holder has gained enough entries without a
 * single hit, the trace is watching the wrong code, and more runs would not help.
 * @param {Reading} reading
 */
const wantsMoreRuns = ({ callers, gained, hitCount, isCutShort }) =>
  !isCutShort && (hitCount > 0 ? (callers?.count ?? 0) : gained) < ENOUGH_ADDITIONS;

class Round {
  #cases;
  #means;
  #runs = 0;
  /** Half of the runs that remain, so that later rounds have some too. */
  #mostRuns;
  /** @type {import('../../threads/tracing/trace.js').Traced[]} As they were after the first few runs. */
  #early = [];

  /**
   * @param {Case[]} cases
   * @param {Means} means
   */
  constructor(cases, means) {
    this.#cases = cases;
    this.#means = means;
    this.#mostRuns = Math.floor((means.settings.maxRuns - means.pacer.seen.at) / 2);
  }

  /** How long entries take to expire, as the user has said or as the hunt has found. */
  get #settleMs() {
    const { pacer, settings } = this.#means;
    return Math.max(settings.expiryMs, pacer.seen.waitedMs);
  }

  /**
   * The time that the hunt has left, or 0 if it has used up its runs or its allowance of memory.
   */
  get #msLeft() {
    const { pacer, settings } = this.#means;
    const { at, growthBytes, allowanceBytes } = pacer.seen;
    pacer.noteTime();
    const hasRoom = at < settings.maxRuns && growthBytes < allowanceBytes;
    return hasRoom ? settings.maxMs - pacer.seen.elapsedMs : 0;
  }

  /**
   * @param {number} span
   * @param {number} ms
   * @returns {Promise<boolean>} False if there was no room.
   */
  async #run(span, ms) {
    const allowedMs = Math.min(ms, this.#msLeft);
    if (span < 1 || allowedMs <= 0) return false;
    this.#runs += await this.#means.pacer.run({ span, ms: allowedMs });
    return true;
  }

  /**
   * @param {boolean} isSettled Whatever expires has done so since the last run.
   * @returns {Promise<Reading[]>}
   */
  async #read(isSettled) {
    const { thread, sources, pacer } = this.#means;
    if (this.#cases.some(({ points, resources }) => points || resources))
      await thread.call('collect');
    return (await thread.call('readTrace')).map((traced, at) => {
      const { subject, points, resources } = this.#cases[at];
      const { hitCount, isCutShort } = this.#early[at];
      const callers = judgeTrace(sources, subject, {
        ...traced,
        points,
        isOfResources: Boolean(resources),
        runs: this.#runs,
        runsOfHunt: pacer.seen.at,
        hasGoneOn: traced.hitCount > hitCount || isCutShort,
        isSettled,
      });
      return { ...traced, callers };
    });
  }

  /**
   * Additions that are about to expire look like those that stay. So if a result is unclear and
   * there is time, this waits for them to expire and reads again.
   * @param {Reading[]} readings
   */
  async #settled(readings) {
    const { pacer, settings } = this.#means;
    const isInDoubt = readings.some(({ callers }) => callers && !callers.isClear);
    if (!isInDoubt || settings.maxMs - pacer.seen.elapsedMs < this.#settleMs) return readings;
    await pacer.idle(this.#settleMs);
    return this.#read(true);
  }

  /** @param {Reading[]} readings */
  async #withMoreRuns(readings) {
    const endMs = now() + RUN_MS.more;
    const runMore = () =>
      this.#run(Math.min(8 * this.#runs, this.#mostRuns - this.#runs), endMs - now());
    let latest = readings;
    while (latest.some(wantsMoreRuns) && (await runMore())) latest = await this.#read(false);
    return latest;
  }

  /** @param {{ followsAsync: boolean }} how */
  async play({ followsAsync }) {
    const { thread } = this.#means;
    if (this.#cases.length === 0 || this.#msLeft <= 0) return [];
    const holders = this.#cases.map(({ subject, points, resources }) => ({
      holderId: subject.clues.holderId,
      points,
      resources,
    }));
    try {
      const ms = RUN_MS.first + 2 * RUN_MS.more + this.#settleMs;
      await thread.call('startTrace', { holders, followsAsync, ms });
      await this.#run(ENOUGH_ADDITIONS / 3, RUN_MS.first / 3);
      this.#early = await thread.call('readTrace');
      await this.#run(ENOUGH_ADDITIONS - this.#runs, (RUN_MS.first * 2) / 3);
      const first = await this.#withMoreRuns(await this.#read(false));
      let readings = await this.#settled(first);
      // What seemed enough may have expired, and left the rare leak unseen.
      if (readings !== first && readings.some(wantsMoreRuns)) {
        const hasRun = await this.#run(
          Math.min(100 * this.#runs, this.#mostRuns - this.#runs),
          RUN_MS.more,
        );
        if (hasRun) readings = await this.#settled(await this.#read(false));
      }
      return readings.map(({ callers }) => callers);
    } finally {
      await thread.call('stopTrace');
    }
  }
}

module.exports = { Round };
