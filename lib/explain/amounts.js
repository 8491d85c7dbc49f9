'use strict';
// What a leak keeps for each unit of work, by class.
const { sum } = require('../groups.js');
const { restoreClassName } = require('../source/path-names.js');

/** @typedef {import('../verdict/causes.js').Cause} Cause */
/** @typedef {(import('../types').Leak['kept'][0] & { origin?: import('../types').Frame | null })[]} Kept */

/** Two amounts agree if the smaller is this part of the larger. */
const AGREEING_SHARE = 3 / 4;
/** Fewer objects were made once, as the holder's new table is, and have no rate. */
const LEAST_COUNT = 3;

/**
 * A census counts the classes of all that a holder has. That tells what the leak keeps only if the
 * leak accounts for the holder.
 * @param {Cause} cause
 * @param {number} rate
 * @returns {Kept | undefined}
 */
function keptByCount({ row: { classes = [], kept }, trend }, rate) {
  const heldBytes = sum(classes.map(({ bytes }) => bytes));
  const span = trend.curve.at(-1)?.at ?? 0;
  if (heldBytes === 0 || rate * span < AGREEING_SHARE * heldBytes) return undefined;
  // The leak may have begun late, or its holder may have been emptied once.
  const isWholeSpan = heldBytes >= AGREEING_SHARE * rate * span;
  const countScale = isWholeSpan ? 1 / span : rate / heldBytes;
  // The last row is of all the other classes.
  return classes.slice(0, -1).map(({ name, count, bytes }) => ({
    name,
    origin: kept.find((sampled) => sampled.name === name)?.origin,
    ...(count >= LEAST_COUNT && { countPerRun: count * countScale }),
    bytesPerRun: bytes * Math.min(countScale, rate / heldBytes),
  }));
}

/**
 * @param {Cause} cause
 * @param {import('../source/sources.js').Sources} sources
 * @returns {Pick<import('../types').Leak, 'kept' | 'externalBytesPerRun'>}
 */
function amountsOf(cause, sources) {
  const { row, others, span, trend, rate } = cause;
  // The rate smooths out the steps in which storage grows, and the classes should add up to it.
  const ownRate = others.reduce((left, other) => left - other.rate, rate);
  const scale = ownRate / Math.max(1, row.bytesDelta, sum(row.kept.map(({ bytes }) => bytes)));
  // Where most entries are dropped, the row has young ones too, and those are no part of the leak.
  const countScale = trend.survivorRate > 0 && scale * span < 1 / 2 ? scale : 1 / span;
  const externalRate =
    row.externalBytesDelta * countScale +
    sum(others.map((other) => other.row.externalBytesDelta / other.span));
  const kept =
    keptByCount(cause, ownRate) ??
    row.kept.map(({ name, origin, count, isCountSure, bytes }) => ({
      name,
      origin,
      ...(isCountSure && count >= LEAST_COUNT && { countPerRun: count * countScale }),
      bytesPerRun: bytes * scale,
    }));
  return {
    externalBytesPerRun: Math.min(rate, Math.max(0, externalRate)),
    kept: kept.map(({ name, origin = null, ...amounts }) => ({
      name: restoreClassName(sources, name, origin),
      ...amounts,
    })),
  };
}

module.exports = { amountsOf };
