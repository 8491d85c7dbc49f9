'use strict';
// How one holder grew within one window: in which pattern, and at what rate.
const { sum } = require('./curve.js');
const { HOLDER } = require('./policy.js');
const { keepsUp } = require('./steady.js');
const { kindOf } = require('./structures.js');

/** @typedef {import('./observations').Row} Row */
/** @typedef {import('./observations').Window} Window */
/**
 * How a holder grew within one window.
 * - steady: it kept objects from every interval, at an even rate, and dropped hardly any.
 * - uneven: it kept objects from the first interval on, but not like that.
 * - recent: all that it kept is from the later intervals, as in a cache or a batch.
 * - regrown: it has no new objects to speak of, but something of it was replaced by a larger one.
 * - sparse: it kept a few objects, too few to see a rate in, and dropped none.
 * - full: it dropped as many objects as it took.
 * @typedef {'steady' | 'uneven' | 'recent' | 'regrown' | 'sparse' | 'full'} Pattern
 */

/**
 * What was made after the wait has had no time to expire, and is left out.
 * @param {Row} row
 */
const itemsOf = (row) => row.itemsByInterval.slice(0, -1);

/** @type {(row: Row, window: Window) => boolean} */
const isFollowed = ({ key }, { followedKeys = [] }) => followedKeys.includes(key);

/**
 * A followed holder's entries that outlived the wait. Those made during it count too, as when a timer
 * starts itself again, beyond what the little work after it accounts for.
 * @param {Row} row
 * @param {Window} window
 */
function survivorsOf(row, { waited, spans }) {
  const itemRate = waited?.holders.find(({ key }) => key === row.key)?.itemRate ?? 0;
  const fresh = HOLDER.maxSteppedSlowdown * Math.ceil(itemRate) * spans[spans.length - 1];
  return sum(itemsOf(row)) + Math.max(0, Number(row.itemsByInterval.at(-1)) - fresh);
}

/**
 * What a holder took and what it dropped, without its storage.
 * @param {Row} row
 * @param {Window} window
 */
function turnoverOf(row, window) {
  const diedBytes = isFollowed(row, window) ? 0 : row.diedBytes - row.storeBytesBefore;
  const bornBytes = row.bornBytes - row.storeBytesAfter;
  return { bornBytes, diedBytes, dropsLittle: diedBytes <= HOLDER.maxSteadyTurnover * bornBytes };
}

/**
 * @param {Row} row
 * @param {Window} window
 * @returns {Pattern}
 */
function patternOf(row, window) {
  const items = itemsOf(row);
  const spans = window.spans.slice(0, -1);
  const { bornBytes, diedBytes, dropsLittle } = turnoverOf(row, window);
  const { diedShare, countShare, minItems } = HOLDER.turnover;
  if (
    sum(items) >= minItems &&
    diedBytes >= diedShare * bornBytes &&
    row.countDelta <= countShare * sum(items)
  )
    // An array can grow without end although its slots are emptied. A table cannot.
    return row.holder.container === 'Array' && row.storeBytesAfter > row.storeBytesBefore
      ? 'regrown'
      : 'full';
  const hasFewItems =
    sum(items) > 0 &&
    sum(items) < Math.min(HOLDER.sparseItems, sum(spans) / 2) &&
    dropsLittle &&
    bornBytes > row.bytesDelta / 2 &&
    // A census does not see a string's old text die when it is flattened.
    !(kindOf(row) === 'string' && sum(items.slice(0, -1)) === 0);
  // Few samples of a few bytes do not mean few objects, and only the bytes can be compared.
  const isSparse = hasFewItems && bornBytes >= HOLDER.sparseItems * (window.samplingInterval ?? 0);
  if (sum(items) <= HOLDER.maxReplacedItems) return isSparse ? 'sparse' : 'regrown';
  if (items[0] === 0 && !hasFewItems) return 'recent';
  const isEven = items.every((count, at) => keepsUp(count, (sum(items) * spans[at]) / sum(spans)));
  const isSustained = keepsUp(
    sum(items.slice(2)),
    (sum(items.slice(0, 2)) * sum(spans.slice(2))) / sum(spans.slice(0, 2)),
  );
  const isEnough = sum(items) >= Math.min(HOLDER.minSteadyItems, sum(spans));
  if (
    items[0] > 0 &&
    isEven &&
    isSustained &&
    dropsLittle &&
    isEnough &&
    items.filter(Boolean).length > 2
  )
    return 'steady';
  return isSparse ? 'sparse' : 'uneven';
}

/**
 * Storage grows in steps, so its change within a window can be far from its rate. If it has grown
 * with the work from the start, its size says more.
 * @param {Row} row
 * @param {Window} window
 */
function rateOf(
  { bytesDelta, storeBytesBefore, storeBytesAfter, itemsByInterval },
  { from, span },
) {
  const storeDelta = storeBytesAfter - storeBytesBefore;
  let storeRate = storeDelta / span;
  if (storeBytesBefore > 0 && storeDelta > 0) {
    const bySize = (storeBytesBefore + storeBytesAfter) / (2 * from + span);
    if (bySize <= HOLDER.maxStoreRateRatio * storeRate) storeRate = bySize;
    if (sum(itemsByInterval) > span / 2)
      storeRate = Math.min(storeRate, (HOLDER.maxStoreBytesPerItem * sum(itemsByInterval)) / span);
  }
  return (bytesDelta - storeDelta) / span + storeRate;
}

module.exports = { isFollowed, itemsOf, patternOf, rateOf, survivorsOf, turnoverOf };
