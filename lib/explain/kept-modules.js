'use strict';
// A test runner loads the modules anew for each file, and one function that is left with Node keeps
// them all. The samples are then of what the modules made, and say nothing about that function.
const { findDragged } = require('../source/dragged.js');
const { functionOf, recordedFrame } = require('../source/places.js');
const { enclosingFunction } = require('../source/syntax.js');
const { sum } = require('../groups.js');

/** @typedef {import('../verdict/causes.js').Cause<import('../observe/history.js').SeenHolder>} Cause */
/** @typedef {import('../source/sources.js').Sources} Sources */

/**
 * The function that each entry is or has, as if it had been sampled.
 * @param {Sources} sources
 * @param {Cause} cause
 * @returns {Cause['keeper']}
 */
function keeperOf(sources, { row, contents }) {
  const origin = contents.function;
  const code = functionOf(sources, origin);
  if (!code?.node.parent) return undefined;
  const maker = enclosingFunction(code.node);
  const onStack = row.stack.findIndex((frame) => functionOf(sources, frame)?.node === maker);
  return {
    stack: onStack < 0 ? [recordedFrame({ ...code, node: maker })] : row.stack.slice(onStack),
    specimen: { type: 'closure', name: '', bytes: 0, keys: [], origin },
  };
}

/** @type {(sources: Sources, holder: Pick<Cause, 'row'>) => boolean} */
const keepsModules = (sources, { row }) =>
  findDragged(sources, row.heavyLinks)?.through === 'modules';

/** @param {import('../verdict/looks').Look} look */
const unheldBytes = ({ totalBytes, levels }) =>
  totalBytes - sum([...(levels?.values() ?? [])].map(({ bytes }) => bytes));

/**
 * A look charges scripts and compiled code to no holder. Those of a module go when it does.
 * @param {Sources} sources
 * @param {Cause[]} leaks
 * @param {import('../verdict/looks').Look[]} looks
 * @returns {Cause[]}
 */
function withKeptModules(sources, leaks, looks) {
  const keepers = leaks.filter((leak) => keepsModules(sources, leak));
  // The runner's own code is compiled in the first looks.
  const [start, end] = [looks[(looks.length - 1) >> 1], looks[looks.length - 1]];
  const allCodeRate = Math.max(0, unheldBytes(end) - unheldBytes(start)) / (end.at - start.at);
  return leaks.map((leak) => {
    if (!keepers.includes(leak)) return leak;
    const { row, rate, span } = leak;
    const codeRate = (allCodeRate * rate) / sum(keepers.map((one) => one.rate));
    const code = {
      name: '(compiled code)',
      count: 0,
      isCountSure: false,
      bytes: Math.round(codeRate * span),
      origin: null,
    };
    const kept = [...row.kept, code].sort((a, b) => b.bytes - a.bytes).slice(0, row.kept.length);
    return {
      ...leak,
      rate: rate + codeRate,
      row: { ...row, bytesDelta: row.bytesDelta + code.bytes, kept },
      keeper: keeperOf(sources, leak),
    };
  });
}

module.exports = { keepsModules, withKeptModules };
