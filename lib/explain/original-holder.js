'use strict';
// A holder as the original source has it: its name, its path, and whose code it is.
const { nameHolder } = require('../source/holder-names.js');
const { firstNamedStep } = require('../source/path-names.js');
const { findVariables } = require('../source/variables.js');

/** @typedef {import('../verdict/looks').Row} Row */
/** @typedef {import('../source/sources.js').Sources} Sources */

/**
 * One bundle has the code of many packages, and its map tells them apart.
 * @param {Sources} sources
 * @param {Row} row
 */
function originalScript(sources, row) {
  const { path, holderId, isChain, script } = row;
  if (!sources.script(script)?.map) return script;
  const named = firstNamedStep(row);
  const end = path.findIndex((step) => step.id === holderId) + Number(!isChain);
  const origin = path
    .slice(Math.max(0, named), Math.max(0, end))
    .findLast((step) => step.origin)?.origin;
  if (origin) return sources.frame(origin).file;
  const { edge, variable } = path[named] ?? {};
  const home = variable && sources.script(variable.seenFrom.file);
  /** @type {import('../source/syntax.js').AstNode} */
  const declared = home && findVariables(home, edge, variable)[0]?.identifiers[0];
  return home && declared ? home.locate(declared).place.file : script;
}

/**
 * @param {Sources} sources
 * @param {Row} row
 */
function originalHolder(sources, row) {
  return { ...nameHolder(sources, row, { readsCode: true }), script: originalScript(sources, row) };
}

module.exports = { originalHolder };
