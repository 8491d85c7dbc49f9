'use strict';
// The watcher's censuses. A leak is told once, and again if it gets much worse.
const { setTimeout } = require('node:timers');
const { makeKnownObjects } = require('../capture/known-objects.js');
const { heapRoomBytes } = require('../capture/memory.js');
const { engineFromEnvironment } = require('../capture/snapshot-options.js');
const { History } = require('../observe/history.js');
const { native } = require('../native/load.js');
const { load } = require('../results/open.js');
const { sum } = require('../groups.js');
const { watchedTerms } = require('../schedule/watched.js');
const { hasLevels, judgeOf } = require('../verdict/holders.js');
const { JUDGE, WATCHED } = require('../verdict/policy.js');
const { evidenceOf } = require('./evidence.js');
const { explain } = require('./off-loop.js');
const { thin } = require('../observe/thin.js');

/** @typedef {import('../observe/history.js').SeenHolder & { trend: import('../verdict/trend.js').Trend }} Growing */
/** @typedef {{ leak: import('../types').Leak, evidence: import('../types').WatchEvidence, isWorse: boolean, notes: string[] }} Found */
/** @typedef {{ intervalMs: number, interval: number, redact: boolean, sourceMaps: string[] | false }} Settings */

const POLL_MS = 20;
const MAX_LOOKS = 12;

class Censuses {
  #settings;
  #order = { forks: true, knownObjects: makeKnownObjects(), ...engineFromEnvironment('watch') };
  #history = new History();
  /** @type {Map<number, { rate: number, until: number }>} By holder: those that were reported, or that have a bound. */
  #settled = new Map();
  /** @type {Growing[]} As of the last census. */
  #growing = [];

  /** @param {Settings} settings */
  constructor(settings) {
    this.#settings = settings;
  }

  get arePossible() {
    return native.canFork() && native.canWalk(this.#order);
  }

  /** For the latest census. */
  get forkedAtMs() {
    return 1000 * (this.#history.latest?.at ?? 0);
  }

  /** The growth that has a holder, in bytes per millisecond. */
  get heldRates() {
    const buffers = sum(
      this.#growing.map(({ row, span }) => Math.max(0, row.externalBytesDelta) / span),
    );
    return {
      heap: (sum(this.#growing.map(({ trend }) => trend.rate)) - buffers) / 1000,
      buffers: buffers / 1000,
    };
  }

  /** The holders that grow, and of which there is something new to say. */
  get #unsettled() {
    return this.#growing.filter(({ id, trend }) => {
      const known = this.#settled.get(id);
      return (
        !known ||
        this.#history.latest.at > known.until ||
        trend.rate >= WATCHED.muchWorse * known.rate
      );
    });
  }

  /** In how many readings another census would show more, if any would. */
  get followUp() {
    if (this.#history.looks.length === 1) return 0;
    const rates = this.#unsettled.map(({ trend }) => trend.rate);
    const seconds = this.#terms.minBytes / 2 / Math.max(...rates);
    return rates.length > 0 ? (1000 * seconds) / this.#settings.intervalMs : undefined;
  }

  get #terms() {
    const { looks, minBytes } = this.#history;
    return watchedTerms(looks, { minBytes, intervalMs: this.#settings.intervalMs });
  }

  /** @param {number} allocatedBytes By this thread, so far. */
  async #look(allocatedBytes) {
    const pending = native.startCensus({ ...this.#order, strings: !this.#settings.redact });
    let census;
    while (!(census = native.pollCensus(pending)))
      await new Promise((resolve) => setTimeout(resolve, POLL_MS).unref());
    const { source, atMs, samplingInterval } = census;
    const heap = /** @type {import('../types').Heap} */ (await load(source, {}));
    try {
      await this.#history.add(heap, { at: atMs / 1000, work: allocatedBytes, samplingInterval });
      thin(this.#history.looks, MAX_LOOKS, ({ at }) => at);
      await this.#history.explain(heap, this.#terms);
      const { looks, holders } = this.#history;
      const growing = hasLevels(looks) ? holders.filter(({ isGrowing }) => isGrowing) : [];
      this.#growing = growing.map((one) => ({ ...one, trend: judgeOf(looks, this.#terms)(one) }));
    } finally {
      heap.close();
    }
  }

  /** @param {Growing} growing */
  #isWorthTelling({ trend: { status, span, rate, grownBytes, stretch } }) {
    const { intervalMs, interval } = this.#settings;
    // A holder may have been growing before the first census, for as long as its size implies.
    const lastedMs = 1000 * Math.max(span, stretch[stretch.length - 1].bytes / rate);
    return (
      status === 'leak' &&
      !this.#terms.isTooEarlyFor?.leak &&
      grownBytes >= 2 * JUDGE.minSamples * Math.min(interval, WATCHED.minBytes) &&
      lastedMs >= WATCHED.readings.watched * intervalMs
    );
  }

  /**
   * Takes one. Throws if there is no room for it, or if it fails.
   * @param {number} allocatedBytes By this thread, so far.
   * @returns {Promise<Found[]>}
   */
  async take(allocatedBytes) {
    await this.#look(allocatedBytes);
    const ripe = this.#unsettled.filter((one) => this.#isWorthTelling(one));
    if (ripe.length === 0) return [];
    const { looks, holders, latest } = this.#history;
    const seen = { looks, holders, parts: [], heapRoomBytes: heapRoomBytes() };
    const { leaks, bounded, notes } = await explain(seen, this.#terms, this.#settings.sourceMaps);
    return ripe.flatMap(({ id, trend }) => {
      const isWorse = this.#settled.get(id)?.until === Infinity;
      const spanLeft = bounded.find((one) => one.id === id)?.spanLeft ?? Infinity;
      this.#settled.set(id, { rate: trend.rate, until: latest.at + spanLeft });
      // One that goes with another holder has no leak of its own.
      const leak = leaks.find((one) => one.id === id)?.leak;
      return leak ? [{ leak, evidence: evidenceOf(trend, 1000), isWorse, notes }] : [];
    });
  }
}

module.exports = { Censuses };
