'use strict';
// What a hunt does between windows to tell a bound from a leak. It reads the code of the holders that
// grow, and then runs on or waits for as long as that gives it reason to.
const { dueAt } = require('../../verdict/bounds.js');
const { totalRate } = require('../../verdict/curve.js');
const { BOUNDS, DRIVEN, JUDGE } = require('../../verdict/policy.js');
const { decideHunt } = require('./terms.js');

/** @typedef {import('./steps').Seen} Seen */
/** @typedef {import('./steps').Budget} Budget */
/** @typedef {import('./steps').Schedule} Schedule */
/** @typedef {import('../../verdict/findings.js').Finding} Finding */

/**
 * @param {Seen} seen
 * @param {Budget} budget
 * @returns {Finding[]} Those that count and have not levelled off, each with its own rate.
 */
const growing = (seen, budget) =>
  decideHunt(seen, budget)
    .causes.filter(({ excuse }) => !excuse)
    .flatMap((cause) => [{ ...cause, rate: cause.trend.rate }, ...cause.others])
    .filter(({ status, trend }) => status !== 'bounded' && !trend.isSlight);

/** @param {Finding} finding */
const isLeak = ({ status }) => status === 'leak';

/**
 * Whether a leak might still have a bound. One that drops most of what it takes has shown its bound at work.
 * @param {Finding} finding
 */
const isInDoubt = ({ status, bound, trend, intakeRate = 0 }) =>
  status === 'leak' && !bound && (trend.isSlowing || JUDGE.maxSlowdown * trend.rate >= intakeRate);

/**
 * Reads the code of the holders that have not been read yet, and again where a limit has been passed.
 * @param {Seen} seen
 * @param {Budget} budget
 * @returns {Schedule}
 */
function* readBounds(seen, budget) {
  const holders = growing(seen, budget)
    .filter(
      ({ status, trend }) =>
        status !== 'open' || trend.survivorRate > 0 || trend.grownBytes >= JUDGE.notableBytes,
    )
    .slice(0, BOUNDS.mostHolders)
    .filter(({ claims }) => {
      const last = claims.at(-1);
      return !last || (Number(last.limit?.spanLeft) > 0 && dueAt(last) <= seen.at);
    });
  if (holders.length === 0) return;
  const hasRoom = seen.elapsedMs < budget.maxMs && seen.growthBytes < seen.allowanceBytes;
  // That is enough work to tell a count's pace to within a few percent.
  const span = Math.min(DRIVEN.spans.screen, seen.at / 10, budget.maxRuns - seen.at);
  yield { do: 'read', holders, span: hasRoom ? span : 1, ms: DRIVEN.cheapMs / 6 };
}

/**
 * How many more runs there are time, runs and memory for, with a window after them.
 * @param {Seen} seen
 * @param {Budget} budget
 * @param {{ ms: number, windowMs: number, rate: number }} need
 */
function affordableSpan(seen, { maxRuns, maxMs }, { ms, windowMs, rate }) {
  const runMs = seen.workMs / seen.at;
  const share = 1 - DRIVEN.shareOfBudget;
  const spareMs = maxMs - seen.elapsedMs - 2 * (windowMs + DRIVEN.spans.window * runMs);
  const spareBytes = share * (seen.allowanceBytes - seen.growthBytes);
  return Math.min(
    share * (maxRuns - seen.at),
    Math.min(ms, spareMs) / runMs,
    Math.min(DRIVEN.reachBytes, spareBytes) / rate,
  );
}

/**
 * Where the runs should go on to, in case these holders stop growing on the way.
 * @param {Seen} seen
 * @param {Finding[]} findings
 * @param {(ms: number) => number} farthestIn
 * @param {number} longMs
 */
function goalOf(seen, findings, farthestIn, longMs) {
  const leaks = findings.filter(isLeak);
  const farthest = farthestIn(longMs);
  // Beside a leak, a limit cannot change the verdict.
  const ofLimits = (leaks.length > 0 ? [] : findings).flatMap(({ bound, claims }) => {
    const first = claims.find(({ limit }) => limit);
    if (!first || !bound || bound.state === 'kept') return [];
    const beyond = [DRIVEN.stretch * BOUNDS.margin, BOUNDS.margin ** 2].map(
      (factor) => factor * dueAt(first),
    );
    return beyond.find((at) => at <= farthest) ?? [];
  });
  const ofLeaks = leaks
    .filter((leak) => isInDoubt(leak) && leak.rate >= JUDGE.outsideShare * leaks[0].rate)
    .map(({ claims, trend }) => {
      const { doubt = 'much', mayBeMemo = false } = claims.at(-1) ?? {};
      const isLikely = doubt === 'much' || (mayBeMemo && trend.isSlowing);
      if (!isLikely && doubt === 'none' && !mayBeMemo) return 0;
      const at = Math.min(
        DRIVEN.spans.cache,
        farthestIn(isLikely ? Math.min(longMs, DRIVEN.doubtMs) : DRIVEN.cheapMs),
      );
      return at > DRIVEN.ratio * seen.at ? at : 0;
    });
  return Math.max(0, ...ofLimits, ...ofLeaks);
}

/**
 * Runs on with measurements of the total alone, until memory stops growing or the goal is reached.
 * @param {Seen} seen
 * @param {Budget} budget
 * @param {number} windowMs What a window takes beyond its work.
 * @returns {Schedule}
 */
function* runOn(seen, budget, windowMs) {
  const findings = growing(seen, budget);
  const need = { windowMs, rate: totalRate(findings) };
  const longMs = DRIVEN.shareOfBudget * budget.maxMs;
  const farthestIn = (/** @type {number} */ ms) =>
    seen.at + affordableSpan(seen, budget, { ...need, ms });
  const goal = Math.floor(goalOf(seen, findings, farthestIn, longMs));
  const endMs = seen.elapsedMs + BOUNDS.margin * longMs;
  // The last step is short, so that it lies beyond a bound that is near the goal.
  for (let steps = Math.ceil(Math.log2(goal / seen.at)) + 1; seen.at < goal; steps--) {
    const next = steps > 1 ? goal / DRIVEN.ratio / 2 ** (steps - 2) : goal;
    if (next <= seen.at) continue;
    yield { do: 'work', span: next - seen.at, ms: endMs - seen.elapsedMs, watchesRss: true };
    const isCutShort = seen.at < Math.floor(next);
    yield { do: 'measure' };
    if (isCutShort || growing(seen, budget).some(({ isOutdated }) => isOutdated)) break;
  }
  if (goal > 0) yield* readBounds(seen, budget);
}

/**
 * Waits for a timer that may sweep a holder in a way that could not be read.
 * @param {Seen} seen
 * @param {Budget} budget
 * @returns {Generator<import('./steps').Step, number, void>} How long it took for memory to fall, or 0.
 */
function* waitOn(seen, budget) {
  const startMs = seen.elapsedMs;
  const swept = () =>
    growing(seen, budget).filter((one) => isLeak(one) && !one.bound && one.claims.at(-1)?.hasTimer);
  if (swept().length === 0) return 0;
  const mostMs = Math.min(
    DRIVEN.doubtMs - seen.waitedMs,
    (budget.maxMs - startMs) / 3,
    // If most entries have gone, the others may only have been too young for that sweep.
    swept().some(isInDoubt) ? Infinity : DRIVEN.stretch * seen.waitedMs,
  );
  while (seen.elapsedMs - startMs + DRIVEN.cheapMs < mostMs) {
    yield { do: 'wait', ms: DRIVEN.cheapMs };
    yield { do: 'measure' };
    if (swept().length === 0) return seen.elapsedMs - startMs;
  }
  return 0;
}

/**
 * How long a window would have to wait to test the lifetimes that were read, if there is time for it.
 * @param {Seen} seen
 * @param {Budget} budget
 * @param {number} windowMs
 */
function waitForLifetimes(seen, budget, windowMs) {
  const findings = decideHunt(seen, budget).causes.filter(({ excuse }) => !excuse);
  const waits = (findings.some(isLeak) ? [] : findings)
    .flatMap(({ bound }) =>
      bound &&
      'ms' in bound &&
      bound.state !== 'tooLarge' &&
      (bound.ms > seen.waitedMs || bound.state === 'unsure')
        ? bound.ms
        : [],
    )
    .map((ms) => ms + Math.min(DRIVEN.cheapMs, (BOUNDS.margin - 1) * (ms + DRIVEN.cheapMs)))
    .filter((ms) => ms < budget.maxMs - seen.elapsedMs - windowMs);
  return Math.max(0, ...waits);
}

module.exports = { growing, readBounds, runOn, waitForLifetimes, waitOn };
