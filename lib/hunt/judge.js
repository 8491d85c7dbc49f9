'use strict';
// Decides what each holder's growth is, from the windows so far. docs/hunting.md gives the reasons.
const { isDeepStrictEqual } = require('node:util');
const { floorBytes, lastStretch, since, slopeOf } = require('./screen.js');

/** @typedef {import('./window.js').Evidence} Evidence */
/** @typedef {import('./window.js').Window} Window */
/** @typedef {import('../types').LeakReport['curve']} Curve */
/**
 * How a holder grew within one window.
 * - steady: it kept objects from every round, at an even rate, and dropped hardly any.
 * - uneven: it kept objects from the first round on, but not like that.
 * - recent: all that it kept is from the later rounds, as in a cache or a batch.
 * - regrown: it has no new objects to speak of, but something of it was replaced by a larger one.
 * @typedef {'steady' | 'uneven' | 'recent' | 'regrown'} Pattern
 */
/**
 * @typedef {object} Finding
 * @property {Evidence} evidence
 * @property {Window} window
 * @property {Pattern} pattern
 * @property {number} bytesPerRun
 * @property {Finding} [earlier] The same holder in the window before, if it grew there too.
 * @property {'leak' | 'bounded' | 'open'} status
 */

const MIN_STEADY_ITEMS = 6;
const MAX_STEADY_TURNOVER = 0.1;
/** A rate that falls by more than this from one window to the next is a cache filling up. */
const MAX_SLOWDOWN = 2.5;
const MAX_DRIFT = 1.5;
const MIN_KEPT_SLOPE = 0.8;
const MANY_ITEMS = 100;
/** Storage that grows in steps can show one step in a window and two in the next. */
const MAX_STEPPED_SLOWDOWN = 3.5;
/** A Map's table at its emptiest, for each entry. */
const MAX_STORE_BYTES_PER_ITEM = 56;
/** V8's own structures leak only if the program's objects pile up in them. */
const MIN_INTERNAL_OBJECTS_PER_RUN = 0.02;

/** @param {number[]} values */
const sum = (values) => values.reduce((total, value) => total + value, 0);

/**
 * @param {Evidence} evidence
 * @param {Window} window
 * @returns {Pattern}
 */
function patternOf(
  { itemsByInterval, bornBytes, diedBytes, storeBytesBefore, storeBytesAfter },
  { runsByInterval },
) {
  // What the runs after the wait made has had no time to expire.
  const items = itemsByInterval.slice(0, -1);
  const runs = runsByInterval.slice(0, -1);
  if (sum(items) <= 2) return 'regrown';
  if (items[0] === 0) return 'recent';
  /**
   * Whether some rounds kept their share, allowing for chance in a leak of rare runs.
   * @param {number} actual
   * @param {number} expected
   * @param {number} share
   */
  const keepsUp = (actual, expected, share) =>
    actual >= share * expected - 1.5 * Math.sqrt(expected);
  const isEven = items.every((count, at) =>
    keepsUp(count, (sum(items) * runs[at]) / sum(runs), 0.7),
  );
  const isSustained = keepsUp(
    sum(items.slice(2)),
    (sum(items.slice(0, 2)) * sum(runs.slice(2))) / sum(runs.slice(0, 2)),
    0.8,
  );
  const dropsLittle =
    diedBytes - storeBytesBefore <= MAX_STEADY_TURNOVER * (bornBytes - storeBytesAfter);
  const isEnough = sum(items) >= Math.min(MIN_STEADY_ITEMS, sum(runs));
  return isEven && isSustained && dropsLittle && isEnough && items.filter(Boolean).length > 2
    ? 'steady'
    : 'uneven';
}

/**
 * Storage grows in steps, so its change within a window can be far from its rate. If it has grown
 * with the runs from the start, its size says more.
 * @param {Evidence} evidence
 * @param {Window} window
 */
function rateOf(
  { bytesDelta, storeBytesBefore, storeBytesAfter, itemsByInterval },
  { firstRun, runs },
) {
  const storeDelta = storeBytesAfter - storeBytesBefore;
  let storeRate = storeDelta / runs;
  if (storeBytesBefore > 0 && storeDelta > 0) {
    const bySize = (storeBytesBefore + storeBytesAfter) / (2 * firstRun + runs);
    if (bySize <= 2.5 * storeRate) storeRate = bySize;
    if (sum(itemsByInterval) > runs / 2)
      storeRate = Math.min(storeRate, (MAX_STORE_BYTES_PER_ITEM * sum(itemsByInterval)) / runs);
  }
  return (bytesDelta - storeDelta) / runs + storeRate;
}

/**
 * @param {Evidence} evidence
 * @param {Window} window
 */
function isWorthJudging(evidence, { runs }) {
  if (evidence.bytesDelta < floorBytes(runs)) return false;
  // While a snapshot is taken, the frames on the stack are the hunt's own.
  if (evidence.isInternal || evidence.holder.root.name === '(Stack roots)')
    return evidence.objectsDelta >= Math.max(MIN_STEADY_ITEMS, runs * MIN_INTERNAL_OBJECTS_PER_RUN);
  // A weak table is sized for what it held between two collections.
  return (
    !/^Weak(Map|Set)$/.test(evidence.holder.container) ||
    evidence.bytesDelta > evidence.storeBytesAfter
  );
}

/**
 * The greatest fall of memory from an earlier point, from some run on.
 * @param {Curve} curve
 * @param {number} fromRun
 */
function greatestFall(curve, fromRun) {
  let [peak, fall] = [-Infinity, 0];
  for (const { bytes } of since(curve, fromRun)) {
    peak = Math.max(peak, bytes);
    fall = Math.max(fall, peak - bytes);
  }
  return fall;
}

/**
 * A cache of random keys fills ever more slowly, but too gently to show within one short window.
 * @param {Curve} curve
 * @param {Window} window
 */
function isSlowing(curve, { firstRun }) {
  const before = slopeOf(lastStretch(curve.filter((point) => point.runs <= firstRun)));
  // The point at the window's start is from before its snapshot, which can add to V8's tables.
  const within = since(curve, firstRun + 1);
  return within.length > 1 && slopeOf(within) < MIN_KEPT_SLOPE * before;
}

/**
 * @param {Omit<Finding, 'status'>} finding
 * @param {Curve} curve
 * @returns {Finding['status']}
 */
function statusOf({ pattern, earlier, bytesPerRun, evidence, window }, curve) {
  // A batch that is filling looks steady too, but memory fell when the one before was flushed.
  const neverFell =
    greatestFall(curve, (earlier?.window ?? window).firstRun / 2) < evidence.bytesDelta / 4;
  if (!earlier)
    return pattern === 'steady' && neverFell && !isSlowing(curve, window) ? 'leak' : 'open';
  const slowdown = earlier.bytesPerRun / bytesPerRun;
  if (pattern === 'recent') {
    // A string that is flattened now and then has only recent parts too, but its rate holds.
    if (slowdown > MAX_DRIFT || slowdown < 1 / MAX_DRIFT) return 'bounded';
    return neverFell || earlier.earlier ? 'leak' : 'open';
  }
  if (pattern === 'regrown') {
    if (slowdown > MAX_STEPPED_SLOWDOWN) return earlier.earlier ? 'bounded' : 'open';
    // A value of varying size can be larger twice in a row.
    return neverFell || earlier.earlier ? 'leak' : 'open';
  }
  if (slowdown > MAX_SLOWDOWN) return 'bounded';
  // With this many objects, chance does not explain a falling rate.
  if (slowdown > MAX_DRIFT && sum(evidence.itemsByInterval) >= MANY_ITEMS) return 'open';
  return pattern === 'uneven' && earlier.pattern === 'recent' ? 'open' : 'leak';
}

/**
 * @param {Window} window
 * @param {Finding[]} earlierFindings Those of the window before.
 * @param {Curve} curve
 * @returns {Finding[]}
 */
function judge(window, earlierFindings, curve) {
  return window.evidence
    .filter((evidence) => isWorthJudging(evidence, window))
    .map((evidence) => {
      const earlier =
        earlierFindings.find(
          (other) =>
            other.evidence.holderId === evidence.holderId || other.evidence.key === evidence.key,
        ) ??
        // A minified name says nothing.
        earlierFindings.find(
          (other) =>
            (evidence.holder.root.name.length > 2 || evidence.holder.segments.length > 0) &&
            isDeepStrictEqual(other.evidence.holder, evidence.holder) &&
            other.evidence.script === evidence.script,
        );
      if (evidence.stack.length === 0 && earlier) {
        evidence.stack = earlier.evidence.stack;
        evidence.specimen = earlier.evidence.specimen;
      }
      const finding = {
        evidence,
        window,
        earlier,
        pattern: patternOf(evidence, window),
        bytesPerRun: rateOf(evidence, window),
      };
      return { ...finding, status: statusOf(finding, curve) };
    });
}

module.exports = { judge, greatestFall };
