'use strict';
// The judge of growth. It is the same for a holder, a part of memory and a count of descriptors, and
// for every command. It has two measurements of what some work has left behind: by how much the floor
// of the level has risen (levels.js), and how much of each cohort has survived (cohorts.js).
const { sum } = require('../groups.js');
const { Cohorts } = require('./cohorts.js');
const {
  divide,
  evenShares,
  fillingOf,
  keepsUp,
  lateShareOf,
  rateOf,
  totalOf,
} = require('./gains.js');
const { Stretch, findClimb } = require('./levels.js');
const { JUDGE } = require('./policy.js');

/** @typedef {import('./levels.js').Reading} Reading */
/** @typedef {import('./gains.js').Gain} Gain */
/**
 * @typedef {object} Noise The most that all memory was seen to fall, which is known at more times
 *   than a holder's level.
 * @property {number} bytes
 * @property {number} inWorkBytes Without what expired during a wait.
 */
/**
 * @typedef {Pick<import('./looks').Terms, 'minBytes' | 'minRate' | 'minSpan'> & { falls?: Noise, lifetimeMs?: number, intakeRate?: number }} Terms
 *   `lifetimeMs` is from the holder's code. No younger entry counts as a survivor.
 */
/**
 * @typedef {object} Trend
 * @property {'leak' | 'open' | 'bounded'} status
 * @property {number} rate
 * @property {number} storeRate The part of that which is storage, and may grow in steps.
 * @property {Reading[]} stretch What the status rests on. It ends at the latest level.
 * @property {{ at: number, bytes: number }[]} curve All its levels.
 * @property {number} span Of the stretch.
 * @property {number} grownBytes In that.
 * @property {number} survivorRate What every part of the work has left alive, or 0.
 * @property {number} survivorCount How many entries or samples have outlived the usual lifetime.
 * @property {number} lastedMs For how long the growth is known to have stayed.
 * @property {number} unseenRate A leak of up to this rate would look the same.
 * @property {boolean} turnsOver Entries were seen to die.
 * @property {number} bornBytes What its cohorts have left.
 * @property {boolean} [isSlowing]
 * @property {boolean} [isSlight] It is open only for a single rise that is small, or that came from another holder.
 * @property {number} [ceilingBytes] For a table that is filling: how far it will grow in all.
 */
/** @typedef {Pick<Trend, 'status'> & Partial<Omit<Trend, 'stretch'>> & { over: Stretch }} Ruling */

/** @param {Gain[]} gains */
const thirdsOf = (gains) =>
  divide(gains, evenShares(Math.min(JUDGE.parts.confirmed, gains.length)));

/** @param {Gain[]} gains */
const isSlowing = (gains) => lateShareOf(thirdsOf(gains)) < JUDGE.steadyShare;

/** @param {import('./looks').Level} level */
const liveBytesOf = ({ cohorts, grainBytes }) =>
  grainBytes * sum(cohorts.map(([, count]) => count));

/** One series, and the questions that are put to it in turn. */
class Case {
  /**
   * @param {import('./looks').Point[]} series
   * @param {Terms} terms
   */
  constructor(series, terms) {
    const [whole, cohorts] = [Stretch.of(series), Cohorts.of(series, terms.lifetimeMs)];
    this.terms = terms;
    this.whole = whole;
    this.cohorts = cohorts;
    this.survivorRate = cohorts?.survivorRate ?? 0;
    /** It is less sure, since younger cohorts that have more may mean that the oldest is still shrinking. */
    this.floorRate = this.survivorRate || (cohorts?.floorRate ?? 0);
    /** The levels since births have been recorded. */
    this.recorded = whole.from(
      cohorts ? whole.readings.findIndex(({ number }) => number >= cohorts.since) : 0,
    );
    const kept = { span: 1, bytes: Math.max(0, this.recorded.entryGain) };
    this.turnsOver = Boolean(
      cohorts && (cohorts.haveShrunk || !keepsUp(kept, cohorts.liveBytes / 2, cohorts.grainBytes)),
    );
  }

  /**
   * Whether a rise is only of entries that die young, as under a rising load.
   * @param {Stretch} stretch
   * @returns {boolean | undefined} Undefined if the cohorts cannot tell yet.
   */
  isOfTheYoung({ readings, gain, storeGain, span }) {
    const { cohorts } = this;
    if (!cohorts?.areMortal || gain - storeGain < storeGain / 2) return false;
    // Values that are made anew, and larger each time, are storage by another name.
    const earlier = readings
      .slice(0, (readings.length + 1) >> 1)
      .findLast(({ level }) => level.cohorts.length > 0);
    if (cohorts.grainBytes > JUDGE.maxSlowdown * (earlier?.level.grainBytes ?? Infinity))
      return false;
    if (cohorts.mostHiddenRate < (gain - storeGain) / span / JUDGE.maxSlowdown) return true;
    return cohorts.survivorCount > 0 ? false : undefined;
  }

  /** @returns {Ruling | undefined} A leak, if the floor climbs with entries that do not die young. */
  byClimb() {
    const keepsItsEntries = this.survivorRate > 0 && !this.turnsOver;
    const climb = findClimb(this.whole, { ...this.terms, keepsItsEntries });
    if (!climb || this.isOfTheYoung(climb) !== false) return undefined;
    return {
      status: 'leak',
      over: climb,
      isSlowing: isSlowing(climb.gains()),
      rate: climb.isStepped && !this.survivorRate ? climb.lowestRate : this.#rateOf(climb),
    };
  }

  /**
   * The last level can have entries in it that are yet to go. The survivors then say more.
   * @param {Stretch} climb
   */
  #rateOf(climb) {
    const { cohorts } = this;
    const rate = climb.gain / climb.span;
    const isSawtooth = climb.fallBytes > JUDGE.lostShare * climb.gain;
    const survivors =
      cohorts && (isSawtooth || cohorts.areMortal) && cohorts.survivorCount >= JUDGE.minSamples;
    const storeShare = Math.max(0, climb.storeGain) / climb.gain;
    const lower = survivors
      ? (this.survivorRate || rateOf(totalOf(cohorts.survivors()))) /
        Math.max(1 - storeShare, JUDGE.partShare)
      : isSawtooth && rateOf(totalOf(thirdsOf(climb.gains()).slice(0, -1)));
    return lower && lower < rate / JUDGE.maxSlowdown ? lower : rate;
  }

  /**
   * How much the level has gained beneath the young entries that come and go, and how much the
   * survivors would make it gain. Each half of the work counts where its level is lowest.
   */
  #beneathTheYoung() {
    const { readings, steps, last } = this.recorded;
    const [from, to] = [readings.slice(0, (steps + 1) >> 1), readings.slice((steps + 1) >> 1)].map(
      (half) => half.reduce((lowest, one) => (one.bytes < lowest.bytes ? one : lowest)),
    );
    const expected = this.floorRate * (to.at - from.at);
    /** @param {Reading} one What no birth accounts for: older entries, and the error of the samples. */
    const olderBytes = ({ bytes, level, cohortsSince }) =>
      bytes - level.storeBytes - (cohortsSince === last.cohortsSince ? liveBytesOf(level) : 0);
    const gain = to.bytes - from.bytes;
    // More young entries at the later level would pass for a gain, but older ones would then be gone.
    const sureGain =
      steps > 1 ? Math.min(gain, expected + olderBytes(to) - olderBytes(from)) : gain;
    return { expected, gain, sureGain };
  }

  /**
   * How much the level could be off. Two levels show no fall, so a holder that seems level may have
   * had more young entries at the first. It has not if the step before was just the same.
   * @param {Cohorts} cohorts
   */
  #noiseOfRecorded({ liveBytes }) {
    const { whole, recorded, floorRate, terms } = this;
    if (recorded.steps > 1) return recorded.fallBytes;
    const [before, start] = whole.readings.slice(-3, -1);
    if (start && Math.abs(start.bytes - before.bytes) < (floorRate * (start.at - before.at)) / 2) {
      const earlierRate = liveBytesOf(start.level) / (start.at - before.at);
      if (earlierRate < (JUDGE.maxSlowdown * liveBytes) / recorded.span) return 0;
    }
    const hasShrunk = (terms.intakeRate ?? 0) > JUDGE.maxSlowdown * floorRate;
    return hasShrunk ? Infinity : (terms.falls?.bytes ?? 0);
  }

  /** @returns {Ruling | undefined} Survivors are a leak, unless older entries have died in their place. */
  bySurvivors() {
    const { cohorts, recorded: over, survivorRate, floorRate, terms } = this;
    const survivorBytes = floorRate * over.span;
    if (!cohorts || over.span < (terms.minSpan ?? 0) || survivorBytes < over.minGain(terms))
      return undefined;
    const { expected, gain, sureGain } = this.#beneathTheYoung();
    const hasYoung = cohorts.areMortal || cohorts.liveBytes > JUDGE.maxSlowdown * survivorBytes;
    const keepsAll =
      over.entryGain >=
      Math.max(
        (1 - JUDGE.lostShare) * cohorts.liveBytes,
        JUDGE.deviations * (terms.falls?.inWorkBytes ?? 0),
      );
    if (survivorRate > 0 && (hasYoung ? sureGain >= expected / 2 : keepsAll && !over.knee))
      return {
        status: 'leak',
        over,
        isSlowing:
          isSlowing(cohorts.survivors()) ||
          (!hasYoung && lateShareOf(this.whole.gains()) < 1 / JUDGE.maxSlowdown),
        ...(hasYoung && { rate: survivorRate }),
      };
    const isLevel = Math.max(-gain, gain + this.#noiseOfRecorded(cohorts)) < expected / 2;
    return isLevel ? undefined : { status: 'open', over, rate: floorRate };
  }

  /** @returns {Ruling | undefined} A table that fills, if it gains less and less and loses nothing. */
  byFilling() {
    const { whole: over, cohorts } = this;
    const filling =
      over.steps < JUDGE.parts.confirmed && cohorts
        ? fillingOf(cohorts.survivors(), cohorts.grainBytes)
        : over.filling;
    if (!filling || this.turnsOver) return undefined;
    return {
      status: 'bounded',
      over,
      ceilingBytes: over.last.bytes + filling.bytesLeft,
      unseenRate: filling.lastRate,
    };
  }

  /** @returns {Ruling} Open if it has lately risen above its earlier peak by more than its noise. */
  byLatestRise() {
    const { whole, cohorts, turnsOver, terms } = this;
    const { latest } = whole;
    const earlier = whole.readings.slice(0, whole.steps - latest.steps + 1);
    const riseBytes = whole.last.bytes - Math.max(...earlier.map(({ bytes }) => bytes));
    const isStorage = latest.storeGain >= riseBytes / 2;
    const liveBytes = cohorts?.liveBytes ?? 0;
    const hasNothingOld = turnsOver || cohorts?.oldest.bytes === 0;
    // Few levels do not show a holder's own falls. If it keeps nothing for long, those of all memory may be its own.
    const mayHaveFallen = whole.steps < JUDGE.parts.alone && hasNothingOld && !isStorage;
    const noiseBytes = Math.max(
      whole.fallBytes,
      mayHaveFallen ? Math.min(terms.falls?.bytes ?? 0, Math.max(liveBytes, riseBytes)) : 0,
      turnsOver ? JUDGE.variationShare * liveBytes : 0,
    );
    const isYoung = this.isOfTheYoung(latest);
    const byLevel = (latest.gain + noiseBytes) / latest.span;
    if (isYoung || riseBytes < latest.minGain(terms) || riseBytes <= noiseBytes) {
      const storeRate = isYoung ? 0 : Math.max(0, latest.storeGain) / latest.span;
      const bySurvival =
        cohorts &&
        hasNothingOld &&
        whole.readings.some(({ level }) => level.cohorts.some(([, count]) => count > 0))
          ? cohorts.mostHiddenRate + storeRate
          : Infinity;
      const unseenRate = Math.min(byLevel, bySurvival);
      // If half of all that it takes in could be staying, it has not been judged yet.
      const isUnjudged =
        liveBytes >= JUDGE.notableBytes && 2 * unseenRate > (terms.intakeRate ?? Infinity);
      return { status: isUnjudged ? 'open' : 'bounded', over: whole, unseenRate };
    }
    const rises = whole.gains().filter(({ bytes }) => bytes >= riseBytes / JUDGE.slightFactor);
    const isRepeated =
      isYoung === false &&
      ((cohorts?.isRepeated ?? false) ||
        rises.length >= Math.max(2, Math.min(JUDGE.parts.confirmed, whole.steps)));
    // What moves from one holder to another, as a batch does that is being sent, adds nothing to the total.
    const [from, to] = [latest.first.totalBytes, latest.last.totalBytes];
    const isHandedOver = Number(to) - Number(from) < JUDGE.lostShare * riseBytes;
    const isSlight =
      (riseBytes < JUDGE.slightFactor * terms.minBytes || isHandedOver) &&
      !isRepeated &&
      !isStorage;
    return { status: 'open', over: latest, isSlight, unseenRate: byLevel };
  }
}

/**
 * @param {import('./looks').Point[]} series With at least two levels.
 * @param {Terms} terms
 * @returns {Trend}
 */
function trendOf(series, terms) {
  const one = new Case(series, terms);
  const { over, ...ruling } =
    one.byClimb() ?? one.byFilling() ?? one.bySurvivors() ?? one.byLatestRise();
  const { cohorts, survivorRate, turnsOver } = one;
  const { readings, first, last, span } = over;
  const rate = ruling.rate ?? rateOf({ span, bytes: over.gain });
  return {
    rate,
    storeRate: Math.min(rate, Math.max(0, rateOf({ span, bytes: over.storeGain }))),
    stretch: readings,
    curve: one.whole.readings,
    span,
    grownBytes: rate * span,
    survivorRate,
    survivorCount: cohorts?.survivorCount ?? 0,
    lastedMs:
      cohorts && cohorts.liveBytes >= over.gain / 2 && cohorts.survivorsAgeMs > 0
        ? cohorts.survivorsAgeMs
        : Math.max(last.ms - readings[over.steps - 1].ms, (last.ms - first.ms) / 2),
    unseenRate: 0,
    bornBytes: cohorts?.liveBytes ?? 0,
    turnsOver,
    ...ruling,
  };
}

module.exports = { trendOf };
