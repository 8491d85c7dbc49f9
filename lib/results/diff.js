'use strict';
// What changed between two heaps.
const { JOB_RULES } = require('../native/job.js');
const { checkArgument, checkOptions } = require('../options.js');
const { restorePath } = require('../source/path-names.js');
const { withLocations } = require('./class-changes.js');
const { heldRow } = require('./held-row.js');
const { ask, insideOf, isHeap } = require('./questions.js');

/** @type {typeof import('../types').diff} */
async function diff(before, after, options) {
  checkArgument('diff', 'before', before, isHeap);
  checkArgument('diff', 'after', after, isHeap);
  const { final, ...job } = checkOptions('diff', options, { final: isHeap, ...JOB_RULES });
  /** @type {import('../types').Diff} */
  const found = await ask(final ? [before, after, final] : [before, after], 'diff', job);
  found.holders = found.holders.map((/** @type {any} */ row) =>
    heldRow(insideOf(after).sources, row),
  );
  for (const row of found.survivors ?? [])
    row.path = restorePath(insideOf(final ?? after).sources, row.path);
  found.classes = await withLocations(found.classes, [before, after], job);
  return found;
}

module.exports = { diff };
