'use strict';
// Finds the declaration of a variable that a heap's path goes through.

/** @typedef {import('./syntax.js').Variable} Variable */
/**
 * See src/core/analysis/paths/variables.h. `nameOffset` is set for a variable that was found in the code.
 * @typedef {{ seenFrom: import('../types').Frame, viewerId: number, scopesOut: number, neighbours: string[], isExport: boolean, nameOffset?: number }} VariableHint
 */

/**
 * V8 keeps a variable on the heap only if an inner function uses it.
 * @param {Variable} variable
 */
const isCaptured = ({ scope, references }) =>
  references.some(({ from }) => from.variableScope !== scope.variableScope);

/**
 * A chunk exports `pendingOrders as p`, and the heap has the `p`.
 * @param {import('./syntax.js').Syntax | null} syntax
 * @param {string} exported
 * @returns {string}
 */
const localNameOfExport = (syntax, exported) =>
  syntax
    ?.nodesNear(`as ${exported}`)
    .find(
      (node) =>
        node.type === 'ExportSpecifier' && node.exported.name === exported && !node.parent.source,
    )?.local.name ?? exported;

/**
 * The declared variables that a name in the heap can stand for. There are several if the hint fits
 * more than one scope.
 * @param {import('./script.js').Script} script
 * @param {string} name
 * @param {VariableHint} hint
 * @returns {Variable[]}
 */
function findVariables({ syntax, code }, name, hint) {
  const { seenFrom, scopesOut, neighbours, isExport, nameOffset } = hint;
  if (!syntax || !code) return [];
  if (nameOffset !== undefined)
    return syntax
      .nodesAround(nameOffset)
      .flatMap((node) => (node.start === nameOffset && syntax.variableOf(node)) || []);
  if (isExport) {
    const local = localNameOfExport(syntax, name);
    return syntax.scopesAround(syntax.program, local).flatMap(({ variable }) => variable ?? []);
  }
  const viewer = syntax.functionAt(code.offsetOf(seenFrom));
  if (!viewer) return [];
  const onHeap = syntax
    .scopesAround(viewer, name)
    .map(({ scope, variable }) => ({ scope, variable, all: syntax.variablesIn(scope) }))
    .filter(({ scope, all }) => all?.some(isCaptured) ?? scope.type !== 'global');
  const fitting = onHeap.filter(
    ({ all }) =>
      !all ||
      // A scope in the heap also has names that the code does not declare: `this`, `.new.target`,
      // private names, and the parameters of CommonJS's wrapper.
      neighbours.every(
        (other) =>
          all.some((one) => one.name === other) ||
          /^[.#]|^this$|^(exports|require|module|__\w+name)$/.test(other),
      ),
  );
  return (fitting.includes(onHeap[scopesOut]) ? [onHeap[scopesOut]] : fitting).flatMap(
    ({ variable }) => variable ?? [],
  );
}

/**
 * A map need not have a name for each use of a variable.
 * @param {import('./script.js').Script} script
 * @param {Variable} variable
 */
function originalNameOf(script, { identifiers, references }) {
  /** @type {import('./syntax.js').AstNode[]} */
  const uses = [...identifiers, ...references.map((reference) => reference.identifier)];
  for (const use of uses) {
    const original = script.nameAt(use.start, use.name);
    if (original) return original;
  }
  return undefined;
}

/**
 * @param {import('./script.js').Script} script
 * @param {string} name
 * @param {VariableHint} hint
 */
function restoreVariableName(script, name, hint) {
  const local = hint.isExport && name.length <= 2 ? localNameOfExport(script.syntax, name) : name;
  if (!script.map?.mayHaveRenamed(local)) return local;
  const names = findVariables(script, name, hint).map(
    (one) => originalNameOf(script, one) ?? local,
  );
  return new Set(names).size === 1 ? names[0] : local;
}

module.exports = { findVariables, isCaptured, originalNameOf, restoreVariableName };
