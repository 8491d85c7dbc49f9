'use strict';
// The growth that was seen and is not counted.
const { isDeepStrictEqual } = require('node:util');
const { until } = require('./curve.js');
const { VERDICT } = require('./policy.js');

/** @typedef {import('./causes.js').Cause} Cause */
/** @typedef {import('../types').Excuse} Excuse */
/** @typedef {{ row?: import('./observations').Row, bytes: number, because: Excuse }} Excused Warm-up has no row. */

/** @type {(a: { row?: Cause['row'] }, b: { row: Cause['row'] }) => boolean} */
const haveOneName = (a, b) => isDeepStrictEqual(a.row?.holder, b.row.holder);

/**
 * @param {Cause} cause
 * @param {{ isLatest: boolean, isTolerated: boolean }} standing
 * @returns {Excuse}
 */
function excuseFor({ excuse, status, pattern, rate, bound, row }, { isLatest, isTolerated }) {
  if (excuse) return { code: excuse };
  if (status === 'claimed' && bound) {
    const ceiling = {
      ceilingBytes: Math.round(Math.max(rate * bound.span, row.bytesDelta)),
      isTested: bound.state === 'kept',
    };
    return 'limit' in bound
      ? { code: 'limit', limit: bound.limit, ...ceiling }
      : { code: 'expires', ms: Math.round(bound.ms), ...ceiling };
  }
  if (isTolerated) return { code: 'tolerated', rate };
  if (isLatest && status === 'open') return { code: 'unconfirmed' };
  return { code: pattern === 'recent' || pattern === 'full' ? 'turnsOver' : 'levelled' };
}

/**
 * @param {Cause[][]} history
 * @param {{ reported: Cause[], tolerated: Cause[] }} latest
 * @returns {Excused[]} Largest first.
 */
function listExcused(history, { reported, tolerated }) {
  /** @type {Excused[]} */
  const list = [];
  const named = reported.flatMap((cause) => [cause, ...cause.others]);
  for (const cause of history.flat()) {
    const { row } = cause;
    const isTolerated = tolerated.includes(cause);
    const isWarmUp =
      row.bytesDelta < VERDICT.notableBytes &&
      !cause.excuse &&
      !isTolerated &&
      cause.status !== 'leak' &&
      cause.status !== 'claimed';
    if (isWarmUp || named.some((other) => haveOneName(other, cause))) continue;
    const because = excuseFor(cause, {
      isLatest: history[history.length - 1].includes(cause),
      isTolerated,
    });
    const known = list.find((other) => haveOneName(other, cause));
    if (!known) list.push({ row, bytes: row.bytesDelta, because });
    else {
      // That a holder has reached the limit which was read says more than that it has levelled off.
      const keepsBound = 'ceilingBytes' in known.because && cause.status === 'bounded';
      Object.assign(known, { row, bytes: known.bytes + row.bytesDelta }, keepsBound || { because });
    }
  }
  return list.sort((a, b) => b.bytes - a.bytes);
}

/**
 * Growth that ended before the first window has no holder to name.
 * @param {import('./observations').Observations} seen
 * @param {number} leakRate Of what still grows.
 * @returns {Excused[]}
 */
function earlyGrowth({ curve, windows, at }, leakRate) {
  const last = until(curve, windows[0]?.from ?? at).at(-1) ?? curve[0];
  const leaked = leakRate * (last.at - curve[0].at);
  const bytes = Math.round(last.bytes - curve[0].bytes - leaked);
  return bytes > Math.max(VERDICT.notableBytes, leaked / 2)
    ? [{ bytes, because: { code: 'warmUp', span: last.at } }]
    : [];
}

module.exports = { earlyGrowth, excuseFor, listExcused };
