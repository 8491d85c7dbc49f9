'use strict';
// Puts the original names into a retaining path, and into the holder that was spelled from it.
const { restoreVariableName } = require('./variables.js');

/** @typedef {import('../types').Step} Step */
/** @typedef {import('./sources.js').Sources} Sources */
/** @typedef {Step & { origin?: import('../types').Frame, variable?: import('./variables.js').VariableHint }} RecordedStep */

/** A holder starts with a variable or a class, perhaps as the key of a WeakMap. */
const FIRST_NAME = /(?<=^(?:weakMap\.get\()*)(?!weakMap\.get\()[\w$]+/;

/**
 * @param {Sources} sources
 * @param {string} name A class's or a function's.
 * @param {import('../types').Frame | undefined | null} origin
 */
const restoreClassName = (sources, name, origin) =>
  origin &&
  sources.script(origin.file)?.map &&
  (name === origin.functionName || !origin.functionName)
    ? sources.frame(origin).functionName
    : name;

/**
 * @param {Sources} sources
 * @param {RecordedStep[]} path
 * @returns {Step[]}
 */
const restorePath = (sources, path) =>
  path.map(({ origin, variable, ...step }) => {
    const script = variable && sources.script(variable.seenFrom.file);
    // This also finds out if the map is stale.
    if (script && !variable.isExport) sources.frame(variable.seenFrom);
    return {
      ...step,
      edge: script ? restoreVariableName(script, step.edge, variable) : step.edge,
      name: restoreClassName(sources, step.name, origin),
    };
  });

/**
 * The position of the step whose variable or class the holder starts with, or -1.
 * @param {{ holder: string, path: RecordedStep[], holderId?: number }} row
 */
function firstNamedStep({ holder, path, holderId }) {
  const name = FIRST_NAME.exec(holder)?.[0];
  const end = path.findIndex((step) => step.id === holderId);
  const steps = end < 0 ? path : path.slice(0, end + 1);
  const variable = steps.findLastIndex((step) => step.edgeType === 'context' && step.edge === name);
  return variable >= 0 ? variable : steps.findLastIndex((step) => step.name === name);
}

/**
 * @template {{ holder: string, path: RecordedStep[], holderId?: number }} Row
 * @param {Sources} sources
 * @param {Row} row
 * @returns {Row}
 */
function restoreHolder(sources, row) {
  const path = restorePath(sources, row.path);
  const at = firstNamedStep(row);
  /** @param {string} name */
  const restore = (name) => (row.path[at].edge === name ? path[at].edge : path[at].name);
  return { ...row, path, holder: at < 0 ? row.holder : row.holder.replace(FIRST_NAME, restore) };
}

module.exports = { restorePath, restoreHolder, restoreClassName, firstNamedStep };
