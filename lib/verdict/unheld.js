'use strict';
// Growth that no holder accounts for: in a part of memory that snapshots do not show, or in V8's
// own structures.
const { lastStretch, since, slopeOf, sum, until } = require('./curve.js');
const { UNHELD } = require('./policy.js');
const { steadyRate } = require('./steady.js');

/** @typedef {import('./observations').Observations} Observations */
/** @typedef {import('./observations').Point} Point */
/** @typedef {import('../types').MemoryPart} MemoryPart */

/**
 * The rate at which a part grew steadily before the first window, or 0.
 * @param {Observations} seen
 * @param {MemoryPart} part
 */
const suspectedRate = ({ parts }, part) =>
  steadyRate(
    lastStretch(parts).map((reading) => ({ at: reading.at, bytes: reading[part] })),
    UNHELD.minBytes[part],
  );

/**
 * Whether the last round of a trial grew far less than was suspected.
 * @param {Point[]} points
 * @param {number} suspected
 */
const isCleared = (points, suspected) =>
  points.length > 1 && slopeOf(points.slice(-2)) < suspected * UNHELD.clearingShare;

/**
 * Each part's rate, and the parts in which a trial has confirmed a leak.
 * @param {Observations} seen
 */
function growthOfParts(seen) {
  const names = /** @type {MemoryPart[]} */ (Object.keys(UNHELD.minBytes));
  const rates = /** @type {Record<MemoryPart, number>} */ (
    Object.fromEntries(names.map((part) => [part, suspectedRate(seen, part)]))
  );
  /** @type {import('./observations').Trial['part'][]} */
  const confirmed = [];
  for (const { part, points } of seen.trials) {
    const rate = steadyRate(points, UNHELD.minConfirmedBytes);
    if (isCleared(points, rates[part])) {
      rates[part] = 0;
    } else if (rate > 0) {
      rates[part] = rate;
      confirmed.push(part);
    }
  }
  return { rates, confirmed };
}

/**
 * @param {Point[]} wholeCurve
 * @param {import('./observations').Window} window
 */
function strayRateIn(wholeCurve, { from, span, rows }) {
  const curve = until(wholeCurve, from + span);
  const heldBytes = sum(rows.map((row) => (row.isInternal ? 0 : row.bytesDelta)));
  // By the slower of two intervals, since a snapshot itself can leave one step of V8's tables behind.
  const within = since(curve, from + 1);
  // And by the whole window, which starts and ends with expired entries gone.
  const slopes = [within.slice(0, 2), within.slice(1, 3), since(curve, from)].map(slopeOf);
  return Math.min(...slopes) - heldBytes / span;
}

/**
 * The rate at which the heap keeps growing without any holder, or 0. It rules out a clean verdict.
 * @param {Observations} seen
 */
function strayRate({ curve, windows }) {
  const [latest = 0, earlier = 0] = windows
    .slice(-2)
    .reverse()
    .map((window) => strayRateIn(curve, window));
  const isNotable =
    latest > UNHELD.strayRate && latest * Number(windows.at(-1)?.span) > UNHELD.strayBytes;
  return isNotable && latest > earlier / 2 ? latest : 0;
}

module.exports = { suspectedRate, isCleared, growthOfParts, strayRate };
