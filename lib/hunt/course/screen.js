'use strict';
// The cheap first part of a hunt: runs, with a measurement now and then, until memory is flat or it
// is time for snapshots.
const { outsideGrowth } = require('../../verdict/allowance.js');
const { isFlat, lastStretch, slopeOf } = require('../../verdict/curve.js');
const { CURVE, SCREEN } = require('../../verdict/policy.js');

/** @typedef {import('../../verdict/observations').Observations} Observations */

/** @param {Observations} seen */
function isCheap({ curve, at, workMs, growthBytes }) {
  const { cheap } = SCREEN;
  const isFaint = Math.abs(slopeOf(lastStretch(curve))) < CURVE.faintRate;
  return (
    at < cheap.span && workMs < (isFaint ? cheap.faintMs : cheap.ms) && growthBytes < cheap.bytes
  );
}

/**
 * @param {Observations} seen
 * @param {import('./steps').Budget} budget
 * @returns {import('./steps').Course}
 */
function* screen(seen, { warmup, minRuns, maxRuns, maxMs }) {
  const least = warmup + (minRuns ?? SCREEN.leastSpan);
  const isOwed = () => minRuns !== undefined && seen.at < least;
  const last =
    warmup +
    Math.max(
      (maxRuns - warmup) * SCREEN.shareOfBudget,
      Math.min(least - warmup, (maxRuns - warmup) * 0.7),
    );
  const bytes = seen.allowanceBytes * SCREEN.shareOfAllowance;
  const msLeft = () =>
    maxMs * (isOwed() ? SCREEN.shareForMinRuns : SCREEN.shareOfBudget) - seen.elapsedMs;
  const { firstSpan, ratio } = seen.isHeapLarge ? SCREEN.large : SCREEN;
  if (warmup > 0) yield { do: 'work', span: warmup, ms: msLeft(), bytes };
  for (let next = seen.at + Math.min(firstSpan, last / 8); ; next = seen.at * ratio) {
    yield {
      do: 'work',
      span: Math.min(next, last, seen.at < least ? least : Infinity) - seen.at,
      ms: Math.min(msLeft(), Math.max(maxMs / 30, seen.workMs * (ratio - 1) * 2)),
      bytes,
      watchesRss: true,
    };
    yield { do: 'measure' };
    const isOver =
      seen.at >= Math.floor(last) ||
      msLeft() <= 0 ||
      Math.max(seen.growthBytes, outsideGrowth(seen)) >= bytes;
    if (isOver || (isFlat(seen) && !isOwed()) || (seen.at >= least && !isCheap(seen))) return;
  }
}

module.exports = { screen };
