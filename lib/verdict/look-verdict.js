'use strict';
// From looks at one heap to a verdict, and to whether more of them could change it.
const { countedAs, joinCauses } = require('./causes.js');
const { slopeOf, sum, totalRate } = require('./curve.js');
const { excuseFor } = require('./excused.js');
const { allowanceOf, judgeOutside, ratesOutside, uncollectedIn } = require('./look-outside.js');
const { LOOKS } = require('./policy.js');
const { isNeverBounded, keepsForOthers } = require('./structures.js');
const { isSteady } = require('./trends.js');

/** @typedef {import('./looks').ExplainedTrend} ExplainedTrend */
/** @typedef {import('./looks').LookTerms} LookTerms */
/** @typedef {import('./causes.js').Cause & { trend: ExplainedTrend }} Cause */
/**
 * @typedef {object} Seen
 * @property {import('./looks').Looks} looks
 * @property {ExplainedTrend[]} trends
 * @property {import('./looks').OutsideReading[]} outside Of the whole process. It may be empty.
 * @property {import('./observations').NativeSeries} [series] If native memory was sampled.
 * @property {boolean} [hasUnseenThreads] Their heaps are then in `outside` too.
 * @property {number} heapRoomBytes
 */
/** @typedef {Omit<import('./verdict.js').Decision, 'leaks'> & { leaks: Cause[], causes: Cause[] }} Decision */

/**
 * A holder's own limit, or else that of another field of the same object. A cache fills several
 * tables together, and the code that evicts may name only one of them.
 * @param {ExplainedTrend} trend
 * @param {ExplainedTrend[]} all
 */
const limitOf = ({ row, limit }, all) =>
  limit ??
  all.find(
    (other) => other.limit && row.holder.segments.length > 0 && other.row.parentId === row.parentId,
  )?.limit;

/**
 * @param {Seen} seen
 * @returns {Cause[]}
 */
function causesOf({ trends, heapRoomBytes }) {
  const rows = trends.map(({ row }) => row);
  const findings = trends.map((trend) => {
    const { row, span, status } = trend;
    const rate = Math.max(0, trend.grownBytes / span);
    const limit = status === 'bounded' ? undefined : limitOf(trend, trends);
    const bound = limit && {
      ...limit,
      span: trend.holding.bytes / rate + limit.spanLeft,
      state: /** @type {const} */ ('untested'),
    };
    return /** @type {import('./findings.js').Finding} */ ({
      trend,
      row,
      traced: row,
      given: (keepsForOthers(row) && trend.contents?.function) || undefined,
      window: { from: trend.from.at, span, spans: [span], rows },
      pattern: trend.turnsOver ? 'full' : 'steady',
      rate,
      status: bound && rate * bound.spanLeft <= heapRoomBytes ? 'claimed' : status,
      bound,
    });
  });
  return /** @type {Cause[]} */ (joinCauses(findings));
}

/**
 * @param {Cause} cause
 * @returns {import('./excused.js').Excused}
 */
const excusedOf = (cause) => ({
  row: cause.row,
  bytes: Math.max(0, cause.trend.grownBytes),
  because: excuseFor(cause, { isLatest: true, isTolerated: false }),
});

/**
 * The rate at which some of the heap's bytes grew steadily, or 0.
 * @param {import('./looks').Look[]} looks
 * @param {(look: import('./looks').Look) => number} bytesOf
 * @param {number} floorBytes
 */
function steadyRateOf(looks, bytesOf, floorBytes) {
  const levels = looks.map((look) => ({
    look,
    bytes: bytesOf(look),
    storeBytes: 0,
    externalBytes: 0,
  }));
  const steps = Math.min(looks.length - 1, LOOKS.steps.withSamples);
  return steps > 1 && isSteady(levels, steps, floorBytes)
    ? slopeOf(levels.map(({ look, bytes }) => ({ at: look.at, bytes })))
    : 0;
}

/**
 * @param {Seen} seen
 * @param {Cause[]} leaks Their rates stand in where work in flight keeps the totals from being steady.
 * @param {LookTerms} terms
 * @returns {Decision['partRates']}
 */
function partRatesOf(seen, leaks, terms) {
  const { looks } = seen;
  const { floorBytes } = terms;
  const inBuffers = sum(
    leaks.map(({ trend }) => Math.max(0, trend.externalGrownBytes) / trend.span),
  );
  const inHeap = Math.max(0, totalRate(leaks) - inBuffers);
  /** @param {number} share The small objects of leaking Buffers are no leak in the heap. */
  const ifMost = (share) => (share > (inHeap + inBuffers) / 2 ? share : 0);
  return {
    heap:
      steadyRateOf(looks, (look) => look.totalBytes - look.externalBytes, floorBytes) ||
      ifMost(inHeap),
    buffers: steadyRateOf(looks, (look) => look.externalBytes, floorBytes) || ifMost(inBuffers),
    ...ratesOutside(seen, terms),
  };
}

/**
 * @param {Seen} seen
 * @param {LookTerms} terms
 * @returns {Decision}
 */
function decideOnLooks(seen, terms) {
  const { floorBytes, areStored, ending } = terms;
  const { looks } = seen;
  const span = looks[looks.length - 1].at - looks[0].at;
  const causes = causesOf(seen);
  const [leaks, [open]] = [countedAs(causes, 'leak'), countedAs(causes, 'open')];
  const partRates = partRatesOf(seen, leaks, terms);
  const heldRate = totalRate(causes);
  const unheldHeapRate = steadyRateOf(
    looks,
    ({ totalBytes, at }) => totalBytes - heldRate * at,
    Math.max(LOOKS.unheldHeapBytes * allowanceOf(terms), floorBytes),
  );
  const { partLeaks, resourceLeaks, doubt } = judgeOutside(seen, causes, terms);

  /** @type {Pick<Decision, 'verdict' | 'grounds'>} */
  let outcome = { verdict: 'inconclusive', grounds: { code: 'unsettled', row: open?.row } };
  if (leaks.length + partLeaks.length + resourceLeaks.length > 0) {
    const mayBeCache =
      leaks.length === 0 ||
      leaks.some(({ trend, bound, row }) => !(bound ?? (trend.onlyGains || isNeverBounded(row))));
    outcome = {
      verdict: 'leak',
      grounds: { code: 'growing', isThreat: ending === 'limit', mayBeCache },
    };
  } else if (!open && (doubt || unheldHeapRate > 0)) {
    outcome.grounds = doubt ?? { code: 'unheld', rate: unheldHeapRate };
  } else if (!open && (ending || looks.length > (areStored ? 2 : LOOKS.steps.withSamples))) {
    outcome = { verdict: 'clean', grounds: { code: 'still', span } };
  }
  const reported = outcome.verdict === 'inconclusive' ? [open] : leaks;
  const curve = looks.map(({ at, totalBytes }) => ({ at, bytes: totalBytes }));
  return {
    ...outcome,
    causes,
    leaks,
    partLeaks,
    resourceLeaks,
    reportedNativeRate: 0,
    uncollectedBytes: seen.hasUnseenThreads ? 0 : uncollectedIn(seen.outside),
    excused: causes.filter((cause) => !reported.includes(cause)).map(excusedOf),
    rate:
      outcome.verdict === 'leak'
        ? totalRate([...leaks, ...partLeaks])
        : Math.max(0, slopeOf(curve)),
    detectableRate: floorBytes / Math.max(1, span),
    partRates,
  };
}

module.exports = { decideOnLooks };
