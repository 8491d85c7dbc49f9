'use strict';
// Decides what each holder's growth is, from one window and the one before it.
const { isDeepStrictEqual } = require('node:util');
const { floorBytes, greatestFall, lastStretch, since, slopeOf, sum, until } = require('./curve.js');
const { HOLDER, VERDICT } = require('./policy.js');
const { keepsUp, steadyRate } = require('./steady.js');
const { isOnStack, isV8sOwn, isWeakTable } = require('./structures.js');
const {
  isFollowed,
  itemsOf,
  patternOf,
  rateOf,
  survivorsOf,
  turnoverOf,
} = require('./window-growth.js');

/** @typedef {import('./observations').Row} Row */
/** @typedef {import('./observations').Window} Window */
/** @typedef {import('./observations').Point} Point */
/**
 * @typedef {object} Finding
 * @property {Row} row
 * @property {Window} window
 * @property {import('./window-growth.js').Pattern} pattern
 * @property {number} rate
 * @property {Finding} [earlier] The same holder in the window before, if it grew there too.
 * @property {Pick<Row, 'stack' | 'specimen'>} traced From the latest window that caught a stack.
 * @property {import('../types').Frame} [given] For listeners and timers: their function, if it is known.
 * @property {'leak' | 'bounded' | 'open' | 'claimed'} status `claimed` grows, but toward its `bound`.
 * @property {import('./claims.js').Bound} [bound]
 */

/**
 * @param {Row} row
 * @param {Window} window
 */
function isWorthJudging(row, { span }) {
  if (row.bytesDelta < floorBytes(span)) return false;
  // While a snapshot is taken, the frames on the stack are the observer's own, and have its notes.
  if (isOnStack(row) && row.bytesDelta < VERDICT.notableBytes) return false;
  if (isV8sOwn(row) || isOnStack(row))
    return row.objectsDelta >= Math.max(HOLDER.minSteadyItems, span * HOLDER.minInternalObjectRate);
  // A weak table is sized for what it held between two collections.
  return !isWeakTable(row) || row.bytesDelta > row.storeBytesAfter;
}

/**
 * A cache of random keys fills ever more slowly, but too gently to show within one short window.
 * @param {Point[]} curve
 * @param {Window} window
 */
function isSlowing(curve, { from }) {
  const before = slopeOf(lastStretch(until(curve, from)));
  // The point at the window's start is from before its snapshot, which can add to V8's tables.
  const within = since(curve, from + 1);
  return within.length > 1 && slopeOf(within) < HOLDER.minKeptSlope * before;
}

/**
 * Whether one block, such as WebAssembly's memory, has grown by so much that there may be no room for
 * a second window, and at the rate at which all memory has been rising.
 * @param {Omit<Finding, 'status'>} finding
 * @param {Point[]} curve
 */
function swellsWithMemory({ row, rate, window }, curve) {
  const ratio =
    steadyRate(lastStretch(until(curve, window.from)).slice(0, -1).concat(curve.slice(-1)), 0) /
    rate;
  return (
    row.bytesDelta >= HOLDER.hugeBytes && ratio > 1 / HOLDER.maxDrift && ratio < HOLDER.maxDrift
  );
}

/**
 * Few objects say little about a rate, so it is their count that has to keep up, over all windows.
 * @param {Omit<Finding, 'status'>} finding
 * @returns {Finding['status']}
 */
function statusOfSparse({ row, window, earlier }) {
  let [items, span] = [0, 0];
  for (let one = earlier; one; one = one.earlier)
    [items, span] = [items + sum(itemsOf(one.row)), span + one.window.span];
  const count = sum(itemsOf(row));
  // The earlier count is chance too, so the two are held against their common rate.
  const keptUp = keepsUp(count, ((items + count) * window.span) / (span + window.span));
  if (!keptUp) return count > HOLDER.maxReplacedItems && !earlier?.earlier ? 'open' : 'bounded';
  return count + items >= HOLDER.minSteadyItems && count > HOLDER.maxReplacedItems
    ? 'leak'
    : 'open';
}

/**
 * Whether a holder has many objects, all of them recent. A leak has older ones too, unless it is a
 * string that is flattened.
 * @param {Omit<Finding, 'status'>} finding
 */
const isBatch = ({ pattern, row }) =>
  pattern === 'recent' && row.objectsDelta > 0 && sum(itemsOf(row)) >= HOLDER.turnover.minItems;

/**
 * A value of varying size can be larger several times in a row. It has grown only once it has risen
 * by more than memory has been seen to fall.
 * @param {Omit<Finding, 'status'>} finding
 * @param {Point[]} curve
 */
function mayJustVary({ row, window, earlier }, curve) {
  if (row.storeBytesAfter > 0 || row.externalBytesDelta >= HOLDER.hugeBytes) return false;
  let [grownBytes, from] = [row.bytesDelta, window.from];
  for (let one = earlier; one; one = one.earlier)
    [grownBytes, from] = [grownBytes + one.row.bytesDelta, one.window.from];
  // The first runs are left out, since much of what start-up made is freed in them.
  const fallBytes = greatestFall(since(curve, from * HOLDER.variation.fromShare));
  return grownBytes < HOLDER.variation.riseOverFall * fallBytes;
}

/**
 * By what factor a holder's rate has fallen. Where entries come steadily, a step of the storage in
 * just one of the two windows is no sign of slowing.
 * @param {Omit<Finding, 'status'>} finding
 * @param {Finding} earlier
 */
function slowdownOf(finding, earlier) {
  /** @param {Omit<Finding, 'status'>} one */
  const entryRate = ({ row, window }) => turnoverOf(row, window).bornBytes / window.span;
  const areSteady = finding.pattern === 'steady' && earlier.pattern === 'steady';
  return Math.min(
    earlier.rate / finding.rate,
    areSteady ? entryRate(earlier) / entryRate(finding) : Infinity,
  );
}

/**
 * @param {Omit<Finding, 'status'>} finding
 * @param {Point[]} curve
 * @param {boolean} isPastLimit Then it cannot be a cache that is still filling.
 * @returns {Finding['status']}
 */
function statusOf(finding, curve, isPastLimit) {
  const { pattern, earlier, row, window } = finding;
  if (pattern === 'full') return 'bounded';
  if (isFollowed(row, window))
    return survivorsOf(row, window) >= HOLDER.minSteadyItems ? 'leak' : 'open';
  // A batch that is filling looks steady too, but memory fell when the one before was flushed.
  const neverFell =
    greatestFall(since(curve, (earlier?.window ?? window).from / 2)) <
    row.bytesDelta * HOLDER.fallShare;
  if (!neverFell && isBatch(finding)) return 'bounded';
  if (!earlier) {
    const isPlain =
      pattern === 'steady' || (pattern === 'regrown' && swellsWithMemory(finding, curve));
    return isPlain && neverFell && (isPastLimit || !isSlowing(curve, window)) ? 'leak' : 'open';
  }
  if (pattern === 'sparse') return neverFell || earlier.earlier ? statusOfSparse(finding) : 'open';
  // The earlier rate came from too few objects to be compared with this one.
  if (earlier.pattern === 'sparse' && pattern === 'steady') return 'leak';
  const slowdown = slowdownOf(finding, earlier);
  if (pattern === 'recent') {
    // A string that is flattened now and then has only recent parts too, but its rate holds.
    if (slowdown > HOLDER.maxDrift || slowdown < 1 / HOLDER.maxDrift) return 'bounded';
    return neverFell || earlier.earlier ? 'leak' : 'open';
  }
  if (pattern === 'regrown') {
    if (slowdown > HOLDER.maxSteppedSlowdown) return earlier.earlier ? 'bounded' : 'open';
    if (mayJustVary(finding, curve)) return 'open';
    // Storage can be replaced by a larger one twice in a row, and still be emptied in between.
    return neverFell || earlier.earlier ? 'leak' : 'open';
  }
  // The rate also falls when a cache fills beside a leak, so steady growth gets one more window.
  if (slowdown > HOLDER.maxSlowdown)
    return pattern === 'steady' && !earlier.earlier ? 'open' : 'bounded';
  // With this many objects, chance does not explain a falling rate.
  if (slowdown > HOLDER.maxDrift && sum(row.itemsByInterval) >= HOLDER.manyItems) return 'open';
  // A holder that has only now begun to drop entries may be a cache that filled during this window.
  const beganToDrop = earlier.pattern === 'steady' && !turnoverOf(row, window).dropsLittle;
  return pattern === 'uneven' && (earlier.pattern === 'recent' || beganToDrop) ? 'open' : 'leak';
}

/**
 * The finding that is about the same holder as a row of another window.
 * @template {{ row: Row }} Some
 * @param {Some[]} findings
 * @param {Row} row
 */
function findSame(findings, { holder, holderId, key, script }) {
  const hasOwnName =
    holder.root.name.length > HOLDER.minifiedNameLength || holder.segments.length > 0;
  return (
    findings.find(({ row }) => row.holderId === holderId || row.key === key) ??
    findings.find(
      ({ row }) => hasOwnName && row.script === script && isDeepStrictEqual(row.holder, holder),
    )
  );
}

/**
 * @param {Window} window
 * @param {Finding[]} earlierFindings Those of the window before.
 * @param {Point[]} wholeCurve
 * @param {{ row: Row }[]} pastLimit The holders whose limit was passed before this window.
 * @returns {Finding[]}
 */
function judge(window, earlierFindings, wholeCurve, pastLimit) {
  const curve = until(wholeCurve, window.from + window.span);
  return window.rows
    .filter((row) => isWorthJudging(row, window))
    .map((row) => {
      const earlier = findSame(earlierFindings, row);
      const finding = {
        row,
        window,
        earlier,
        traced: row.stack.length === 0 && earlier ? earlier.traced : row,
        pattern: patternOf(row, window),
        // Entries that were replaced during a long wait look new, but are no gain.
        rate: Math.min(rateOf(row, window), (isFollowed(row, window) && earlier?.rate) || Infinity),
      };
      const status = statusOf(finding, curve, Boolean(findSame(pastLimit, row)));
      // Its entries may have been about to expire.
      return {
        ...finding,
        status: status === 'leak' && window.skippedWaits?.after ? 'open' : status,
      };
    });
}

module.exports = { judge, findSame };
