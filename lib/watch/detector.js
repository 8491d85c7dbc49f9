'use strict';
// The leaks that the watcher's readings show without a census: in the parts of memory, and, where no
// census can be taken, in the samples' stacks. A cause raises a second alarm only if it gets much worse.
const { WATCH } = require('../verdict/policy.js');
const { Ledger } = require('./ledger.js');
const { PartTrend } = require('./part-trends.js');
const { areCallerAndCallee, inlinedMakers, usualStack } = require('./hot-stacks.js');
const { findGrowth } = require('./survival.js');

/** @typedef {import('../types').Frame} Frame */
/** @typedef {import('./survival.js').Growth & { part: import('../types').MemoryPart, stack: Frame[], isWorse: boolean }} Alarm */
/** @typedef {import('./survival.js').Growth & { key: string, keys: string[], stack: Frame[] }} Suspect */

const { muchWorse: MUCH_WORSE, minSamples: MIN_SAMPLES } = WATCH;
const MAX_REMEMBERED = 200;
/** Judging all makers in one reading could stall it, so they take turns. */
const MAKERS_PER_READING = 12;

class Detector {
  ledger;
  #intervalMs;
  #trends;
  #readings = 0;
  /** @type {{ keys: Set<string>, key: string, stack: Frame[], bytesPerMs: number }[]} */
  #causes = [];
  /** @type {Map<string, number>} By part, the rate that was reported. */
  #partRates = new Map();
  #provenUntilMs = 0;

  /**
   * @param {number} intervalMs
   * @param {number} startMs
   * @param {import('../types').MemoryPart[]} parts
   */
  constructor(intervalMs, startMs, parts) {
    this.#intervalMs = intervalMs;
    this.ledger = new Ledger(startMs);
    this.#trends = parts.map((part) => new PartTrend(part));
  }

  /**
   * @param {import('./ledger.js').Maker} maker
   * @param {number} nowMs
   * @returns {Suspect[]}
   */
  #judge(maker, nowMs) {
    const isKnown = this.#causes.some((cause) => cause.keys.has(maker.key));
    // Telling one rate from another takes more samples than telling growth from none.
    const when = {
      nowMs,
      intervalMs: this.#intervalMs,
      minSamples: (isKnown ? 3 : 1) * MIN_SAMPLES,
    };
    const inlined =
      maker.samples.size < MIN_SAMPLES / 2
        ? []
        : inlinedMakers(maker, this.ledger.makers.values(), this.#intervalMs);
    const growth =
      findGrowth([maker], this.ledger, when) ??
      (inlined.length > 0 && findGrowth([maker, ...inlined], this.ledger, when));
    const named = inlined[0] ?? maker;
    return growth
      ? [
          {
            ...growth,
            key: named.key,
            keys: [maker, ...inlined].map(({ key }) => key),
            stack: usualStack(named),
          },
        ]
      : [];
  }

  /**
   * @param {number} nowMs
   * @returns {Alarm[]}
   */
  #findInStacks(nowMs) {
    const makers = [...this.ledger.makers.values()].filter(
      ({ samples }) =>
        samples.size >= MIN_SAMPLES / 2 || [...samples].some(({ bytes }) => bytes > 2 ** 22),
    );
    const first =
      (this.#readings++ % Math.ceil(makers.length / MAKERS_PER_READING || 1)) * MAKERS_PER_READING;
    const suspects = makers
      .slice(first, first + MAKERS_PER_READING)
      .flatMap((maker) => this.#judge(maker, nowMs));
    /** @type {Map<object, Alarm>} */
    const alarms = new Map();
    for (const { key, keys, stack, ...growth } of suspects.sort(
      (a, b) => b.bytesPerMs - a.bytesPerMs,
    )) {
      const known = this.#causes.find(
        (cause) =>
          keys.some((one) => cause.keys.has(one)) || areCallerAndCallee(cause, { key, stack }),
      );
      const cause = known ?? { keys: new Set(), key, stack, bytesPerMs: 0 };
      if (!known) this.#causes = [...this.#causes.slice(-MAX_REMEMBERED), cause];
      for (const one of keys) cause.keys.add(one);
      const alarm = alarms.get(cause);
      if (alarm) alarm.bytesPerMs = cause.bytesPerMs += growth.bytesPerMs;
      if (alarm || growth.bytesPerMs < MUCH_WORSE * cause.bytesPerMs) continue;
      cause.bytesPerMs = growth.bytesPerMs;
      alarms.set(cause, { ...growth, part: 'heap', stack: cause.stack, isWorse: Boolean(known) });
    }
    return [...alarms.values()];
  }

  /**
   * @param {PartTrend} trend
   * @param {number} heldRate Of its growth, what censuses have found a holder for.
   * @returns {Alarm[]}
   */
  #findInPart(trend, heldRate) {
    const { part } = trend;
    const growth = trend.findGrowth(this.#intervalMs);
    const reported =
      heldRate +
      (part === 'heap' ? this.#causes.reduce((total, cause) => total + cause.bytesPerMs, 0) : 0);
    if (!growth || growth.bytesPerMs < MUCH_WORSE * (reported + (this.#partRates.get(part) ?? 0)))
      return [];
    const isWorse = this.#partRates.has(part);
    this.#partRates.set(part, growth.bytesPerMs);
    return [{ ...growth, part, stack: [], isWorse }];
  }

  /**
   * @param {import('./ledger.js').Reading} reading
   * @param {import('../types').MemoryBreakdown} breakdown
   * @param {number} nowMs
   * @param {Partial<Record<import('../types').MemoryPart, number>>} [heldRates] If censuses are
   *   taken. Then the samples are theirs to judge.
   */
  read(reading, breakdown, nowMs, heldRates) {
    if (reading.hasRestarted || !reading.isSampling) this.ledger = new Ledger(nowMs);
    else this.ledger.add(reading, nowMs);
    for (const trend of this.#trends)
      trend.add(breakdown, nowMs, reading.provenUntilMs > this.#provenUntilMs);
    this.#provenUntilMs = reading.provenUntilMs;
    return [
      ...(heldRates ? [] : this.#findInStacks(nowMs)),
      ...this.#trends.flatMap((trend) => this.#findInPart(trend, heldRates?.[trend.part] ?? 0)),
    ];
  }
}

module.exports = { Detector };
