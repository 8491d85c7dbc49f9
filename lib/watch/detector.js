'use strict';
// The leaks that the watcher's readings show without a census: in the parts of memory, and, where no
// census can be taken, in the samples' stacks. A cause raises a second alarm only if it gets much worse.
const { SampledSeries } = require('../observe/samples/series.js');
const { JUDGE, PARTS, WATCHED } = require('../verdict/policy.js');
const { trendOf } = require('../verdict/trend.js');
const { evidenceOf } = require('./evidence.js');
const { Ledger } = require('../observe/samples/ledger.js');
const { PartTrend } = require('./part-trends.js');
const {
  areCallerAndCallee,
  inlinedMakers,
  usualStack,
} = require('../observe/samples/hot-stacks.js');

/** @typedef {import('../types').Frame} Frame */
/** @typedef {{ bytesPerMs: number, evidence: import('../types').WatchEvidence }} Growth */
/** @typedef {Growth & { part: import('../types').MemoryPart, stack: Frame[], isWorse: boolean }} Alarm */
/** @typedef {Growth & { key: string, keys: string[], stack: Frame[] }} Suspect */

const MUCH_WORSE = WATCHED.muchWorse;
/** A watcher tries many stretches, so it needs more samples than it takes to judge one. */
const MIN_SAMPLES = 2 * JUDGE.minSamples;
const MAX_REMEMBERED = 200;
/** Judging all makers in one reading could stall it, so they take turns. */
const MAKERS_PER_READING = 12;

/** @type {(trend: import('../verdict/trend.js').Trend) => Growth} */
const growthOf = (trend) => ({ bytesPerMs: trend.rate, evidence: evidenceOf(trend, 1) });

/**
 * Has the stretch since each earlier collection judged, shortest first.
 * @param {import('../observe/samples/ledger.js').Maker[]} makers Taken together.
 * @param {Ledger} ledger
 * @param {{ nowMs: number, intervalMs: number, minSamples: number }} when
 * @returns {Growth | undefined}
 */
function findGrowth(makers, { checkpoints, provenUntilMs }, { nowMs, intervalMs, minSamples }) {
  const series = new SampledSeries(makers, checkpoints);
  const minSpan = WATCHED.readings.watched * intervalMs;
  for (const start of checkpoints.toReversed()) {
    const born = series.countBorn(start.ms, provenUntilMs);
    // A cache of random keys fills ever more slowly, which a short stretch would not show.
    const hasSlowed =
      series.countBorn(2 * start.ms - provenUntilMs, start.ms) > JUDGE.maxSlowdown * born;
    if (provenUntilMs - start.ms < minSpan / 2 || born < minSamples || hasSlowed) continue;
    // The newest reading's samples are not in the ledger yet.
    const trend = trendOf(series.cohortsSince(start, nowMs - intervalMs), { minBytes: 1, minSpan });
    if (trend.status === 'leak') return growthOf(trend);
  }
  if (!series.isStorage || checkpoints.length <= JUDGE.parts.confirmed) return undefined;
  const trend = trendOf(series.levels(), { minBytes: PARTS.residentBytes / 4, minSpan });
  return trend.status === 'leak' ? growthOf(trend) : undefined;
}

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
   * @param {import('../observe/samples/ledger.js').Maker} maker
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
    const leak = trend.findLeak(WATCHED.readings.watched * this.#intervalMs);
    const growth = leak && growthOf(leak);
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
   * @param {import('../observe/samples/ledger.js').Reading} reading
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
