'use strict';
// Follows one holder's cohorts: what it took in between two looks, and how much of that still lives.
const { sum } = require('../groups.js');
const { divide, evenShares, rateOf, sustainedRate, totalOf } = require('./gains.js');
const { AXES } = require('./levels.js');
const { JUDGE } = require('./policy.js');

/** @typedef {import('./looks').Point} Point */
/** @typedef {import('./gains.js').Gain} Gain */

/** One entry in this many may die late without that setting the lifetime. */
const STRAY_ONE_IN = 50;

/**
 * @param {Point[]} points
 * @param {import('./looks').Level} level
 * @returns {number[]} Cohort n was born after point n.
 */
function countsAt(points, { cohorts }) {
  const counts = points.slice(1).map(() => 0);
  for (const [number, count] of cohorts) {
    const end = points.findIndex((point) => point.number >= number);
    if (end > 0) counts[end - 1] += count;
  }
  return counts;
}

/**
 * The age by which the entries that were seen to die had done so, unless hardly any were.
 * @param {Point[]} points
 * @param {number} living
 */
function lifetimeIn(points, living) {
  const since = points[points.length - 1].cohortsSince;
  const seen = points.flatMap(({ ms, level, cohortsSince }) =>
    level && cohortsSince === since ? { ms, counts: countsAt(points, level) } : [],
  );
  const losses = seen
    .slice(1)
    .flatMap(({ ms, counts }, before) =>
      seen[before].counts.map((had, cohort) => ({
        count: had - counts[cohort],
        ageMs: ms - points[cohort + 1].ms,
      })),
    )
    .filter(({ count }) => count > 0)
    .sort((a, b) => b.ageMs - a.ageMs);
  const lost = sum(losses.map(({ count }) => count));
  // A cache that has only just filled has lost few, but all of its oldest.
  const hasLostOldest =
    seen.some(({ counts }) => counts[0] >= JUDGE.minSamples) &&
    seen[seen.length - 1].counts[0] === 0;
  if (!hasLostOldest && lost < Math.max(JUDGE.minSamples / 2, JUDGE.lostShare * (lost + living)))
    return undefined;
  let strays = Math.floor(lost / STRAY_ONE_IN);
  return losses.find(({ count }) => (strays -= count) < 0)?.ageMs;
}

class Cohorts {
  #points;
  #counts;

  /**
   * @param {Point[]} points From the first birth that was recorded.
   * @param {import('./looks').Level} level The last one's.
   * @param {number} [claimedMs] How long the code says that entries live.
   */
  constructor(points, level, claimedMs) {
    const { ms } = points[points.length - 1];
    this.#points = points;
    this.#counts = countsAt(points, level);
    this.since = points[0].number;
    this.grainBytes = level.grainBytes;
    /** What all the cohorts have left. */
    this.liveBytes = sum(this.#counts) * level.grainBytes;
    const seenMs = lifetimeIn(points, sum(this.#counts));
    this.haveShrunk = seenMs !== undefined;
    this.areMortal = this.haveShrunk || claimedMs !== undefined;
    const lifetimeMs = Math.max(seenMs ?? 0, claimedMs ?? 0);
    /** How many cohorts are older than entries usually get. What is left of those are survivors. */
    this.settled = points.slice(1).filter((point) => ms - point.ms >= lifetimeMs).length;
    this.survivorCount = sum(this.#counts.slice(0, this.settled));
    /** Of the oldest cohort that has any. */
    this.survivorsAgeMs = ms - (points[1 + this.#counts.findIndex((count) => count > 0)]?.ms ?? ms);
  }

  /**
   * @param {Point[]} series
   * @param {number} [claimedMs]
   * @returns {Cohorts | undefined} Nothing if no births were recorded.
   */
  static of(series, claimedMs) {
    const { level, cohortsSince = Infinity } = series[series.length - 1];
    const points = series.filter(({ number }) => number >= cohortsSince);
    return level && !level.isRenewed && points.length > 1
      ? new Cohorts(points, level, claimedMs)
      : undefined;
  }

  /**
   * @param {'at' | 'work'} axis
   * @returns {Gain[]} One for each cohort that has settled.
   */
  survivors(axis = 'at') {
    return this.#counts.slice(0, this.settled).map((count, at) => ({
      span: this.#points[at + 1][axis] - this.#points[at][axis],
      bytes: count * this.grainBytes,
    }));
  }

  /** Whether survivors are from more than one time, and more than a stray or two. */
  get isRepeated() {
    return (
      this.survivorCount >= JUDGE.parts.confirmed &&
      this.survivors().filter(({ bytes }) => bytes > 0).length > 1
    );
  }

  /** The rate at which every part of the work has left survivors, or 0. */
  get survivorRate() {
    if (this.settled < JUDGE.parts.confirmed || this.survivorCount < JUDGE.minSamples) return 0;
    const [byTime, byWork] = AXES.map((axis) =>
      divide(this.survivors(axis), evenShares(JUDGE.parts.confirmed)),
    );
    const pace = totalOf(byWork).span / totalOf(byTime).span;
    return sustainedRate(byTime, this.grainBytes) || pace * sustainedRate(byWork, this.grainBytes);
  }

  /** What even the oldest third has left, as a rate. It is 0 unless that is more than a few strays. */
  get floorRate() {
    const thirds =
      this.settled < JUDGE.parts.confirmed
        ? []
        : divide(this.survivors(), evenShares(JUDGE.parts.confirmed));
    const isFloor =
      thirds[0]?.bytes >= JUDGE.minSamples * this.grainBytes &&
      thirds.every(({ bytes }) => bytes > 0);
    return isFloor ? rateOf(thirds[0]) : 0;
  }

  /** The cohorts that have had the best chance to die: the settled ones, or else the oldest third. */
  get oldest() {
    const survivors = this.survivors();
    return this.areMortal || this.settled < 2 ? totalOf(survivors) : divide(survivors, [1, 2])[0];
  }

  /** The fastest leak that could have left as little of the oldest cohorts, 19 times in 20. */
  get mostHiddenRate() {
    const { span, bytes } = this.oldest;
    const byChance =
      JUDGE.deviations * Math.sqrt(bytes * this.grainBytes) + Math.log(20) * this.grainBytes;
    // Optimized code allocates several objects as one, which can understate their samples.
    return span > 0 ? (JUDGE.maxSlowdown * (bytes + byChance)) / span : Infinity;
  }
}

module.exports = { Cohorts };
