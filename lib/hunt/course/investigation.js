'use strict';
// The second part of a hunt: windows, until every holder that grows is explained or the budget ends.
const { countedAs, historyOf, latestCauses, leakedBytes } = require('../../verdict/causes.js');
const { greatestFall, lastStretch, since, slopeOf, sum, until } = require('../../verdict/curve.js');
const { CURVE, HOLDER, VERDICT, WINDOWS } = require('../../verdict/policy.js');
const { unheldHeapRate } = require('../../verdict/unheld.js');
const { isOneOff, isShort, isWorkDear, mayHideGrowth } = require('../../verdict/verdict.js');
const { passLimits, planLongWait, readBounds, runOn } = require('./bounds.js');

/** @typedef {import('../../verdict/observations').Observations} Observations */
/** @typedef {import('./steps').Budget} Budget */

/**
 * @param {Observations} seen
 * @param {number} slope Of memory, lately.
 */
function wantedSpan(seen, slope) {
  const { at, workMs, windows } = seen;
  const { fastLeak, minSpan, rare } = WINDOWS;
  const causes = latestCauses(seen);
  const open = countedAs(causes, 'open');
  const awaitsArrays =
    open.length > 0 &&
    open.every(({ pattern, row }) => pattern === 'regrown' && row.holder.container === 'Array');
  const full = at * ((awaitsArrays ? WINDOWS.arrayStretch : CURVE.stretch) - 1);
  const isSparse = open.some(({ pattern }) => pattern === 'sparse');
  const forRare = Math.min(rare.span, (rare.ms * at) / workMs, rare.bytes / Math.max(1, slope));
  const mayEndClean = windows.length > 0 && countedAs(causes, 'leak').length === 0;
  const least = isSparse || (mayEndClean && open.length === 0) ? forRare : 0;
  if (slope <= fastLeak.rate) return Math.max(full, least);
  const isPlain =
    open.length === 0 && (windows.length === 0 || countedAs(causes, 'leak').length > 0);
  const affordable = isPlain
    ? Math.min(fastLeak.bytes / slope, Math.max(at / 2, (fastLeak.ms * at) / workMs))
    : (4 * fastLeak.bytes) / slope;
  return Math.max(least, Math.min(full, Math.max(minSpan, affordable)));
}

/**
 * Entries that had time to expire at only one end of a window look like growth, or hide some. So no
 * wait is skipped once one has let memory fall, or where it is short beside the work.
 * @param {Observations} seen
 * @param {number} waitMs
 */
const alwaysWaits = ({ windows, curve, workMs }, waitMs) =>
  waitMs < workMs * WINDOWS.cheapWaitShare ||
  windows.some(({ from, span, skippedWaits }) => {
    const [before, after] = until(curve, from + span).slice(-2);
    return !skippedWaits?.after && before.bytes - after.bytes > VERDICT.notableBytes;
  });

/**
 * @param {Observations} seen
 * @param {Budget} budget
 * @param {number} waitMs
 * @returns {import('./steps').WindowPlan}
 */
function planWindow(seen, { maxRuns, maxMs }, waitMs) {
  const last = seen.windows.at(-1);
  const slope = slopeOf(last ? since(seen.curve, last.from) : lastStretch(seen.curve));
  const causes = latestCauses(seen);
  const lacksStack = countedAs(causes, 'leak').some(({ traced }) => traced.stack.length === 0);
  const stores = causes
    .flatMap((cause) => [cause, ...cause.others])
    .filter(({ pattern, row }) => pattern === 'regrown' && row.largestStoreBytes > 0);
  // The first window leaves runs and time for a second.
  const span = Math.min(wantedSpan(seen, slope), (maxRuns - seen.at) * (last ? 1 : 0.5));
  return {
    span,
    expectedBytes: span * slope,
    ms: Math.max(0, maxMs - seen.elapsedMs - waitMs) * (last ? 0.8 : 0.5),
    waitMs,
    // Most faint growth is warm-up, which needs no wait to be cleared.
    waitsFromRate:
      countedAs(causes, 'open').length > 0 || alwaysWaits(seen, waitMs) ? 0 : CURVE.faintRate,
    followedKeys: [],
    stackEffort: lacksStack ? 4 : !last && Math.abs(slope) < CURVE.faintRate ? 0.2 : 1,
    storeBytes: stores.length > 0 ? Math.min(...stores.map(({ row }) => row.largestStoreBytes)) : 0,
  };
}

/**
 * Whether what looks like a leak may still expire after a longer wait. It will not in a program whose
 * memory has never fallen, not even during the waits.
 * @param {Observations} seen
 */
function mayExpireLate(seen) {
  const causes = latestCauses(seen);
  // A few samples are uneven by chance.
  const hasTurnover = countedAs(causes, 'leak').some(
    ({ pattern, row }) =>
      pattern === 'uneven' &&
      (row.diedBytes > row.storeBytesBefore || sum(row.itemsByInterval) >= HOLDER.sparseItems),
  );
  const bytes = leakedBytes(causes);
  return bytes > 0 && (hasTurnover || greatestFall(seen.curve) >= bytes / 10);
}

/**
 * @param {Observations} seen
 * @param {Budget} budget
 * @param {number} lastWindowMs What the last window took beyond its work.
 */
function wantsAnotherWindow(seen, { maxMs }, lastWindowMs) {
  const causes = latestCauses(seen);
  const [leaks, open] = [countedAs(causes, 'leak'), countedAs(causes, 'open')];
  const { windows, elapsedMs, workMs } = seen;
  // A window that was kept short for a fast leak, and found none, could have missed a slow one.
  if (leaks.length === 0)
    return (
      open.some((cause) => !(isWorkDear(seen) && isOneOff(cause))) ||
      mayHideGrowth(seen) ||
      (unheldHeapRate(seen) > 0 && windows.length < 3) ||
      (windows.length === 1 && isShort(windows[0]) && !isWorkDear(seen))
    );
  // The verdict rests on the last window, so one that the time cuts short would only weaken it.
  if (elapsedMs + workMs > maxMs) return false;
  const isQuick = elapsedMs + workMs * CURVE.stretch + lastWindowMs < WINDOWS.followUp.untilMs;
  const lacksStack = windows.length < 3 && leaks[0].traced.stack.length === 0;
  const mayBeLarger = open.some(({ rate }) => rate > leaks[0].rate);
  return (
    lacksStack || mayBeLarger || (isQuick && open.some(({ rate }) => rate >= WINDOWS.followUp.rate))
  );
}

/**
 * @param {Observations} seen
 * @param {Budget} budget
 * @param {number} waitMs
 * @returns {Observations['limit']}
 */
function limitReached({ at, elapsedMs, growthBytes, allowanceBytes, windows }, budget, waitMs) {
  if (growthBytes > allowanceBytes * WINDOWS.shareOfAllowance && windows.length > 0)
    return 'memory';
  if (budget.maxRuns - at < Math.max(8, at / 10)) return 'work';
  if (elapsedMs + waitMs > budget.maxMs) return 'time';
  return windows.length >= WINDOWS.most ? 'windows' : undefined;
}

/**
 * A few runs are left over, in which a leak's line can be traced once the verdict is in.
 * @param {Budget} budget
 */
function withoutRunsForTrace(budget) {
  const { maxRuns, warmup, minRuns = 0 } = budget;
  const spare = Math.max(0, maxRuns - warmup - minRuns);
  const kept = Math.min(WINDOWS.trace.runs, Math.floor(spare * WINDOWS.trace.shareOfRuns));
  return { ...budget, maxRuns: maxRuns - kept };
}

/**
 * @param {Observations} seen
 * @param {Budget} whole
 * @returns {import('./steps').Course}
 */
function* investigate(seen, whole) {
  const budget = withoutRunsForTrace(whole);
  let waitMs = budget.expiryMs * WINDOWS.expiryMargin;
  let needsStart = true;
  /** @type {ReturnType<typeof planLongWait>} */
  let longWait;
  while (!(seen.limit = limitReached(seen, budget, waitMs))) {
    if (needsStart) yield { do: 'begin', waitMs: alwaysWaits(seen, waitMs) ? waitMs : 0 };
    const idleMs = seen.elapsedMs - seen.workMs + (longWait?.waitMs ?? waitMs) - waitMs;
    yield { do: 'window', ...planWindow(seen, budget, waitMs), ...longWait };
    const windowMs = seen.elapsedMs - seen.workMs - idleMs;
    const end = seen.at;
    // A sweep that runs once per expiry time leaves entries for twice that time.
    if (!longWait && mayExpireLate(seen)) yield { do: 'recheck', afterMs: 2 * waitMs };
    const didExpire = Boolean(historyOf(seen).at(-1)?.didExpire);
    if (didExpire) waitMs *= 2;
    yield* readBounds(seen, budget);
    yield* passLimits(seen, budget, windowMs);
    longWait = planLongWait(seen, budget, windowMs);
    if (!longWait && !wantsAnotherWindow(seen, budget, windowMs)) {
      yield* runOn(seen, budget, windowMs);
      if (!wantsAnotherWindow(seen, budget, Infinity)) break;
    }
    needsStart = didExpire || seen.at > end;
  }
  seen.limit = limitReached(seen, budget, waitMs);
}

module.exports = { investigate, withoutRunsForTrace };
