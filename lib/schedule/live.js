'use strict';
// When to look at a running process next, and when to stop. It has no clock and no process.
const { BOUNDS, JUDGE, LIVE } = require('../verdict/policy.js');
const { mayBeCache } = require('../verdict/verdict.js');

/** @typedef {import('../verdict/verdict.js').Decision} Decision */

/** The terms for a lifetime in a program that works at its own pace. */
const AT_OWN_PACE = { mostBytes: 10 * BOUNDS.largeBytes };

/**
 * @param {import('../verdict/looks').Look[]} looks
 * @param {number} minBytes
 * @returns {import('../verdict/looks').Terms}
 */
const liveTerms = (looks, minBytes) => ({
  minBytes,
  lifetimes: AT_OWN_PACE,
  // V8's code and feedback grow by less than this in a server that is warm.
  unheld: { minBytes: Math.max(minBytes, LIVE.minOutside.bytes) },
  minSpan: (looks[looks.length - 1].at - looks[0].at) / 2,
  isTooEarlyFor: {
    leak: looks.length <= JUDGE.parts.confirmed,
    clean: looks.length <= JUDGE.parts.confirmed,
  },
});

/**
 * Whether watching a running process for longer would most likely give the same verdict.
 * @param {Decision} decision
 * @param {number} seconds So far.
 * @param {number} allowedSeconds
 */
function isSure({ verdict, leaks, open, partLeaks, causes }, seconds, allowedSeconds) {
  const isHalfOver = seconds >= allowedSeconds / 2;
  // What has risen and stayed may be the first burst of a leak, and a bound in the code may fail.
  const hasRisen = causes.some(
    ({ excuse, status, trend: { turnsOver, grownBytes, survivorCount } }) =>
      !excuse &&
      (status === 'promised' ||
        (turnsOver
          ? survivorCount >= JUDGE.minSamples / 2 && grownBytes >= LIVE.min.bytes
          : grownBytes >= JUDGE.slightFactor * LIVE.min.bytes)),
  );
  if (verdict !== 'leak') return verdict === 'clean' && isHalfOver && !hasRisen;
  // Nothing says whether native code has a limit, and its samples take time to gather.
  if (partLeaks.length > 0 && !isHalfOver) return false;
  if (open.some(({ rate }) => rate > leaks[0]?.rate)) return false;
  return leaks.every((leak) => {
    const { trend, claims, bound } = leak;
    if (!mayBeCache(leak)) return isHalfOver || (trend.span >= LIVE.plainLeakSeconds && !bound);
    const { doubt, lifetime } = claims.at(-1) ?? {};
    return isHalfOver && doubt === 'some' && !lifetime && !trend.isSlowing;
  });
}

/**
 * Once one thread surely leaks, the others need not be proved clean.
 * @param {Decision[]} decisions One for each thread.
 * @param {{ seconds: number, allowedSeconds: number, canBeClean: boolean }} standing
 */
function areAllSure(decisions, { seconds, allowedSeconds, canBeClean }) {
  const leaking = decisions.filter(({ verdict }) => verdict === 'leak');
  if (leaking.length === 0 && !canBeClean) return false;
  return (leaking.length > 0 ? leaking : decisions).every((decision) =>
    isSure(decision, seconds, allowedSeconds),
  );
}

/**
 * The holder that seems to leak so far.
 * @param {Decision[]} decisions
 */
const suspectIn = (decisions) =>
  decisions
    .flatMap(({ causes }) => causes)
    .find(({ status, excuse }) => status === 'leak' && !excuse);

/**
 * The first looks come quickly, to find a suspect. They go on so only for one that can be sure early.
 * @param {{ startMs: number, tookMs: number, number: number, decisions: Decision[] }} look The last, counted from 1.
 * @param {number} forMs
 * @returns {number | undefined} When the next one should begin, if there is to be one.
 */
function nextLookMs({ startMs, tookMs, number, decisions }, forMs) {
  const { planned, quickMs, firstMs, shareOfElapsed, overLookTime } = LIVE.spacing;
  const suspect = suspectIn(decisions);
  const isPressing = number < JUDGE.parts.confirmed || (suspect && !mayBeCache(suspect));
  const wanted = Math.min(
    Math.max(Math.min(forMs / planned, firstMs), shareOfElapsed * startMs),
    isPressing ? Math.max(quickMs, startMs / 2) : Infinity,
  );
  // It leaves the process time to itself, unless there would then be too few looks for a verdict.
  const polite = Math.min(overLookTime * tookMs, forMs / (JUDGE.parts.alone + 2));
  const gapMs = Math.max(wanted, polite, tookMs);
  const leftMs = forMs - tookMs - startMs;
  // The time is nearly up. It is overrun only if there are still too few looks for a verdict.
  if (leftMs < gapMs / 2) return number > JUDGE.parts.alone ? undefined : startMs + gapMs;
  return startMs + (leftMs < 1.5 * gapMs ? leftMs : gapMs);
}

module.exports = { AT_OWN_PACE, areAllSure, liveTerms, nextLookMs, suspectIn };
