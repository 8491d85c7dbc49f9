'use strict';
// What a holder's level shows. The floor of the level is what has not gone away again, so a leak makes
// it climb through every part of the work, whatever else comes and goes.
const { floorsOf, greatestFall } = require('./curve.js');
const { divide, evenShares, fillingOf, kneeOf, sustainedRate, totalOf } = require('./gains.js');
const { DRIVEN, JUDGE } = require('./policy.js');

/** @typedef {import('./looks').Point & { level: import('./looks').Level, bytes: number, floor: number }} Reading */
/** @typedef {import('./trend.js').Terms} Terms */

const AXES = /** @type {const} */ (['at', 'work']);
/** Each part more than doubles the work, so a vector that doubles gains in each. */
const DOUBLING_SHARES = [0, 1, 2, 3].map(
  (n) => DRIVEN.stretch ** n - (n && DRIVEN.stretch ** (n - 1)),
);

/** Some readings in a row. */
class Stretch {
  /** @param {Reading[]} readings */
  constructor(readings) {
    this.readings = readings;
    this.first = readings[0];
    this.last = readings[readings.length - 1];
    this.steps = readings.length - 1;
    this.span = this.last.at - this.first.at;
    /** Of the floor. */
    this.gain = this.last.floor - this.first.floor;
    this.storeGain = this.last.level.storeBytes - this.first.level.storeBytes;
    /** Of the level without its storage. */
    this.entryGain = this.last.bytes - this.first.bytes - this.storeGain;
    this.fallBytes = greatestFall(readings);
  }

  /** @param {import('./looks').Point[]} series */
  static of(series) {
    const points = series.flatMap(({ level, ...point }) => (level ? { ...point, level } : []));
    const floors = floorsOf(points.map(({ level }) => level.bytes));
    return new Stretch(
      points.map((point, at) => ({ ...point, bytes: point.level.bytes, floor: floors[at] })),
    );
  }

  /** @param {number} start A position among its readings. */
  from(start) {
    return new Stretch(this.readings.slice(start));
  }

  /** @param {'at' | 'work'} axis */
  gains(axis = 'at') {
    return this.readings.slice(1).map((one, before) => ({
      span: one[axis] - this.readings[before][axis],
      bytes: one.floor - this.readings[before].floor,
    }));
  }

  /** Growth that pauses with the traffic has not slowed, so it has to on both axes. */
  get knee() {
    const knees = AXES.map((axis) => kneeOf(this.gains(axis)));
    return knees.includes(undefined) ? undefined : knees[0];
  }

  /** The same holds for a table that fills. */
  get filling() {
    return fillingOf(this.gains('work')) && fillingOf(this.gains('at'));
  }

  /** Since growth last slowed, or else the second half of the work. */
  get latest() {
    const middle = this.first.at + this.span / 2;
    const start = this.knee ?? this.readings.findLastIndex(({ at }) => at <= middle);
    return this.from(Math.min(start, this.steps - 1));
  }

  /** Whether one step has brought much of the gain, though there were many looks. */
  get isStepped() {
    return (
      this.steps > JUDGE.parts.alone &&
      this.gains().some(({ bytes }) => bytes > JUDGE.partShare * this.gain) &&
      this.gains().some(({ bytes }) => bytes < (JUDGE.variationShare * this.gain) / this.steps)
    );
  }

  /** A vector that doubles is full just before each step, so that is where its size tells its rate. */
  get lowestRate() {
    const { first } = this;
    const later = this.readings.filter(({ at }) => at - first.at > this.span / DRIVEN.stretch ** 2);
    return Math.min(...later.map(({ at, floor }) => (floor - first.floor) / (at - first.at)));
  }

  /** @param {Terms} terms */
  minGain({ minBytes, minRate = 0 }) {
    return Math.max(minBytes, minRate * this.span);
  }
}

/**
 * Whether the floor rises in every part of a stretch, by more than chance explains.
 * @param {Stretch} stretch
 * @param {Stretch} whole
 * @param {Terms & { keepsItsEntries: boolean }} terms
 */
function climbs(stretch, whole, terms) {
  const { alone, confirmed } = JUDGE.parts;
  const { gain, storeGain, last } = stretch;
  const isOver = (/** @type {number} */ noiseBytes) => gain >= JUDGE.deviations * noiseBytes;
  const isSmooth = isOver(stretch.fallBytes);
  // A few levels can miss a holder's falls. Storage does not vary as values do, so its own are enough.
  const isOverAllNoise =
    isSmooth &&
    isOver(JUDGE.variationShare * (last.bytes - last.level.storeBytes)) &&
    (isOver(terms.falls?.inWorkBytes ?? 0) || storeGain > gain / 2);
  const isConfirmed = terms.keepsItsEntries || isOverAllNoise;
  // If there were no more looks in most of the work, two parts have to do.
  const mostSteps =
    stretch.span >= (1 - JUDGE.partShare) * whole.span ? stretch.steps : whole.steps;
  const ways = [
    isSmooth && evenShares(alone),
    isConfirmed && evenShares(Math.max(2, Math.min(confirmed, mostSteps))),
    isConfirmed && gain >= JUDGE.slightFactor * terms.minBytes && DOUBLING_SHARES,
  ].flatMap((shares) => (shares && shares.length <= stretch.steps ? [shares] : []));
  /** @type {(shares: number[], axis: 'at' | 'work') => boolean} */
  const isSustained = (shares, axis) => {
    const parts = divide(stretch.gains(axis), shares);
    return sustainedRate(parts) * totalOf(parts).span >= stretch.minGain(terms);
  };
  return ways.some((shares) => AXES.some((axis) => isSustained(shares, axis))) && !stretch.knee;
}

/**
 * The longest stretch that climbs. A batch that fills again after it was flushed climbs too, but
 * stays under its earlier peak.
 * @param {Stretch} whole
 * @param {Terms & { keepsItsEntries: boolean }} terms
 */
function findClimb(whole, terms) {
  for (let start = 0; start < whole.steps; start++) {
    const stretch = whole.from(start);
    const isUnderPeak = stretch.first.bytes + terms.minBytes > whole.last.bytes;
    if (isUnderPeak || stretch.span < (terms.minSpan ?? 0)) break;
    if (climbs(stretch, whole, terms)) return stretch;
  }
  return undefined;
}

module.exports = { AXES, Stretch, findClimb };
