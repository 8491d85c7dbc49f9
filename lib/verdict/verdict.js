'use strict';
// From looks to a verdict, for every command. Nothing in this folder has a clock, the addon or a
// sentence, and nothing in it knows who took the looks.
const { sum } = require('../groups.js');
const { joinCauses } = require('./causes.js');
const { slopeOf, totalRate, totalsOf } = require('./curve.js');
const { earlyGrowth, listExcused } = require('./excused.js');
const { findingsOf } = require('./findings.js');
const { comparable, hasLevels, plainLevel } = require('./holders.js');
const { isResource, judgeParts } = require('./parts.js');
const { JUDGE, PARTS } = require('./policy.js');
const { trendOf } = require('./trend.js');

/** @typedef {import('./looks').Holder} Holder */
/** @typedef {import('./looks').Terms} Terms */
/** @typedef {import('./parts.js').PartGrowth} PartGrowth */
/**
 * @template {Holder} [Some=Holder]
 * @typedef {import('./causes.js').Cause<Some>} Cause
 */
/**
 * @typedef {Extract<import('../types').Because, { code: 'growing' | 'unheld' | 'resource' | 'still' }>
 *   | { code: 'unsettled', row?: Holder['row'], lifetimeMs?: number }} Grounds
 */
/**
 * @template {Holder} [Some=Holder]
 * @typedef {object} Decision
 * @property {import('../types').LeakReport['verdict']} verdict
 * @property {Grounds} grounds
 * @property {Cause<Some>[]} causes All of them, largest first.
 * @property {Cause<Some>[]} leaks
 * @property {Cause<Some>[]} open Those that keep the verdict from being clean.
 * @property {import('./trend.js').Trend} [unheld] Of the heap without the holders.
 * @property {PartGrowth[]} partLeaks Outside the holders. The leaks may own them.
 * @property {PartGrowth[]} partDoubts
 * @property {PartGrowth[]} growth All the parts that climb, whether or not they count.
 * @property {number} reportedNativeRate The part of native growth that is in the leaks' rates already.
 * @property {import('./excused.js').Excused[]} excused
 * @property {number} rate Without a leak: what is tolerated, or memory's slope.
 * @property {number} detectableRate
 */

/**
 * The trend of what no holder accounts for. Before any look at the holders, that is all memory.
 * @param {import('./looks').Evidence} evidence
 * @param {Terms} terms
 */
function unheldTrendOf({ looks }, terms) {
  const isDivided = hasLevels(looks);
  const series = (isDivided ? comparable(looks).filter(({ levels }) => levels) : looks).map(
    ({ number, at, work, ms, totalBytes, levels }) => {
      const heldBytes = isDivided
        ? sum([...(levels?.values() ?? [])].map(({ bytes }) => bytes))
        : 0;
      return { number, at, work, ms, level: plainLevel(totalBytes - heldBytes) };
    },
  );
  if (series.length < 2 || series[0].at === series[series.length - 1].at) return undefined;
  const first = series[0].level.bytes;
  for (const { level } of series) level.bytes -= first;
  const minSpan = terms.minSpan ?? (series[series.length - 1].at - series[0].at) / 2;
  return trendOf(series, { ...(isDivided ? terms.unheld : terms), minSpan });
}

/**
 * Whether more work could yet turn a leak into a cache.
 * @param {Cause} cause
 */
const mayBeCache = ({ bound, claims, trend }) =>
  !(bound?.state === 'broken' || (bound && 'limit' in bound)) &&
  (Boolean(bound) ||
    claims.at(-1)?.doubt !== 'none' ||
    Boolean(trend.isSlowing && claims.at(-1)?.mayBeMemo));

/**
 * @param {PartGrowth} doubt
 * @returns {Grounds}
 */
const groundsOfDoubt = ({ name, rate }) =>
  isResource({ name })
    ? { code: 'resource', resource: /** @type {import('./looks').Resource} */ (name) }
    : { code: 'unheld', rate, part: name === 'mapped' ? 'native' : /** @type {'native'} */ (name) };

/**
 * @param {Cause | undefined} cause
 * @returns {Grounds}
 */
const groundsOfOpen = (cause) => ({
  code: 'unsettled',
  row: cause?.row,
  ...(cause?.bound?.state === 'unsure' &&
    'ms' in cause.bound && { lifetimeMs: Math.round(cause.bound.ms) }),
});

/** Everything that was judged, and what it adds up to. */
class Tally {
  /**
   * @param {Cause[]} causes
   * @param {import('./looks').Evidence} evidence
   * @param {Terms} terms
   */
  constructor(causes, evidence, terms) {
    const { looks } = evidence;
    this.evidence = evidence;
    this.terms = terms;
    this.counted = causes.filter(({ excuse }) => !excuse);
    this.confirmed = this.counted.filter(({ status }) => status === 'leak');
    this.open = this.counted.filter(({ status, trend }) => status === 'open' && !trend.isSlight);
    this.parts = judgeParts(evidence.parts, causes);
    this.unheld = unheldTrendOf(evidence, terms);
    this.hasLevels = hasLevels(looks);
    const memoryRate = totalRate(this.parts.leaks.filter((part) => !isResource(part)));
    this.leakRate = totalRate(this.confirmed) + Math.max(0, memoryRate - this.parts.reportedRate);
    this.growingRate = this.leakRate + totalRate(this.open);
    this.promisedRate = totalRate(causes.filter(({ status }) => status === 'promised'));
    /** The looks that a clean verdict speaks for. */
    this.judged = this.hasLevels
      ? comparable(looks)
      : looks.filter(({ at }) => at >= looks[looks.length - 1].at / 3);
    this.span =
      this.judged.length > 1 ? this.judged[this.judged.length - 1].at - this.judged[0].at : 0;
  }

  /** @returns {Pick<Decision, 'verdict' | 'grounds'>} */
  outcome() {
    const { confirmed, open, parts, unheld } = this;
    const { toleratedRate = 0, threat, isTooEarlyFor = {} } = this.terms;
    // The sockets of a holder that is tolerated are tolerated with it.
    const hasResourceLeak =
      parts.leaks.some(isResource) && !confirmed.some(({ ownsNative }) => ownsNative);
    if ((this.leakRate > toleratedRate || hasResourceLeak) && (threat || !isTooEarlyFor.leak)) {
      const hasDoubt = confirmed.length === 0 || confirmed.some(mayBeCache);
      return {
        verdict: 'leak',
        grounds: { code: 'growing', isThreat: Boolean(threat), mayBeCache: hasDoubt },
      };
    }
    /** @type {(grounds?: Grounds) => Pick<Decision, 'verdict' | 'grounds'>} */
    const inconclusive = (grounds = groundsOfOpen(confirmed[0] ?? open[0])) => ({
      verdict: 'inconclusive',
      grounds,
    });
    if (
      this.growingRate > toleratedRate ||
      (open.length > 0 && toleratedRate === 0) ||
      hasResourceLeak
    )
      return inconclusive();
    const doubt = parts.doubts.find((part) => isResource(part) || part.rate > toleratedRate);
    if (doubt) return inconclusive(groundsOfDoubt(doubt));
    if (!unheld) return inconclusive();
    if (unheld.rate > toleratedRate) {
      if (!this.hasLevels && unheld.status !== 'bounded') return inconclusive();
      if (unheld.status === 'leak' && unheld.grownBytes >= PARTS.unsteadyBytes)
        return inconclusive({ code: 'unheld', rate: unheld.rate });
    }
    return isTooEarlyFor.clean
      ? inconclusive()
      : { verdict: 'clean', grounds: this.#groundsOfClean() };
  }

  /** @returns {Grounds} */
  #groundsOfClean() {
    // Where samples had to stand in for malloc's total, they set the limit.
    const { points = [], minBytes = 0 } =
      this.evidence.parts.findLast(({ name }) => name === 'native' || name === 'mapped') ?? {};
    const later = points.slice(
      Math.max(
        0,
        points.findLastIndex(({ at }) => 2 * at <= points[0].at + points[points.length - 1].at),
      ),
    );
    const nativeSpan = Number(later.at(-1)?.at) - later[0]?.at;
    // Growth that was too unsteady to count may have been a leak's.
    const nativeRate = Math.max(minBytes / nativeSpan, JUDGE.maxSlowdown * slopeOf(later));
    return {
      code: 'still',
      span: this.span,
      ...(nativeSpan > 0 && { nativeRate }),
      ...(this.growingRate > 0 && { toleratedRate: this.terms.toleratedRate }),
    };
  }

  /** The fastest leak that any of the measurements could have missed. */
  get detectableRate() {
    const { terms, unheld, promisedRate } = this;
    // Where holders are followed to the byte, the rest of the heap is only V8's own.
    const isRestKnown = this.hasLevels && unheld?.status === 'bounded' && terms.unheld.minRate;
    return Math.max(
      terms.minRate ?? 0,
      (terms.unseenRate ?? 0) - promisedRate,
      terms.minBytes / Math.max(1, this.span / 2),
      JUDGE.overheadShare * promisedRate,
      unheld && !isRestKnown ? unheld.unseenRate : 0,
      ...this.counted.map(({ status, trend }) => (status === 'promised' ? 0 : trend.unseenRate)),
    );
  }
}

/**
 * @template {Holder} Some
 * @param {import('./looks').Evidence<Some>} evidence
 * @param {Terms} terms
 * @returns {Decision<Some>}
 */
function decide(evidence, terms) {
  const causes = joinCauses(findingsOf(evidence, terms));
  const tally = new Tally(causes, evidence, terms);
  const { confirmed, open, parts } = tally;
  const { verdict, grounds } = tally.outcome();
  const isLeak = verdict === 'leak';
  const named = { leak: confirmed, inconclusive: [confirmed[0] ?? open[0]], clean: [] }[verdict];
  const tolerated = verdict === 'clean' ? [...confirmed, ...open] : [];
  const excused = [
    ...listExcused(
      causes.filter((cause) => !named.some((one) => one === cause)),
      tolerated,
    ),
    ...(verdict === 'inconclusive'
      ? []
      : earlyGrowth(
          evidence.looks,
          totalRate(causes.filter(({ status }) => status !== 'bounded')),
        )),
  ];
  const calmRate =
    tolerated.length > 0 ? tally.growingRate : Math.max(0, slopeOf(totalsOf(tally.judged)));
  return {
    verdict,
    grounds,
    causes,
    leaks: causes.filter((cause) => isLeak && confirmed.includes(cause)),
    open: causes.filter((cause) => open.includes(cause)),
    unheld: tally.unheld,
    partLeaks: isLeak ? parts.leaks : [],
    partDoubts: parts.doubts,
    growth: parts.growing,
    reportedNativeRate: parts.reportedRate,
    excused: excused.sort((a, b) => b.bytes - a.bytes),
    rate: isLeak ? tally.leakRate : calmRate,
    detectableRate: tally.detectableRate,
  };
}

module.exports = { decide, mayBeCache };
