'use strict';
// The second part of a hunt: windows, until every holder that grows is explained or the budget ends.
const { greatestFall, slopeOf, totalsOf } = require('../../verdict/curve.js');
const { comparable, hasLevels } = require('../../verdict/holders.js');
const { BOUNDS, DRIVEN, JUDGE, PARTS } = require('../../verdict/policy.js');
const { lastStretch } = require('./allowance.js');
const { growing, readBounds, runOn, waitForLifetimes, waitOn } = require('./doubts.js');
const { decideHunt, reachOf } = require('./terms.js');

/** @typedef {import('./steps').Seen} Seen */
/** @typedef {import('./steps').Budget} Budget */
/** @typedef {import('../../verdict/verdict.js').Decision} Decision */

/**
 * How many runs it took for memory to fall, as in a sweep or a flush, or 0 if it has not lately.
 * @param {Seen} seen
 */
function lapOf({ looks }) {
  const totals = totalsOf(looks);
  const peakBytes = Math.max(...totals.map(({ bytes }) => bytes)) - totals[0].bytes;
  const falls = totals.filter(
    ({ at, bytes }, next) =>
      at > totals[next - 1]?.at &&
      totals[next - 1].bytes - bytes > Math.max(JUDGE.notableBytes, JUDGE.lostShare * peakBytes),
  );
  return falls.length > 0 ? falls[falls.length - 1].at / falls.length : 0;
}

/**
 * @param {Seen} seen
 * @param {Decision} decision
 * @param {number} slope Of memory, lately.
 */
function wantedSpan(seen, { leaks, open }, slope) {
  const { at, workMs, windows } = seen;
  const { spans, windowBytes, stretch } = DRIVEN;
  const runsIn = (/** @type {number} */ ms) => (ms * at) / workMs;
  const doubling = at * (stretch - 1);
  const rate = Math.max(1, slope);
  // A leak that is plain to see needs no more runs than are quick and leave little.
  if (windows === 0 || (leaks.length > 0 && open.length === 0)) {
    const quick =
      slope > DRIVEN.minUnheldRate / 2 ? Math.max(at / 2, runsIn(DRIVEN.cheapMs)) : Infinity;
    return Math.max(spans.window, Math.min(doubling, windowBytes / rate, quick));
  }
  const forRare = Math.min(spans.rare / 2, runsIn(DRIVEN.dearMs), DRIVEN.reachBytes / 2 / rate);
  const forLaps = Math.min(JUDGE.parts.confirmed * lapOf(seen), runsIn(DRIVEN.dearMs));
  const isStorage = open.length > 0 && open.every(({ trend }) => trend.storeRate > trend.rate / 2);
  // An array's storage grows by only half at each step.
  const isArray = isStorage && open.every(({ row }) => row.holder.container === 'Array');
  return Math.max(
    spans.window,
    Math.min(isArray ? doubling / 2 : doubling, (4 * windowBytes) / rate),
    isStorage ? 0 : Math.max(forLaps, leaks.length > 0 ? 0 : forRare),
  );
}

/**
 * @param {Seen} seen
 * @param {Budget} budget
 * @param {{ waitMs: number, wasRaised: boolean }} wait A window that tries a longer wait is mostly that wait.
 * @returns {import('./steps').WindowPlan}
 */
function planWindow(seen, budget, { waitMs, wasRaised }) {
  const decision = decideHunt(seen, budget);
  const totals = totalsOf(seen.looks);
  const slope = slopeOf(seen.windows > 0 ? totals.slice(-JUDGE.parts.alone) : lastStretch(totals));
  const stores = decision.causes
    .flatMap((cause) => [cause, ...cause.others])
    .filter(
      ({ status, row }) => status !== 'bounded' && !row.itemClass && row.largestStoreBytes > 0,
    );
  // The first window leaves runs and time for a second.
  const isFirst = !hasLevels(seen.looks);
  const share = !isFirst ? 2 * DRIVEN.shareOfBudget : 1 / 2;
  const span = Math.min(
    wantedSpan(seen, decision, slope),
    (budget.maxRuns - seen.at) * (isFirst ? share : 1),
  );
  const ms = share * Math.max(0, budget.maxMs - seen.elapsedMs - waitMs);
  const isFaint = Math.abs(slope) < DRIVEN.faintRate;
  const lacksStack = decision.leaks.some(({ row }) => row.stack.length === 0);
  return {
    span,
    expectedBytes: span * slope,
    ms: wasRaised ? Math.min(ms, DRIVEN.cheapMs) : ms,
    waitMs,
    // Most faint growth is warm-up, which needs no wait to be cleared.
    waitsFromRate:
      waitMs > BOUNDS.margin * budget.expiryMs ||
      decision.open.length > 0 ||
      alwaysWaits(seen, waitMs)
        ? 0
        : DRIVEN.faintRate,
    stackEffort: lacksStack ? 4 : seen.windows === 0 && isFaint ? 0.2 : 1,
    storeBytes: stores.length > 0 ? Math.min(...stores.map(({ row }) => row.largestStoreBytes)) : 0,
  };
}

/**
 * No wait is skipped once memory has been seen to fall, or where it is short beside the work.
 * @type {(seen: Seen, waitMs: number) => boolean}
 */
const alwaysWaits = ({ looks, windows, workMs }, waitMs) =>
  waitMs < workMs / 5 ||
  (windows > 0 && greatestFall(totalsOf(comparable(looks))) > JUDGE.notableBytes);

/**
 * Whether entries expired during the last wait, and others of the same holder may just need longer.
 * @param {Seen} seen
 * @param {Decision} decision
 */
const needsLongerWait = ({ looks }, { causes }) =>
  greatestFall(totalsOf(comparable(looks).slice(-JUDGE.parts.alone))) > JUDGE.notableBytes &&
  causes.some(
    ({ status, trend, claims, excuse }) =>
      !excuse &&
      status !== 'leak' &&
      status !== 'promised' &&
      trend.turnsOver &&
      trend.survivorRate > 0 &&
      !claims.at(-1)?.limit,
  );

/**
 * @param {Seen} seen
 * @param {Budget} budget
 * @param {number} windowMs What the last window took beyond its work.
 */
function wantsAnotherWindow(seen, budget, windowMs) {
  const decision = decideHunt(seen, budget);
  const { causes, unheld } = decision;
  const { windows, elapsedMs, workMs } = seen;
  const leaks = causes.filter(({ status, excuse }) => status === 'leak' && !excuse);
  // No window can settle a bound that there is no time to test.
  const open = decision.open.filter(({ bound }) => bound?.state !== 'unsure');
  if (leaks.length === 0) {
    const mayShowMore =
      causes.some(({ status, excuse, bound }) => status === 'open' && !excuse && !bound) ||
      (windows === 1 && reachOf(seen).isShort) ||
      (windows < JUDGE.parts.confirmed &&
        causes.some(({ excuse, trend }) => !excuse && trend.unseenRate > 2 * DRIVEN.faintRate));
    return (
      open.length > 0 ||
      (unheld?.status !== 'bounded' &&
        Number(unheld?.grownBytes) >= PARTS.unsteadyBytes / 2 &&
        windows < JUDGE.parts.confirmed) ||
      (mayShowMore && workMs < DRIVEN.dearMs)
    );
  }
  // The verdict rests on the last window, so one that the time cuts short would only weaken it.
  if (elapsedMs + DRIVEN.stretch * workMs > budget.maxMs) return false;
  const isQuick =
    elapsedMs + workMs * DRIVEN.stretch + windowMs < DRIVEN.shareOfBudget * budget.maxMs;
  return (
    (windows < JUDGE.parts.confirmed && leaks[0].row.stack.length === 0) ||
    // The last keys of a memo add too little to show in the total.
    (windows === 1 && leaks[0].trend.isSlowing && leaks[0].claims.at(-1)?.doubt === 'some') ||
    open.some(({ rate }) => rate > (isQuick ? DRIVEN.faintRate / 2 : leaks[0].rate))
  );
}

/**
 * @param {Seen} seen
 * @param {Budget} budget
 * @param {number} waitMs
 * @returns {Seen['limit']}
 */
function limitReached({ at, elapsedMs, growthBytes, allowanceBytes, windows }, budget, waitMs) {
  if (growthBytes > allowanceBytes * 2 * DRIVEN.shareOfBudget && windows > 0) return 'memory';
  if (budget.maxRuns - at < Math.max(8, at / 10)) return 'work';
  if (elapsedMs + waitMs > budget.maxMs) return 'time';
  return windows >= DRIVEN.mostWindows ? 'windows' : undefined;
}

/**
 * A few runs are left over, in which a leak's line can be traced once the verdict is in.
 * @param {Budget} budget
 */
function withoutRunsForTrace(budget) {
  const { maxRuns, warmup, minRuns = 0 } = budget;
  const spare = Math.max(0, maxRuns - warmup - minRuns);
  return { ...budget, maxRuns: maxRuns - Math.min(DRIVEN.traceRuns, Math.floor(spare / 20)) };
}

/**
 * How long the next window should wait. Once entries are known to live that long, every window does.
 * @param {Seen} seen
 * @param {Budget} budget
 * @param {{ waitMs: number, wasRaised: boolean, windowMs: number }} last
 */
function nextWaitMs(seen, budget, { waitMs, wasRaised, windowMs }) {
  // A longer wait lets older entries expire too, so it takes a second window to see its effect.
  const mayDouble = !wasRaised && seen.elapsedMs + 2 * (waitMs + windowMs) < budget.maxMs;
  const factor = mayDouble && needsLongerWait(seen, decideHunt(seen, budget)) ? 2 : 1;
  return Math.max(waitMs, waitForLifetimes(seen, budget, windowMs) || factor * waitMs);
}

/**
 * @param {Seen} seen
 * @param {Budget} whole
 * @returns {import('./steps').Schedule}
 */
function* windows(seen, whole) {
  const budget = withoutRunsForTrace(whole);
  const expiryMs = budget.expiryMs * BOUNDS.margin;
  let [waitMs, earlierWaitMs, needsStart] = [expiryMs, expiryMs, true];
  while (!(seen.limit = limitReached(seen, budget, waitMs))) {
    if (needsStart) {
      const heapBytes = Math.max(0, ...seen.readings.map(({ heap }) => heap));
      yield { do: 'begin', waitMs: alwaysWaits(seen, expiryMs) ? expiryMs : 0, heapBytes };
    }
    const [idleMs, wasRaised] = [seen.elapsedMs - seen.workMs + waitMs, waitMs > earlierWaitMs];
    yield { do: 'window', ...planWindow(seen, budget, { waitMs, wasRaised }) };
    /** What a window takes beyond its work. */
    const windowMs = Math.max(0, seen.elapsedMs - seen.workMs - idleMs) + budget.expiryMs;
    yield* readBounds(seen, budget);
    needsStart = false;
    [earlierWaitMs, waitMs] = [waitMs, nextWaitMs(seen, budget, { waitMs, wasRaised, windowMs })];
    if (waitForLifetimes(seen, budget, windowMs) > 0) continue;

    const statuses = () =>
      growing(seen, budget).map(({ status, bound }) =>
        bound && status !== 'leak' ? 'promised' : status,
      );
    const hasLeak = statuses().includes('leak');
    if ((hasLeak || statuses().includes('open')) && wantsAnotherWindow(seen, budget, windowMs))
      continue;

    const { length } = seen.looks;
    const fellAfterMs = yield* waitOn(seen, budget);
    if (fellAfterMs > 0) waitMs = BOUNDS.margin * (waitMs + fellAfterMs + windowMs);
    else yield* runOn(seen, budget, windowMs);
    needsStart = seen.looks.length > length;
    const isOutdated =
      !statuses().includes('leak') && growing(seen, budget).some((one) => one.isOutdated);
    if (!isOutdated && (hasLeak || !wantsAnotherWindow(seen, budget, windowMs))) break;
    // A new start drops what is known, so it needs time for a whole window.
    if (needsStart && seen.elapsedMs + waitMs + 2 * windowMs > budget.maxMs) break;
  }
  seen.limit = limitReached(seen, budget, waitMs);
}

module.exports = { windows, withoutRunsForTrace };
