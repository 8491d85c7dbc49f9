'use strict';
// The test that every leak has to pass: each part of the work has left something behind, and the
// later parts no less than the earlier ones.
const { sum } = require('../groups.js');
const { JUDGE } = require('./policy.js');

/** @typedef {{ span: number, bytes: number }} Gain What some work has left behind. */

/** @type {(gains: Gain[]) => Gain} */
const totalOf = (gains) => ({
  span: sum(gains.map(({ span }) => span)),
  bytes: sum(gains.map(({ bytes }) => bytes)),
});

/** @param {Gain} gain */
const rateOf = ({ span, bytes }) => (span > 0 ? bytes / span : 0);

/** @param {number} count */
const evenShares = (count) => new Array(count).fill(1);

/**
 * Joins neighbours into parts, whose spans are as near as can be to these shares of the whole.
 * @param {Gain[]} gains At least one for each share.
 * @param {number[]} shares
 */
function divide(gains, shares) {
  const spanOfShare = totalOf(gains).span / sum(shares);
  let [end, shortfall] = [0, 0];
  return shares.map((share, at) => {
    const [start, latest] = [end, gains.length - (shares.length - 1 - at)];
    shortfall += share * spanOfShare;
    do shortfall -= gains[end++].span;
    while (end < latest && (at === shares.length - 1 || shortfall >= gains[end].span / 2));
    return totalOf(gains.slice(start, end));
  });
}

/**
 * Whether a gain is at least what this rate would leave, allowing for chance.
 * @param {Gain} gain
 * @param {number} rate
 * @param {number} grainBytes What one counted entry or sample stands for. 0 for exact bytes.
 */
const keepsUp = ({ span, bytes }, rate, grainBytes) =>
  bytes + JUDGE.deviations * Math.sqrt(grainBytes * rate * span) >= rate * span;

/**
 * The rate of the later half of the parts, as a share of that of the earlier half.
 * @param {Gain[]} parts
 */
function lateShareOf(parts) {
  const half = parts.length >> 1;
  return half > 0 ? rateOf(totalOf(parts.slice(-half))) / rateOf(totalOf(parts.slice(0, half))) : 1;
}

/**
 * @param {Gain[]} parts
 * @returns {number} The median part's rate if they pass the test, and otherwise 0.
 */
function sustainedRate(parts, grainBytes = 0) {
  const half = parts.length >> 1;
  const median = parts.map(rateOf).sort((a, b) => a - b)[half];
  const earlyRate = rateOf(totalOf(parts.slice(0, half)));
  const isSustained =
    parts.every((part) => part.bytes > 0 && keepsUp(part, JUDGE.partShare * median, grainBytes)) &&
    keepsUp(totalOf(parts.slice(-half)), earlyRate / JUDGE.maxSlowdown, grainBytes);
  return isSustained ? median : 0;
}

/**
 * What is yet to come, if each third of the work has left less than the one before by one factor.
 * That is how a table fills whose keys are drawn from a finite set.
 * @param {Gain[]} gains
 * @returns {{ bytesLeft: number, lastRate: number } | undefined}
 */
function fillingOf(gains, grainBytes = 0) {
  if (gains.length < JUDGE.parts.confirmed) return undefined;
  const parts = divide(gains, evenShares(JUDGE.parts.confirmed));
  const [first, second, third] = parts.map(rateOf);
  const isFading = parts
    .slice(1)
    .every((part, at) => !keepsUp(part, rateOf(parts[at]) / JUDGE.maxSlowdown, grainBytes));
  const factor = third / second;
  const drift = Math.max(factor / (second / first), second / first / factor);
  if (!isFading || !(drift <= JUDGE.maxSlowdown)) return undefined;
  return { bytesLeft: (parts[2].bytes * factor) / (1 - factor), lastRate: third };
}

/**
 * How far growth has strayed from a straight line. If it has paused before, that is at least its
 * largest burst, whose two ends the looks may have missed.
 * @param {Gain[]} gains
 */
function strayOf(gains) {
  const rate = rateOf(totalOf(gains));
  let stray = 0;
  const strays = gains.map(({ span, bytes }) => (stray += bytes - rate * span));
  const hasPaused = gains.some((gain) => rateOf(gain) < JUDGE.variationShare * rate);
  return Math.max(
    Math.max(...strays) - Math.min(...strays),
    ...(hasPaused ? gains : []).map(({ bytes }) => bytes),
  );
}

/**
 * Where growth has dropped to less than half of its rate, in the second half of the work. It must
 * fall short by more than it ever strayed before, so the pauses between bursts do not count.
 * @param {Gain[]} gains
 * @returns {number | undefined} How many of the gains came before that.
 */
function kneeOf(gains) {
  const whole = totalOf(gains);
  let [knee, mostShortfall] = [0, 0];
  for (let count = 1; count < gains.length; count++) {
    const before = totalOf(gains.slice(0, count));
    const expected = rateOf(before) * (whole.span - before.span);
    const shortfall = expected - (whole.bytes - before.bytes);
    if (before.span < whole.span / 2 || shortfall <= Math.max(expected / 2, mostShortfall))
      continue;
    if (shortfall > JUDGE.deviations * strayOf(gains.slice(0, count)))
      [knee, mostShortfall] = [count, shortfall];
  }
  return knee || undefined;
}

module.exports = {
  divide,
  evenShares,
  fillingOf,
  keepsUp,
  kneeOf,
  lateShareOf,
  rateOf,
  sustainedRate,
  totalOf,
};
