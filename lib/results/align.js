'use strict';
// Pairs the functions in two versions of one file, where many can have the same name or none.
//
// A profile has no source text, and only the functions that were sampled. What it does show is that
// an edit moves everything below it by the same number of lines. So the functions that cannot be
// mistaken are paired first, and the rest in the way that needs the fewest edits to explain.
const { groupBy } = require('../groups.js');
const { ANONYMOUS } = require('../source/sources.js');

/** @typedef {import('./functions.js').Spending} Spending */
/** @typedef {Map<Spending, Spending>} Matches From after to before. */
/**
 * A linked list of pairs that are in the same order in both files. This is its last pair.
 * @typedef {{ old: Spending, now: Spending, score: number, previous?: Chain }} Chain
 */

/**
 * What a pair counts for. A shared caller is worth one edit. Equal bytes are worth less than one,
 * so that a function which grew is not paired with a neighbour that happens to have its new size.
 */
const SCORES = { name: 1, caller: 4, column: 1, equalBytes: 3, sure: 20, edit: -4 };
/** Two sizes count as equal from this ratio, since they are estimates. */
const EQUAL_RATIO = 0.85;
/** Beyond this column the code is minified, and an edit moves columns as it would move lines. */
const MINIFIED_COLUMN = 500;
/** How many namesakes a function is compared with. It bounds the cost for a large bundle. */
const MAX_CANDIDATES = 200;
const NO_SHIFT = '0';

/** @type {(a: Spending, b: Spending) => number} */
const byPosition = (a, b) => a.line - b.line || a.column - b.column;

/**
 * @param {Spending} row In minified code a column is a position, and says nothing of the function.
 */
const indentOf = ({ column }) => Math.min(column, MINIFIED_COLUMN);

/** @type {(old: Spending, now: Spending) => boolean} */
const sharesCaller = (old, now) => old.callers.some((name) => now.callers.includes(name));

/** @type {(old: Spending, now: Spending) => string} Equal for pairs with no edit between them. */
const shiftOf = (old, now) =>
  old.column > MINIFIED_COLUMN && old.column !== now.column
    ? `${now.line - old.line}:${now.column - old.column}`
    : String(now.line - old.line);

/** @type {(old: Spending, now: Spending) => number} From 0, below EQUAL_RATIO, to 1. */
function equalityOf(old, now) {
  const ratio = Math.min(old.bytes, now.bytes) / Math.max(1, old.bytes, now.bytes);
  return Math.max(0, (ratio - EQUAL_RATIO) / (1 - EQUAL_RATIO));
}

/** @type {(old: Spending, now: Spending) => number} */
const likeness = (old, now) =>
  SCORES.name +
  (sharesCaller(old, now) ? SCORES.caller : 0) +
  (indentOf(old) === indentOf(now) ? SCORES.column : 0) +
  SCORES.equalBytes * equalityOf(old, now);

/**
 * The functions that are known wherever they have moved: by a name of their own, or else by a
 * column and a caller that no namesake has.
 * @param {Spending[]} before
 * @param {Spending[]} after
 */
function findSurePairs(before, after) {
  /** @type {Matches} */
  const pairs = new Map();
  /** @param {Spending} row */
  const keysOf = (row) => [
    ...(row.functionName === ANONYMOUS ? [] : [row.functionName]),
    ...row.callers.map((caller) => `${row.functionName}\n${indentOf(row)}\n${caller}`),
  ];
  const [earlier, later] = [before, after].map((rows) =>
    groupBy(
      rows.flatMap((row) => keysOf(row).map((key) => ({ key, row }))),
      ({ key }) => key,
    ),
  );
  const taken = new Set();
  for (const [key, [{ row: now }, rival]] of later) {
    const [found, other] = earlier.get(key) ?? [];
    if (!found || rival || other || pairs.has(now) || taken.has(found.row)) continue;
    pairs.set(now, found.row);
    taken.add(found.row);
  }
  return pairs;
}

/**
 * For each function of `before`, those of `after` that it could be.
 * @param {Spending[]} before In order.
 * @param {Spending[]} after In order.
 * @param {Matches} sure
 */
function findCandidates(before, after, sure) {
  const candidates = new Map([...sure].map(([now, old]) => [old, [now]]));
  const [earlier, later] = [
    before.filter((old) => !candidates.has(old)),
    after.filter((now) => !sure.has(now)),
  ].map((rows) => groupBy(rows, (row) => row.functionName));
  for (const [name, olds] of earlier) {
    const nows = later.get(name) ?? [];
    for (const [rank, old] of olds.entries()) {
      const first = Math.max(
        0,
        Math.round((rank * nows.length) / olds.length - MAX_CANDIDATES / 2),
      );
      candidates.set(old, nows.slice(first, first + MAX_CANDIDATES));
    }
  }
  return candidates;
}

/**
 * The chain with the highest score. O(before × after).
 * @param {Spending[]} before In order.
 * @param {Spending[]} after In order.
 * @param {Matches} sure
 * @param {Map<Spending, Spending[]>} candidates
 */
function findBestChain(before, after, sure, candidates) {
  const ranks = new Map(after.map((now, rank) => [now, rank]));
  /** @type {(Chain | undefined)[]} At n, the best chain that uses only the first n of `after`. */
  const bestBelow = Array(after.length + 1).fill(undefined);
  /** @type {Map<string, Chain>} The best chain that ends with each shift. */
  const bestByShift = new Map();
  /** @param {Chain | undefined} chain */
  const scoreOf = (chain) => chain?.score ?? 0;

  /** @type {(old: Spending, now: Spending) => Chain} */
  const extend = (old, now) => {
    const shift = shiftOf(old, now);
    const own = sure.has(now) ? SCORES.sure : likeness(old, now);
    const [best, unbroken] = [bestBelow[Number(ranks.get(now))], bestByShift.get(shift)];
    // The top of the file has not moved, so a chain can start there without an edit.
    const canGoOn = unbroken ? byPosition(unbroken.now, now) < 0 : shift === NO_SHIFT;
    return canGoOn && scoreOf(unbroken) >= scoreOf(best) + SCORES.edit
      ? { old, now, score: scoreOf(unbroken) + own, previous: unbroken }
      : { old, now, score: scoreOf(best) + SCORES.edit + own, previous: best };
  };

  for (const old of before) {
    for (const chain of (candidates.get(old) ?? []).map((now) => extend(old, now))) {
      const shift = shiftOf(old, chain.now);
      if (chain.score > (bestByShift.get(shift)?.score ?? -Infinity)) bestByShift.set(shift, chain);
      let at = Number(ranks.get(chain.now)) + 1;
      while (at <= after.length && chain.score > scoreOf(bestBelow[at])) bestBelow[at++] = chain;
    }
  }
  return bestBelow[after.length];
}

/**
 * A function that was moved past others fits no chain. It is known by being otherwise the same.
 * @param {Map<Spending, Spending[]>} candidates
 * @param {Matches} matches
 */
function addMoved(candidates, matches) {
  const taken = new Set(matches.values());
  const pairs = [...candidates]
    .filter(([old]) => !taken.has(old))
    .flatMap(([old, nows]) => nows.map((now) => ({ old, now })))
    .filter(({ old, now }) => sharesCaller(old, now) && equalityOf(old, now) > 0)
    .sort((a, b) => likeness(b.old, b.now) - likeness(a.old, a.now));
  for (const { old, now } of pairs) {
    if (taken.has(old) || matches.has(now)) continue;
    matches.set(now, old);
    taken.add(old);
  }
}

/**
 * If one anonymous function alone seems to have moved, and the code below it has not, the file is
 * the same. Then it is two functions that look alike, of which each recording ran one.
 * @param {Matches} matches
 */
function dropLookalike(matches) {
  const [moved, alsoMoved] = [...matches].filter(([now, old]) => byPosition(old, now) !== 0);
  if (!moved || alsoMoved || moved[0].functionName !== ANONYMOUS) return;
  const [now, old] = moved;
  const isBelow = (/** @type {Spending} */ row) => row.line > Math.max(old.line, now.line);
  if (old.line !== now.line && [...matches.keys()].some(isBelow)) matches.delete(now);
}

/**
 * @template {Spending} Row
 * @param {Row[]} before
 * @param {Row[]} after
 */
function alignFile(before, after) {
  const [earlier, later] = [before.toSorted(byPosition), after.toSorted(byPosition)];
  const sure = findSurePairs(earlier, later);
  const matches = new Map(sure);
  const candidates = findCandidates(earlier, later, sure);
  const last = findBestChain(earlier, later, sure, candidates);
  for (let chain = last; chain; chain = chain.previous) matches.set(chain.now, chain.old);
  addMoved(candidates, matches);
  dropLookalike(matches);
  return /** @type {Map<Row, Row>} */ (matches);
}

module.exports = { alignFile, byPosition };
