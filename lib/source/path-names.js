'use strict';
// Puts the original names into a retaining path, and into the name of its holder.
const { restoreVariableName } = require('./variables.js');

/** @typedef {import('../types').Step} Step */
/** @typedef {import('./sources.js').Sources} Sources */
/** @typedef {Step & { origin?: import('../types').Frame, variable?: import('./variables.js').VariableHint, runningIn?: import('../types').Frame[], localOf?: import('../types').Frame }} RecordedStep */
/** @typedef {{ holder: import('../types').HolderParts, path: RecordedStep[], holderId?: number }} RecordedHolder */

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
  path.map(({ origin, variable, runningIn: _, localOf: _localOf, ...step }) => {
    const script = variable && sources.script(variable.seenFrom.file);
    // Mapping a frame discards a stale source map, before any name is read from it.
    if (script && !variable.isExport) sources.frame(variable.seenFrom);
    const edge = script ? restoreVariableName(script, step.edge, variable) : step.edge;
    if (edge !== step.edge) sources.restoredNames.add(edge);
    return {
      ...step,
      edge,
      name: restoreClassName(sources, step.name, origin),
    };
  });

/**
 * The position of the step whose variable or class the holder starts with, or -1.
 * @param {RecordedHolder} row
 */
function firstNamedStep({ holder: { root }, path, holderId }) {
  const end = path.findIndex((step) => step.id === holderId);
  const steps = end < 0 ? path : path.slice(0, end + 1);
  return root.kind === 'variable'
    ? steps.findLastIndex((step) => step.edgeType === 'context' && step.edge === root.name)
    : steps.findLastIndex((step) => root.kind === 'object' && step.name === root.name);
}

/**
 * @param {Sources} sources
 * @param {RecordedHolder} row
 * @returns {{ holder: import('../types').HolderParts, path: Step[] }}
 */
function restoreHolder(sources, row) {
  const path = restorePath(sources, row.path);
  const step = path[firstNamedStep(row)];
  const { kind } = row.holder.root;
  const root = step ? { kind, name: kind === 'variable' ? step.edge : step.name } : row.holder.root;
  return { path, holder: { ...row.holder, root } };
}

module.exports = { restorePath, restoreHolder, restoreClassName, firstNamedStep };
