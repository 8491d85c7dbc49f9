'use strict';
// What piles up in a stream is mostly Buffers, whose contents V8's sampler does not see. So the line
// that writes to it has to be found in the code.
const { search } = require('./changes.js');
const { isUsersFrame } = require('./packages.js');
const { placeOf } = require('./places.js');
const { calleeOf, calledName } = require('./syntax.js');

/** A larger program has more than one such call, and would take long to read. */
const MOST_SCRIPTS = 50;

/**
 * @param {import('./sources.js').Sources} sources
 * @param {import('./path-names.js').RecordedHolder} row
 * @param {{ file: string }[]} loaded The program's scripts.
 * @returns {import('../types').Leak['callSite']} If just one of the user's calls fits.
 */
function findStreamWrite(sources, { holder, path }, loaded) {
  if (!path.some(({ edge }) => edge === '_writableState')) return undefined;
  const scripts = loaded.filter(isUsersFrame).flatMap(({ file }) => sources.script(file) ?? []);
  if (scripts.length > MOST_SCRIPTS) return undefined;
  const calls = search(
    scripts,
    'write',
    (node) => calledName(node) === 'write' && calleeOf(node).object,
  );
  const named = calls.filter(({ node }) => calleeOf(node).object.name === holder.root.name);
  const [call] = [named, calls].find((some) => some.length === 1) ?? [];
  return call && { ...placeOf(sources, call).where, exact: false };
}

module.exports = { findStreamWrite };
