'use strict';
// The watcher's censuses. They go through the same rules as those of `heapline diagnose`.
const { setTimeout } = require('node:timers');
const { makeKnownObjects } = require('../capture/known-objects.js');
const { heapRoomBytes } = require('../capture/memory.js');
const { engineFromEnvironment } = require('../capture/snapshot-options.js');
const { History } = require('../looks/history.js');
const { native } = require('../native/load.js');
const { load } = require('../results/open.js');
const { sum } = require('../verdict/curve.js');
const { WATCH } = require('../verdict/policy.js');
const { explain } = require('./off-loop.js');
const { thin } = require('./thin.js');

/** @typedef {import('../looks/history.js').Evidence} Evidence */
/** @typedef {{ leak: import('../types').Leak, evidence: import('../types').WatchEvidence, isWorse: boolean, notes: string[] }} Found */
/** @typedef {{ intervalMs: number, interval: number, redact: boolean, sourceMaps: string[] | false }} Settings */

const POLL_MS = 20;
const MAX_LOOKS = 12;

/** @param {Evidence} one */
const rateOf = ({ grownBytes, span }) => grownBytes / span;

class Censuses {
  #settings;
  #order = { forks: true, knownObjects: makeKnownObjects(), ...engineFromEnvironment('watch') };
  #history = new History();
  /** @type {Map<number, { rate: number, until: number }>} By track: those that were reported, or that have a limit. */
  #settled = new Map();

  /** @param {Settings} settings */
  constructor(settings) {
    this.#settings = settings;
  }

  get arePossible() {
    return native.canFork() && native.canTakeCensus(this.#order);
  }

  /** The growth that has a holder, in bytes per millisecond. */
  get heldRates() {
    const growing = this.#history.evidence.filter(({ status }) => status !== 'bounded');
    const buffers = sum(growing.map((one) => Math.max(0, one.externalGrownBytes) / one.span));
    return { heap: (sum(growing.map(rateOf)) - buffers) / 1000, buffers: buffers / 1000 };
  }

  /** The holders that grow, and of which there is something new to say. */
  get #unsettled() {
    const { evidence, latest } = this.#history;
    return evidence.filter((one) => {
      const known = this.#settled.get(one.holding.track);
      return (
        one.status !== 'bounded' &&
        (!known || latest.at > known.until || rateOf(one) >= WATCH.muchWorse * known.rate)
      );
    });
  }

  /** In how many readings another census would show more, if any would. */
  get followUp() {
    if (this.#history.looks.length === 1) return 0;
    const rates = this.#unsettled.map(rateOf);
    const seconds = this.#terms.floorBytes / 2 / Math.max(...rates);
    return rates.length > 0 ? (1000 * seconds) / this.#settings.intervalMs : undefined;
  }

  get #terms() {
    return {
      floorBytes: Math.max(WATCH.floorBytes, this.#history.floorBytes),
      minSpan: (WATCH.readings.inCensuses * this.#settings.intervalMs) / 1000,
    };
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
    } finally {
      heap.close();
    }
  }

  /** @param {Evidence} one */
  #isWorthTelling(one) {
    const { intervalMs, interval } = this.#settings;
    // A holder may have been growing before the first census, for as long as its size implies.
    const lastedMs = 1000 * Math.max(one.span, one.holding.bytes / rateOf(one));
    return (
      one.status === 'leak' &&
      one.grownBytes >= WATCH.minSamples * Math.min(interval, WATCH.floorBytes) &&
      lastedMs >= WATCH.readings.watched * intervalMs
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
    const { looks, evidence, latest } = this.#history;
    const seen = { looks, evidence, outside: [], heapRoomBytes: heapRoomBytes() };
    const { leaks, limited, notes } = await explain(seen, this.#terms, this.#settings.sourceMaps);
    return ripe.flatMap((one) => {
      const { holding, span, grownBytes, bornBytes, levels } = one;
      const isWorse = this.#settled.get(holding.track)?.until === Infinity;
      const spanLeft = limited.find(({ track }) => track === holding.track)?.spanLeft ?? Infinity;
      this.#settled.set(holding.track, { rate: rateOf(one), until: latest.at + spanLeft });
      // One that goes with another holder has no leak of its own.
      const leak = leaks.find(({ track }) => track === holding.track)?.leak;
      const samples = Math.round(bornBytes / this.#settings.interval);
      const steps = levels.slice(1).map((bytes, at) => bytes - levels[at]);
      const facts = { spanMs: 1000 * span, liveBytes: holding.bytes, grownBytes, samples, steps };
      return leak ? [{ leak, evidence: facts, isWorse, notes }] : [];
    });
  }
}

module.exports = { Censuses };
