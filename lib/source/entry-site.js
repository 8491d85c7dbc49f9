'use strict';
// Where a holder's entries come from, when there is only a snapshot and no stack.
const { isProgram } = require('./packages.js');
const { functionOf, placeOf } = require('./places.js');
const { findStores } = require('./stores.js');
const { startOf } = require('./syntax.js');

/** @typedef {import('../types').Frame} Frame */
/** @typedef {import('./sources.js').Sources} Sources */
/**
 * See src/core/analysis/holders/contents.h.
 * @typedef {{ entry: import('./shapes.js').Specimen | null, function: Frame | null }} Contents
 */

/**
 * The file may have been edited since the snapshot. If no function starts at the recorded position,
 * the result has no excerpt and is not sure.
 * @param {Sources} sources
 * @param {Frame} origin
 * @returns {{ where: import('../types').CodePlace, isSure: boolean } | undefined}
 */
function placeOfFunction(sources, origin) {
  const where = sources.frame(origin);
  const written = sources.script(origin.file)?.code;
  // The file has no such position, as when a loader compiled it in memory.
  if (written && written.offsetOf(origin) === undefined) return undefined;
  const code = functionOf(sources, origin);
  const text = code?.script.code;
  if (!code?.node.parent || !text || startOf(code.node, text.text) !== text.offsetOf(origin))
    return { where, isSure: false };
  const place = placeOf(sources, code);
  return place.isSure ? place : { where, isSure: false };
}

/**
 * If the entries are functions, the site is where they are written, and is exact. Otherwise it is a
 * guess: the only statement that adds to the holder, or else the function that each entry has, or
 * else the entries' class.
 * @param {Sources} sources
 * @param {import('./stores.js').Holder} holder
 * @param {Contents} contents
 * @returns {import('../types').Leak['site']}
 */
function findEntrySite(sources, holder, { entry, function: own }) {
  const ofFunction = own && placeOfFunction(sources, own);
  if (ofFunction && entry?.type === 'closure' && entry.origin && isProgram(entry.origin))
    return { ...ofFunction.where, exact: ofFunction.isSure };
  const stores = findStores(sources, holder, []);
  if (stores.length === 1) return { ...placeOf(sources, stores[0]).where, exact: false };
  const ofClass =
    entry?.origin && isProgram(entry.origin) && placeOfFunction(sources, entry.origin);
  const found = ofFunction || ofClass;
  return found ? { ...found.where, exact: false } : undefined;
}

module.exports = { findEntrySite };
