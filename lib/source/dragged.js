'use strict';
// Finds out if most of a holder's bytes are not its entries' own, but hang from them by a reference
// that the code never asked for.
const { sum } = require('../groups.js');
const { isAsyncContext, isVmContext } = require('./structures.js');
const { declarationOf } = require('./declarations.js');
const { restorePath } = require('./path-names.js');
const { functionOf } = require('./places.js');
const { isWithin } = require('./partial-tree.js');
const { nodesIn } = require('./syntax.js');

/** @typedef {import('./sources.js').Sources} Sources */
/** @typedef {import('./syntax.js').AstNode} AstNode */
/**
 * See src/core/analysis/holders/contents.h.
 * @typedef {{ share: number, entries?: number, freedShare?: number, path: import('./path-names.js').RecordedStep[] }} HeavyLink
 */

const MIN_SHARE = 0.5;
/**
 * A module counts as copied only if this many entries have a copy of their own. An object that all
 * entries share is attributed to just the first of them, or to the two ends of a list.
 */
const MIN_COPIES = 3;
const MOST_FOLLOWED = 200;

/**
 * Whether a function uses the variable, by itself or through the functions and values that it uses.
 * @param {import('./calls.js').Code} code
 * @param {import('./syntax.js').Variable} variable
 */
function uses({ script, node }, variable) {
  const { syntax } = script;
  const reached = new Set([node]);
  for (const code of reached) {
    // What has not been read may well use it.
    if (reached.size > MOST_FOLLOWED || syntax?.isPartial(code)) return true;
    for (const one of [code, ...nodesIn(code)].flatMap((use) => syntax?.variableOf(use) ?? [])) {
      if (one === variable) return true;
      /** @type {AstNode} */
      const block = one.scope.block;
      const canSeeIt = isWithin(block, /** @type {AstNode} */ (variable.scope.block));
      if (!canSeeIt || block === node || !isWithin(node, block)) continue;
      for (const { type, node: defined } of one.defs)
        if (type === 'FunctionName') reached.add(defined);
      for (const { writeExpr } of one.references) if (writeExpr) reached.add(writeExpr);
    }
  }
  return false;
}

/**
 * Whether a closure keeps a variable alive that it does not use. That happens because V8 gives all
 * the functions that are made in one scope the same record of its variables.
 * @param {Sources} sources
 * @param {HeavyLink} link
 */
function isOfSharedScope(sources, { path }) {
  const closure = path.slice(0, -1).findLast(({ name }) => !name.startsWith('system / Context'));
  const code = closure?.type === 'closure' ? functionOf(sources, closure.origin) : undefined;
  const declared = code && declarationOf(sources, path.at(-1));
  return Boolean(declared && declared.script === code.script && !uses(code, declared.variable));
}

/**
 * Whether a step leads to something that is made anew each time a script is loaded: a vm context,
 * or a variable at the top level of a module.
 * @param {Sources} sources
 * @param {import('./path-names.js').RecordedStep} step
 */
function isOfModule(sources, step) {
  if (isVmContext(step)) return true;
  const declared = declarationOf(sources, step);
  return Boolean(declared?.script.isModuleBody(declared.variable.scope.variableScope.block));
}

/**
 * @param {Sources} sources
 * @param {HeavyLink} link
 */
const isOfCopiedModule = (sources, { entries = 0, path }) =>
  entries >= MIN_COPIES && isOfModule(sources, path[path.length - 1]);

/** @type {(inner: HeavyLink, outer: HeavyLink) => boolean} */
const isBelow = (inner, outer) =>
  inner.path.length > outer.path.length &&
  outer.path.every(({ edge }, at) => edge === inner.path[at].edge);

/**
 * @param {Sources} sources
 * @param {HeavyLink[]} [links] Not every row has them.
 * @returns {import('../types').Dragged | undefined}
 */
function findDragged(sources, links = []) {
  /** @type {[import('../types').Dragged['through'], HeavyLink[]][]} */
  const candidates = [
    ['modules', links.filter((link) => isOfCopiedModule(sources, link))],
    ['asyncContext', links.filter(({ path }) => isAsyncContext(path[path.length - 1]))],
    ['sharedScope', links.filter((link) => isOfSharedScope(sources, link))],
  ];
  const found = candidates.flatMap(([through, all]) => {
    const outermost = all.filter((link) => !all.some((other) => isBelow(link, other)));
    const [heaviest] = outermost.sort((a, b) => b.share - a.share);
    const isTried = through !== 'modules' && heaviest?.freedShare !== undefined;
    const share = Math.min(
      1,
      isTried ? Number(heaviest.freedShare) : sum(outermost.map((link) => link.share)),
    );
    return share >= MIN_SHARE
      ? [{ through, share, path: restorePath(sources, heaviest.path), ...(isTried && { isTried }) }]
      : [];
  });
  // Copied modules take precedence, since cutting one reference would not free the rest of them.
  return (
    found.find(({ through }) => through === 'modules') ??
    found.sort((a, b) => a.path.length - b.path.length)[0]
  );
}

module.exports = { findDragged };
