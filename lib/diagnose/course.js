'use strict';
// When to look at a running process next, and when to stop. It has no clock and no process.
const { BOUNDS, LOOKS } = require('../verdict/policy.js');

/** @typedef {import('../verdict/look-verdict.js').Decision} Decision */

/**
 * Whether watching a running process for longer would most likely give the same verdict.
 * @param {Decision} decision
 * @param {number} seconds So far.
 * @param {number} allowedSeconds
 */
function isSure({ verdict, leaks, partLeaks, resourceLeaks, causes }, seconds, allowedSeconds) {
  const isHalfOver = seconds >= allowedSeconds / 2;
  // While a holder is excused only by a limit in its code, watching on may show that it exceeds it.
  if (verdict !== 'leak')
    return verdict === 'clean' && isHalfOver && causes.every(({ status }) => status !== 'claimed');
  // Nothing says whether native code has a limit, and its samples take time to gather.
  if (partLeaks.length + resourceLeaks.length > 0 && !isHalfOver) return false;
  if (leaks.length === 0) return true;
  if (causes.some(({ status, rate }) => status === 'open' && rate > leaks[0].rate)) return false;
  return leaks.every(({ trend: { onlyGains, span, holding, grownBytes } }) => {
    // How long the holder took to reach its size, at this rate. If that is well over the longest
    // lifetime that is excused, any entries that expire would have begun to by now.
    const ageMs = (1000 * span * holding.bytes) / grownBytes;
    return onlyGains
      ? span >= LOOKS.plainLeakSeconds
      : isHalfOver && ageMs > LOOKS.lifetimeMargin * BOUNDS.maxLifetimeMs;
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
 * @param {{ startMs: number, tookMs: number, number: number }} look The last, counted from 1.
 * @param {number} forMs
 * @returns {number | undefined} When the next one should begin, if there is to be one.
 */
function nextLookMs({ startMs, tookMs, number }, forMs) {
  const { planned, firstMs, shareOfElapsed, overLookTime } = LOOKS.spacing;
  const wanted = Math.max(Math.min(forMs / planned, firstMs), shareOfElapsed * startMs);
  // It leaves the process time to itself, unless there would then be too few looks for a verdict.
  const polite = Math.min(overLookTime * tookMs, forMs / (LOOKS.steps.alone + 2));
  const gapMs = Math.max(wanted, polite, tookMs);
  const leftMs = forMs - tookMs - startMs;
  // The time is nearly up. It is overrun only if there are still too few looks for a verdict.
  if (leftMs < gapMs / 2) return number > LOOKS.steps.alone ? undefined : startMs + gapMs;
  return startMs + (leftMs < 1.5 * gapMs ? leftMs : gapMs);
}

module.exports = { areAllSure, nextLookMs };
