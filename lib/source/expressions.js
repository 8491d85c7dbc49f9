'use strict';
// Narrows a function's expressions down to those that can have made a leaked object.
const { targetOf } = require('./calls.js');
const { mayBeKept, originsOf, returnedBy } = require('./flow.js');
const { MAKES_STRING, fitOf, isString } = require('./shapes.js');
const { isForAnotherHolder } = require('./stores.js');
const { calledName, enclosingFunction, isFunction, ownNodes } = require('./syntax.js');

/** @typedef {import('./calls.js').Code} Code */
/** @typedef {import('./sources.js').Sources} Sources */
/**
 * @typedef {import('./stores.js').Holder & {
 *   bodies: Code[], callee: import('../types').Frame | undefined,
 *   specimen: import('./shapes.js').Specimen, stores: import('./stores.js').Store[],
 * }} Search The maker is the first of the bodies. `callee` is the function of V8's or Node's that
 * the maker was calling when the object was allocated.
 */

/** @type {(script: Code['script'], nodes: Code['node'][]) => Code[]} */
const inScript = (script, nodes) => nodes.map((node) => ({ script, node }));

/**
 * @param {Sources} sources
 * @param {Code[]} nodes
 * @param {Search} search
 */
function byShape(sources, nodes, search) {
  const { callee, specimen } = search;
  const called = callee?.functionName.replace(/.*[. ]/, '');
  // Any built-in can flatten a string, and so seem to have made it.
  if (callee && !callee.file && isString(specimen) && !MAKES_STRING.has(String(called))) return [];
  /** @param {Code} code */
  const isTheCall = ({ node }) =>
    calledName(node) === called && !(search.kind === 'timer' && isForAnotherHolder(node, search));
  return nodes.flatMap((code) => {
    const fit = callee ? isTheCall(code) && 'sure' : fitOf(sources, code, specimen);
    return fit ? [{ ...code, fit }] : [];
  });
}

/**
 * What the maker returns, or hands to a function that has a store.
 * @param {Sources} sources
 * @param {Code[]} nodes
 * @param {Search} search
 */
function passedOn(sources, nodes, { bodies: [maker], stores }) {
  const storing = stores.map((store) => enclosingFunction(store.node));
  const handed = nodes
    .filter((code) => code.node.callee && storing.includes(targetOf(sources, code)?.node))
    .flatMap(({ script, node }) => inScript(script, node.arguments));
  return originsOf(sources, [
    ...handed,
    ...inScript(maker.script, isFunction(maker.node) ? returnedBy(maker.node) : []),
  ]);
}

/**
 * @param {Sources} sources
 * @param {Search} search
 * @returns {Code[]}
 */
function expressionsThatFit(sources, search) {
  const { bodies, specimen, stores } = search;
  const nodes = bodies.flatMap(({ script, node }) => inScript(script, ownNodes(node)));
  const fitting = byShape(sources, nodes, search);
  const sure = fitting.filter(({ fit }) => fit === 'sure');

  const ownStores = stores.filter((store) => nodes.some(({ node }) => node === store.node));
  const stored = originsOf(
    sources,
    ownStores.flatMap(({ script, values }) => inScript(script, values)),
  );
  const flowing = fitting.filter(({ node }) => stored.has(node));
  // The stored value may be only a wrapper of the leaked object, or come through a parameter. So a
  // 'possible' fit that is stored does not rule out the 'sure' fits that are not.
  if (flowing.length > 0)
    return flowing.some((code) => sure.includes(code)) ? flowing : [...flowing, ...sure];

  const isData = isString(specimen) || specimen.name === 'Array' || specimen.name === 'Object';
  const kept = fitting.filter((code) => !isData || mayBeKept(code));
  if (kept.length !== 1 || sure.includes(kept[0])) return kept;
  // Many expressions make an array or a string. So the only candidate is accepted only if the maker
  // returns it, or passes it to a function that has a store.
  const isStoredHere = ownStores.some((store) => enclosingFunction(store.node) === bodies[0].node);
  return !isStoredHere && passedOn(sources, nodes, search).has(kept[0].node) ? kept : [];
}

module.exports = { expressionsThatFit };
