'use strict';
// A diff has one row for all the classes of one name. This takes such a row apart by location.
const { matchFunctions } = require('./match.js');
const { groupBy } = require('../groups.js');
const { frameKey } = require('../source/sources.js');
const { ask, insideOf } = require('./questions.js');

/** @typedef {import('../types').Diff['classes'][0]} ClassChange */
/** @typedef {NonNullable<ClassChange['byLocation']>[0]} Part */
/** @typedef {import('./class-rows.js').RecordedClass} RecordedClass */

const NOWHERE = { functionName: '', file: '', line: 0, column: 0 };

/**
 * One for each constructor, in the form in which comparisons match functions. A module that was
 * loaded twice has two classes at one location, and they count together.
 * @param {import('../types').Heap} heap
 * @param {RecordedClass[]} rows
 */
function constructorsOf(heap, rows) {
  const located = rows.map((row) => ({
    ...row,
    frame: row.origin?.file ? insideOf(heap).sources.frame(row.origin) : NOWHERE,
  }));
  return [...groupBy(located, ({ frame }) => frameKey(frame)).values()].map((same) => ({
    ...same[0].frame,
    callers: [],
    count: same.reduce((sum, row) => sum + row.count, 0),
    bytes: same.reduce((sum, row) => sum + row.selfBytes, 0),
  }));
}

/** @typedef {ReturnType<typeof constructorsOf>[0]} Constructor */

/**
 * @param {Constructor[]} before
 * @param {Constructor[]} after
 * @returns {Part[]}
 */
function compareConstructors(before, after) {
  const matches = matchFunctions(before, after);
  const matched = new Set(matches.values());
  /** @type {(old: Constructor | undefined, now: Constructor | undefined, at: Constructor) => Part} */
  const change = (old, now, { functionName, file, line, column }) => ({
    ...(file !== '' && { location: { functionName, file, line, column } }),
    countDelta: (now?.count ?? 0) - (old?.count ?? 0),
    bytesDelta: (now?.bytes ?? 0) - (old?.bytes ?? 0),
  });
  return [
    ...after.map((now) => change(matches.get(now), now, now)),
    ...before.filter((old) => !matched.has(old)).map((old) => change(old, undefined, old)),
  ];
}

/**
 * @param {ClassChange[]} changes
 * @param {[before: import('../types').Heap, after: import('../types').Heap]} heaps
 * @param {import('../types').JobOptions} job
 * @returns {Promise<ClassChange[]>}
 */
async function withLocations(changes, heaps, { signal }) {
  /** @type {RecordedClass[][]} */
  const tables = await Promise.all(heaps.map((heap) => ask([heap], 'classes', { signal })));
  const byName = tables.map((rows) => groupBy(rows, (row) => row.name));
  return changes.map((change) => {
    const sides = byName.map((rows) => rows.get(change.name) ?? []);
    if (sides.every((rows) => rows.length < 2)) return change;
    const [before, after] = sides.map((rows, at) => constructorsOf(heaps[at], rows));
    const parts = compareConstructors(before, after);
    // Plain objects are named by their keys, and a diff can group them differently than the earlier
    // heap's own table does. Then the parts do not add up, and the row is left whole.
    const addsUp = parts.reduce((sum, part) => sum + part.bytesDelta, 0) === change.bytesDelta;
    if (parts.length < 2 || !addsUp) return change;
    const changed = parts.filter((part) => part.countDelta !== 0 || part.bytesDelta !== 0);
    return { ...change, byLocation: changed.sort((a, b) => b.bytesDelta - a.bytesDelta) };
  });
}

module.exports = { withLocations };
