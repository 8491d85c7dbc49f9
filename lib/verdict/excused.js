'use strict';
// The growth that was seen and is not counted.
const { JUDGE } = require('./policy.js');

/** @typedef {import('./causes.js').Cause} Cause */
/** @typedef {import('../types').Excuse} Excuse */
/** @typedef {{ row?: import('./looks').Row, bytes: number, because: Excuse }} Excused Warm-up has no row. */

/**
 * @param {Cause} cause
 * @param {boolean} isTolerated
 * @returns {Excuse}
 */
function excuseFor({ excuse, status, rate, bound, trend }, isTolerated) {
  if (excuse) return { code: excuse };
  if (bound && (status === 'promised' || (status === 'bounded' && bound.state === 'kept'))) {
    const ceiling = {
      ceilingBytes: Math.round(bound.ceilingBytes),
      isTested: bound.state === 'kept',
    };
    return 'limit' in bound
      ? { code: 'limit', limit: bound.limit, ...ceiling }
      : {
          code: 'expires',
          ms: Math.round(bound.ms),
          ...(bound.perSecond && { perSecond: bound.perSecond }),
          ...ceiling,
        };
  }
  if (status !== 'bounded')
    return isTolerated
      ? { code: 'tolerated', rate }
      : { code: 'unconfirmed', ...(trend.isSlight && { isOneRise: true }) };
  if (trend.ceilingBytes) return { code: 'filling', ceilingBytes: Math.round(trend.ceilingBytes) };
  return { code: trend.turnsOver ? 'turnsOver' : 'levelled' };
}

/**
 * @param {Cause[]} causes Those that the verdict does not name.
 * @param {Cause[]} tolerated
 * @returns {Excused[]}
 */
const listExcused = (causes, tolerated) =>
  causes.flatMap((cause) => {
    const { row, trend, status, excuse } = cause;
    const bytes = Math.round(
      Math.max(0, trend.grownBytes, row.bytesDelta, trend.turnsOver ? trend.bornBytes : 0),
    );
    const isWarmUp =
      bytes < JUDGE.notableBytes &&
      (status === 'bounded' || (status === 'open' && !excuse && !tolerated.includes(cause)));
    return isWarmUp ? [] : { row, bytes, because: excuseFor(cause, tolerated.includes(cause)) };
  });

/**
 * Growth that ended before the first look at the holders has none to name.
 * @param {import('./looks').Look[]} looks
 * @param {number} leakRate Of what still grows.
 * @returns {Excused[]}
 */
function earlyGrowth(looks, leakRate) {
  const last = looks.find(({ levels }) => levels) ?? looks[looks.length - 1];
  const leaked = leakRate * (last.at - looks[0].at);
  const bytes = Math.round(last.totalBytes - looks[0].totalBytes - leaked);
  return bytes > Math.max(JUDGE.notableBytes, leaked / 2)
    ? [{ bytes, because: { code: 'warmUp', span: last.at } }]
    : [];
}

module.exports = { earlyGrowth, listExcused };
