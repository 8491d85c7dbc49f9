'use strict';
// What changed between two heaps.
const { JOB_RULES } = require('../native/job.js');
const { checkArgument, checkOptions } = require('../options.js');
const { restorePath } = require('../source/path-names.js');
const { withLocations } = require('./class-changes.js');
const { heldRow, heldRowWithLines } = require('./held-row.js');
const { ask, insideOf, isHeap } = require('./questions.js');

/** Lines take parsing the holder's scripts, so only the greatest changes get them. */
const HOLDERS_WITH_LINES = 10;

/**
 * @param {any[]} recorded
 * @param {{ before: object, after: object }} heaps
 * @param {import('../types').JobOptions} job
 */
async function holderRows(recorded, { before, after }, job) {
  const greatest = recorded
    .toSorted((a, b) => Math.abs(b.bytesDelta) - Math.abs(a.bytesDelta))
    .slice(0, HOLDERS_WITH_LINES);
  const rows = [];
  for (const one of recorded) {
    const { holderId, isGone, ...row } = one;
    const heap = isGone ? before : after;
    rows.push(
      greatest.includes(one)
        ? await heldRowWithLines(heap, row, holderId, job)
        : heldRow(insideOf(heap).sources, row),
    );
  }
  return rows;
}

/** @type {WeakMap<object, WeakRef<object>[]>} A diff must not keep gigabytes of heaps alive. */
const heapsByDiff = new WeakMap();

/**
 * Those that are still open. They know the program's code, which a page of the diff needs.
 * @param {object} found
 */
const heapsBehind = (found) =>
  (heapsByDiff.get(found) ?? [])
    .flatMap((one) => one.deref() ?? [])
    .filter((heap) => !insideOf(heap).isClosed);

/** @type {typeof import('../types').diff} */
async function diff(before, after, options) {
  checkArgument('diff', 'before', before, isHeap);
  checkArgument('diff', 'after', after, isHeap);
  const { final, ...job } = checkOptions('diff', options, { final: isHeap, ...JOB_RULES });
  const heaps = final ? [before, after, final] : [before, after];
  /** @type {import('../types').Diff} */
  const found = await ask(heaps, 'diff', job);
  heapsByDiff.set(
    found,
    heaps.map((heap) => new WeakRef(heap)),
  );
  found.holders = await holderRows(/** @type {any[]} */ (found.holders), { before, after }, job);
  for (const row of found.survivors ?? [])
    row.path = restorePath(insideOf(final ?? after).sources, row.path);
  found.classes = await withLocations(found.classes, [before, after], job);
  return found;
}

module.exports = { diff, heapsBehind };
