'use strict';
// From observations to a verdict. Nothing in this folder has a clock, the addon or a sentence.
const { outsideRate } = require('./allowance.js');
const { historyOf, overheadRate } = require('./causes.js');
const { isSurelyUnbounded } = require('./claims.js');
const {
  floorBytes,
  isFlat,
  lastStretch,
  totalRate,
  since,
  slopeOf,
  sum,
  until,
} = require('./curve.js');
const { earlyGrowth, listExcused } = require('./excused.js');
const { HOLDER, VERDICT } = require('./policy.js');
const { unheldHeapRate } = require('./unheld.js');
const { weighWholeCost } = require('./whole-cost.js');
const { itemsOf } = require('./window-growth.js');

/** @typedef {import('./causes.js').Cause} Cause */
/** @typedef {import('./observations').Observations} Observations */
/**
 * @typedef {{ code: 'growing', isThreat: boolean, mayBeCache: boolean }
 *   | { code: 'unheld', rate: number, part?: import('./observations').Trial['part'] }
 *   | { code: 'resource', resource: import('./observations').Resource }
 *   | { code: 'still', span: number, toleratedRate?: number }
 *   | { code: 'unsettled', row?: Cause['row'] }} Grounds
 */
/**
 * @typedef {object} Decision
 * @property {import('../types').LeakReport['verdict']} verdict
 * @property {Grounds} grounds
 * @property {Cause[]} leaks Largest first.
 * @property {import('./unheld.js').PartFinding[]} partLeaks In memory that no snapshot shows. The leaks may own it.
 * @property {import('./resources.js').ResourceFinding[]} resourceLeaks The same for what is not memory.
 * @property {number} reportedNativeRate The part of native growth that is in the leaks' rates already.
 * @property {number} uncollectedBytes Native memory that only waited for a collection.
 * @property {import('./excused.js').Excused[]} excused
 * @property {number} rate The sum of the leaks and the parts, which may overlap. Without any, what is tolerated or memory's slope.
 * @property {number} detectableRate
 * @property {import('../types').LeakReport['growth']} partRates
 */

/**
 * Whether a window is too short to be sure of seeing a step in the size of a Map or an array.
 * @param {import('./observations').Window | undefined} window
 */
const isShort = (window) => window !== undefined && window.span < window.from;

/**
 * Whether entries from before the last window expired in it, which could have hidden a gain.
 * @param {Observations} seen
 */
function mayHideGrowth({ windows, curve }) {
  const window = windows.at(-1);
  if (!window?.skippedWaits?.before || window.waited) return false;
  const points = until(since(curve, window.from), window.from + window.span);
  return points[0].bytes - points[points.length - 1].bytes > VERDICT.notableBytes;
}

/**
 * Whether a further window would take long. It is then left out, and the report gives a higher figure
 * for the smallest leak that would have been seen.
 * @param {Observations} seen
 */
const isWorkDear = ({ workMs }) => workMs >= VERDICT.dearMs;

/**
 * Whether all that a holder did was to gain or replace a small thing or two, as lazy set-up does.
 * @param {Cause} cause
 */
const isOneOff = ({ status, row }) =>
  status === 'open' &&
  row.bytesDelta < VERDICT.notableBytes &&
  sum(itemsOf(row)) <= HOLDER.maxReplacedItems;

/**
 * How much work the last window or stretch covered, and the smallest steady leak that it would have shown.
 * @param {Observations} seen
 * @param {Cause[]} latest
 */
function reachOf(seen, latest) {
  const { windows, curve, at } = seen;
  // A window that mostly waits only tests what the one before it found.
  const [window] = windows.slice(windows.at(-1)?.waited ? -2 : -1).sort((a, b) => b.span - a.span);
  const span = window?.span ?? at - lastStretch(curve)[0].at;
  const unseen = isShort(window) ? VERDICT.unseenStoreRate : 0;
  const oneOffs = latest
    .filter((cause) => isWorkDear(seen) && isOneOff(cause))
    .map(({ rate }) => rate + 1);
  return {
    span,
    detectableRate: Math.max(
      floorBytes(span) / Math.max(1, span),
      unseen,
      overheadRate(latest),
      ...oneOffs,
    ),
  };
}

/**
 * @param {Observations} seen
 * @param {number} span
 * @param {number} least What it takes unless the work is slow.
 */
const isEnough = ({ at, workMs }, span, least) =>
  span >= least || (span >= VERDICT.slow.span && (span * workMs) / at >= VERDICT.slow.ms);

/**
 * @param {Observations} seen
 * @param {import('./observations').Terms} terms
 * @returns {Decision}
 */
function decide(seen, terms) {
  const { minSpan = 0, toleratedRate } = terms;
  const history = historyOf(seen).map(({ causes }) => causes);
  const latest = history.at(-1) ?? [];
  const { span, detectableRate } = reachOf(seen, latest);
  // Unconfirmed growth below what the report admits it could miss does not hold up a verdict.
  const growing = latest.filter(
    ({ excuse, status, rate }) =>
      !excuse && (status === 'leak' || (status === 'open' && rate >= detectableRate)),
  );
  const isThreat =
    Math.max(seen.growthBytes, outsideRate(seen) * seen.at) >
    seen.allowanceBytes * VERDICT.threatShare;
  const hasMinSpan = seen.at >= minSpan;
  const confirmed = growing.filter(
    ({ status }) =>
      status === 'leak' &&
      (isThreat || (hasMinSpan && isEnough(seen, seen.at, VERDICT.minLeakSpan))),
  );
  const { leaks, ownedRate, doubt, ...whole } = weighWholeCost(
    seen,
    { latest, confirmed, isDue: isThreat || hasMinSpan },
    terms,
  );
  const { partLeaks, resourceLeaks } = whole;
  const isTolerated = totalRate(growing) + ownedRate <= toleratedRate;
  const hasWindows = history.length > 0;

  /** @type {Pick<Decision, 'verdict' | 'grounds'>} */
  let outcome = { verdict: 'inconclusive', grounds: { code: 'unsettled', row: growing[0]?.row } };
  let rate = Math.max(0, slopeOf(lastStretch(seen.curve)));
  if (leaks.length + partLeaks.length + resourceLeaks.length > 0) {
    const mayBeCache = leaks.length === 0 || leaks.some((leak) => !isSurelyUnbounded(seen, leak));
    outcome = { verdict: 'leak', grounds: { code: 'growing', isThreat, mayBeCache } };
    rate = totalRate([...leaks, ...partLeaks]);
  } else if (unheldHeapRate(seen) > toleratedRate) {
    outcome.grounds = { code: 'unheld', rate: unheldHeapRate(seen) };
  } else if (doubt) {
    outcome.grounds = doubt;
  } else if (
    isTolerated &&
    hasMinSpan &&
    (hasWindows ? isEnough(seen, span, VERDICT.minCleanSpan) && !mayHideGrowth(seen) : isFlat(seen))
  ) {
    outcome = {
      verdict: 'clean',
      grounds: { code: 'still', span, ...(growing.length > 0 && { toleratedRate }) },
    };
    if (hasWindows) rate = totalRate(growing);
  }

  const isSettled = outcome.verdict !== 'inconclusive';
  const excused = listExcused(history, {
    reported: isSettled ? leaks : growing,
    tolerated: isTolerated ? growing : [],
  });
  if (isSettled)
    excused.push(
      ...earlyGrowth(
        seen,
        totalRate(latest.filter(({ status }) => status === 'leak' || status === 'claimed')),
      ),
    );
  return { ...outcome, ...whole, leaks, excused, rate, detectableRate };
}

module.exports = { decide, isOneOff, isShort, isWorkDear, mayHideGrowth };
