'use strict';
// A row of the addon's that names a holder, as users get it.
const { attempt } = require('../source/attempt.js');
const { nameHolder } = require('../source/holder-names.js');
const { holderFields } = require('../text/holder-text.js');
const { isModuleCache, kindOf } = require('../source/structures.js');
const { ask, insideOf } = require('./questions.js');

/** @typedef {import('../source/path-names.js').RecordedHolder} RecordedHolder */

/**
 * @template {RecordedHolder} Row
 * @param {import('../source/sources.js').Sources} sources
 * @param {Row} row
 */
function heldRow(sources, row) {
  const { holder, path } = nameHolder(sources, row, { readsCode: false });
  return { ...row, ...holderFields(holder), path };
}

/**
 * @param {import('../source/sources.js').Sources} sources
 * @param {(RecordedHolder & { freesTogetherBytes: number })[]} sharers
 * @returns {import('../types').Frees['sharedWith']}
 */
const sharerRows = (sources, sharers) =>
  sharers.map((row) => ({
    ...holderFields(nameHolder(sources, row, { readsCode: false }).holder),
    freesTogetherBytes: row.freesTogetherBytes,
  }));

/**
 * With the lines that the holder's scripts give, if they can be read. That takes parsing them.
 * @template {RecordedHolder} Row
 * @param {object} heap The one that the row's path is in.
 * @param {Row} row
 * @param {number} holderId
 * @param {import('../types').JobOptions} job
 */
async function heldRowWithLines(heap, row, holderId, job) {
  const { findDeclaredAt } = require('../source/declarations.js');
  const { findDragged } = require('../source/dragged.js');
  const { findEntrySite } = require('../source/entry-site.js');
  const { withLocalName } = require('../source/locals.js');
  const { sources } = insideOf(heap);
  // A list of V8's roots holds unrelated objects, so no line of code explains it.
  if (row.path.at(-1)?.type === 'synthetic') return heldRow(sources, row);
  const contents = await ask([heap], 'contents', {
    id: holderId,
    triesLinks: true,
    signal: job.signal,
  });
  return attempt(
    () => {
      const recorded = withLocalName(sources, { ...row, holderId, script: '', stack: [] });
      const named = nameHolder(sources, recorded, { readsCode: true });
      const { holder, path } = named;
      const kind = kindOf({ ...row, itemClass: contents.entry?.name ?? '', isChain: false });
      const declaredAt = findDeclaredAt(sources, recorded, named);
      // Loaded modules are all different, so no one line made them.
      const site = !isModuleCache(row) && findEntrySite(sources, { ...recorded, kind }, contents);
      const dragsAlong = findDragged(sources, contents.heavyLinks);
      return {
        ...row,
        ...holderFields(holder),
        path,
        ...(declaredAt && { declaredAt }),
        ...(site && { site }),
        ...(dragsAlong && { dragsAlong }),
      };
    },
    () => heldRow(sources, row),
  );
}

module.exports = { heldRow, heldRowWithLines, sharerRows };
