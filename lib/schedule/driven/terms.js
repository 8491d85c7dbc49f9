'use strict';
// The terms on which a hunt is judged, given how far it has got.
const { slopeOf, totalsOf } = require('../../verdict/curve.js');
const { comparable, hasLevels } = require('../../verdict/holders.js');
const { BOUNDS, DRIVEN, PARTS } = require('../../verdict/policy.js');
const { decide } = require('../../verdict/verdict.js');
const { lastStretch, outsideRate } = require('./allowance.js');

/** @typedef {import('./steps').Seen} Seen */
/** @typedef {import('./steps').Budget} Budget */

/**
 * Whether a curve's last stretch neither rises nor falls. A fall could hide a rise.
 * @param {{ at: number, bytes: number }[]} curve
 */
function isLevel(curve) {
  const points = lastStretch(curve);
  const bytes = points.map((point) => point.bytes);
  const span = points[points.length - 1].at - points[0].at;
  const minBytes = Math.max(DRIVEN.min.bytes, DRIVEN.min.rate * span);
  return points.length > 2 && Math.max(...bytes) - Math.min(...bytes) <= minBytes;
}

/**
 * Whether memory is level, over as much work as is affordable. Then no holder needs a look.
 * @param {Seen} seen
 */
function isFlat({ looks }) {
  const { rare, screen, window } = DRIVEN.spans;
  const windowsFrom = looks.findIndex(({ levels }) => levels);
  const screened = windowsFrom < 0 ? looks : looks.slice(0, windowsFrom);
  const { at = 0, workMs = 0 } = /** @type {{ at?: number, workMs?: number }} */ (
    screened.at(-1) ?? {}
  );
  const isEnough =
    at >= rare ||
    (at >= screen && workMs >= DRIVEN.cheapMs) ||
    (at >= window && workMs >= DRIVEN.dearMs);
  return isEnough && isLevel(totalsOf(screened));
}

/**
 * The runs that the looks at the holders cover, and whether they are too few to be sure of seeing
 * a step in the size of a Map or an array.
 * @param {Seen} seen
 */
function reachOf({ looks }) {
  const judged = comparable(looks);
  const span = hasLevels(looks) ? judged[judged.length - 1].at - judged[0].at : 0;
  return { span, isShort: span > 0 && span < judged[0].at };
}

/**
 * @param {Seen} seen
 * @param {Budget} budget
 * @returns {import('../../verdict/looks').Terms}
 */
function termsOf(seen, { warmup, minRuns, expiryMs, toleratedBytesPerRun }) {
  const { at, workMs, looks } = seen;
  const isOwed = minRuns !== undefined && at < warmup + minRuns;
  /** @param {number} span */
  const isEnough = (span) =>
    span >= DRIVEN.spans.verdict ||
    (span >= DRIVEN.spans.verdict / 5 && (span * workMs) / at >= DRIVEN.dearMs);
  const { span, isShort } = reachOf(seen);
  const usedBytes = Math.max(seen.growthBytes, outsideRate(seen) * at);
  return {
    minBytes: DRIVEN.min.bytes,
    minRate: DRIVEN.min.rate,
    unheld: { minBytes: PARTS.unheldBytes, minRate: DRIVEN.minUnheldRate },
    expiryMs,
    isTooEarlyFor: {
      leak: isOwed || !isEnough(at),
      clean: isOwed || !(span > 0 ? isEnough(span) : isFlat(seen)),
    },
    // Spare room in storage can hide as much as all memory grew while the work doubled.
    unseenRate: isShort ? slopeOf(lastStretch(totalsOf(looks))) : 0,
    lifetimes: { mostBytes: BOUNDS.largeBytes, perSecond: BOUNDS.runsPerSecond },
    toleratedRate: toleratedBytesPerRun,
    ...(usedBytes > seen.allowanceBytes / 2 && { threat: 'near' }),
  };
}

/** @type {(seen: Seen, budget: Budget) => import('../../verdict/verdict.js').Decision} */
const decideHunt = (seen, budget) => decide(seen, termsOf(seen, budget));

module.exports = { decideHunt, isFlat, isLevel, reachOf };
