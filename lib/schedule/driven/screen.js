'use strict';
// The cheap first part of a hunt: runs, with a measurement now and then, until memory is flat or it
// is time to look at the holders.
const { slopeOf, totalsOf } = require('../../verdict/curve.js');
const { DRIVEN } = require('../../verdict/policy.js');
const { lastStretch, outsideGrowth } = require('./allowance.js');
const { isFlat } = require('./terms.js');

/** @typedef {import('./steps').Seen} Seen */

/**
 * While work is cheap the screen goes on, which lets larger caches fill and warm-up end.
 * @param {Seen} seen
 */
function isCheap({ looks, at, workMs, growthBytes }) {
  const isFaint = Math.abs(slopeOf(lastStretch(totalsOf(looks)))) < DRIVEN.faintRate;
  const ms = DRIVEN.cheapMs * (isFaint ? 1 : DRIVEN.shareOfBudget);
  return at < DRIVEN.spans.rare && workMs < ms && growthBytes < DRIVEN.windowBytes;
}

/**
 * @param {Seen} seen
 * @param {import('./steps').Budget} budget
 * @returns {import('./steps').Schedule}
 */
function* screen(seen, { warmup, minRuns, maxRuns, maxMs }) {
  const { shareOfBudget: share, spans } = DRIVEN;
  const least = warmup + (minRuns ?? spans.screen);
  const isOwed = () => minRuns !== undefined && seen.at < least;
  // The work that the user has asked for may take twice the screen's share.
  const left = maxRuns - warmup;
  const last =
    warmup +
    Math.max(share * left, Math.min(least - warmup, (minRuns ? 2 * share : 1 - share) * left));
  const msLeft = () => (isOwed() ? 2 : 1) * share * maxMs - seen.elapsedMs;
  const bytes = (1 - share) * seen.allowanceBytes;
  // Where each measurement takes seconds, it takes the fewest that put three into a stretch.
  const [firstSpan, ratio] = seen.isHeapLarge
    ? [spans.screen, Math.sqrt(DRIVEN.stretch) + 0.01]
    : [2 * spans.verdict, DRIVEN.ratio];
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
