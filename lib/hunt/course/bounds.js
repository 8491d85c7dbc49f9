'use strict';
// What a hunt does between windows to tell a bound from a leak: it reads the limits and timers beside
// the holders that grow, and puts them to the test where it can afford to.
const { countedAs, latestCauses } = require('../../verdict/causes.js');
const { claimsOn, dueAt, isShortLived, isSurelyUnbounded } = require('../../verdict/claims.js');
const { greatestFall, since, sum, totalRate } = require('../../verdict/curve.js');
const { BOUNDS, HOLDER, VERDICT, WINDOWS } = require('../../verdict/policy.js');

/** @typedef {import('../../verdict/observations').Observations} Observations */
/** @typedef {import('../../verdict/findings.js').Finding} Finding */
/** @typedef {import('./steps').Budget} Budget */
/** @typedef {import('./steps').Course} Course */

/** @param {Observations} seen */
const growing = (seen) =>
  latestCauses(seen)
    .filter(
      ({ excuse, status, row }) =>
        !excuse &&
        status !== 'bounded' &&
        (status !== 'open' || row.bornBytes >= VERDICT.notableBytes),
    )
    .flatMap((cause) => [cause, ...cause.others]);

/**
 * The holders that have not grown, and may have entries that expire later than the wait. Such a
 * holder's size follows the pace of the work, which can hide the entries that never go.
 * @param {Observations} seen
 * @returns {Pick<Finding, 'row' | 'window' | 'traced' | 'pattern' | 'bound'>[]}
 */
function turningOver(seen) {
  const window = seen.windows[seen.windows.length - 1];
  if (window.waited || greatestFall(since(seen.curve, window.from)) < VERDICT.notableBytes)
    return [];
  const grown = growing(seen).map(({ row }) => row);
  return window.rows
    .filter((row) => !grown.includes(row) && !row.isIgnored && !row.isInternal)
    .filter((row) => sum(row.itemsByInterval) >= HOLDER.turnover.minItems)
    .map((row) => ({ row, window, traced: row, pattern: 'full' }));
}

/**
 * Whether it is by their age, and by nothing else, that a holder has been dropping entries.
 * @param {Observations} seen
 * @param {Finding['row']} row
 */
function dropsByAge(seen, row) {
  const { lifetime, limit } = claimsOn(seen, row).at(-1) ?? {};
  return !limit && lifetime?.isSure && lifetime.ms < seen.elapsedMs;
}

/**
 * Reads the limits and timers of the holders that have not been read yet, and reads again those whose
 * limit has been passed.
 * @param {Observations} seen
 * @param {Budget} budget
 * @returns {Course}
 */
function* readBounds(seen, { maxRuns, maxMs }) {
  const rows = [...growing(seen), ...turningOver(seen)]
    .slice(0, BOUNDS.mostHolders)
    .filter(({ row, bound }) => {
      const claims = claimsOn(seen, row);
      const last = claims.at(-1);
      const staysAtLimit = claims.length > 1 && last?.limit?.spanLeft === 0;
      return !last || (bound?.state !== 'kept' && !staysAtLimit && dueAt(last) <= seen.at);
    })
    .map(({ row, traced }) => ({ ...row, stack: traced.stack }));
  if (rows.length === 0) return;
  const { at } = seen;
  const { span, ms } = BOUNDS.reading;
  const hasRoom = seen.elapsedMs < maxMs && seen.growthBytes < seen.allowanceBytes;
  yield { do: 'read', rows, span: hasRoom ? Math.min(span, at / 10, maxRuns - at) : 1, ms };
  // A holder that is emptied at its limit is judged by memory's peaks, so each reading needs a point.
  if (seen.claims.slice(-rows.length).some(({ limit }) => limit)) yield { do: 'measure' };
}

/**
 * Whether there is time, work and memory for this span, and for a window after it.
 * @param {Observations} seen
 * @param {Budget} budget
 * @param {{ span: number, windowMs: number }} need
 */
function canReach(seen, { maxRuns, maxMs }, { span, windowMs }) {
  const runMs = seen.workMs / seen.at;
  const ms = span * runMs;
  const bytes = span * totalRate(growing(seen).filter((one) => 'others' in one));
  return (
    seen.at + span < maxRuns * BOUNDS.reach.shareOfWork &&
    ms < maxMs * BOUNDS.reach.shareOfTime &&
    seen.elapsedMs + ms + 2 * (windowMs + VERDICT.minCleanSpan * runMs) < maxMs &&
    bytes <
      Math.min(
        BOUNDS.reach.bytes,
        seen.allowanceBytes * WINDOWS.shareOfAllowance - seen.growthBytes,
      )
  );
}

/**
 * Works until the limits that are within reach have been passed.
 * @param {Observations} seen
 * @param {Budget} budget
 * @param {number} windowMs What a window takes beyond its work.
 * @returns {Course}
 */
function* passLimits(seen, budget, windowMs) {
  // Beside a leak, a bound cannot change the verdict.
  while (countedAs(latestCauses(seen), 'leak').length === 0) {
    const spans = growing(seen)
      .flatMap(({ bound }) =>
        bound?.state === 'untested' && 'limit' in bound && bound.spanLeft > 0
          ? bound.spanLeft * BOUNDS.reach.margin + 1
          : [],
      )
      .filter((span) => canReach(seen, budget, { span, windowMs }));
    if (spans.length === 0) return;
    const end = seen.at + Math.round(Math.max(...spans));
    yield {
      do: 'work',
      span: end - seen.at,
      ms: budget.maxMs - seen.elapsedMs - 2 * windowMs,
      watchesRss: true,
    };
    // It ends early when memory has risen far, and then what is within reach is worked out anew.
    if (seen.at < end) yield { do: 'measure' };
    yield* readBounds(seen, budget);
  }
}

/**
 * What makes the next window a test of the lifetimes that were read, if there is time to wait them
 * out. A timer may release more than was read, so the window follows every holder that grows.
 * @param {Observations} seen
 * @param {Budget} budget
 * @param {number} windowMs
 * @returns {Partial<import('./steps').WindowPlan> | undefined}
 */
function planLongWait(seen, { maxMs }, windowMs) {
  const all = [
    ...growing(seen).filter(({ pattern }) => pattern !== 'sparse'),
    ...turningOver(seen).filter(({ row }) => dropsByAge(seen, row)),
  ];
  const spareMs = maxMs - seen.elapsedMs - 2 * windowMs;
  const waits = all
    .filter(({ bound }) => !bound || (bound.state === 'untested' && 'ms' in bound))
    .flatMap(({ row }) => claimsOn(seen, row).findLast((claim) => claim.lifetime)?.lifetime ?? [])
    .filter(isShortLived)
    .map(({ ms }) => ms)
    .filter((ms) => !seen.windows.some(({ waited }) => Number(waited?.ms) >= ms))
    .map((ms) => ms * BOUNDS.wait.margin + BOUNDS.wait.extraMs)
    .filter((ms) => ms < spareMs);
  if (waits.length === 0) return undefined;
  const waitMs = Math.max(...waits);
  return {
    waitMs,
    waitsFromRate: 0,
    ms: Math.min(BOUNDS.wait.workMs, spareMs - waitMs + windowMs / 2),
    waited: {
      ms: waitMs,
      holders: all.map(({ row, window }) => ({
        key: row.key,
        itemRate: sum(row.itemsByInterval) / window.span,
      })),
    },
    followedKeys: all.filter(({ pattern }) => pattern !== 'regrown').map(({ row }) => row.key),
  };
}

/**
 * Where work is cheap, goes on to the size of the largest caches, in case a bound could not be read.
 * @param {Observations} seen
 * @param {Budget} budget
 * @param {number} windowMs
 * @returns {Course}
 */
function* runOn(seen, budget, windowMs) {
  const leaks = countedAs(latestCauses(seen), 'leak');
  if (leaks.length === 0 || leaks.some((leak) => isSurelyUnbounded(seen, leak))) return;
  const { span: farthest, ms, bytes, steps } = BOUNDS.runOn;
  const rate = totalRate(leaks);
  const span = Math.min(
    Math.max(farthest - seen.at, seen.at),
    (ms * seen.at) / seen.workMs,
    bytes / rate,
  );
  if (seen.at > farthest || span < seen.at || !canReach(seen, budget, { span, windowMs })) return;
  for (const share of steps) {
    const end = seen.at + Math.round(span * share);
    yield { do: 'work', span: span * share, ms: 2 * ms * share, watchesRss: true };
    yield { do: 'measure' };
    if (seen.at < end || countedAs(latestCauses(seen), 'leak').length === 0) return;
  }
}

module.exports = { readBounds, passLimits, planLongWait, runOn };
