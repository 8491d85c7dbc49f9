'use strict';
// A test runner loads the modules anew for each file, and one function that is left with Node keeps
// them all. The samples are then of what the modules made, and say nothing about that function.
const { findDragged } = require('../source/dragged.js');
const { functionOf, recordedFrame } = require('../source/places.js');
const { enclosingFunction } = require('../source/syntax.js');
const { sum } = require('../verdict/curve.js');

/** @typedef {import('./history.js').Evidence & import('../verdict/looks').ExplainedTrend} Evidence */
/** @typedef {import('../source/sources.js').Sources} Sources */

/**
 * The function that each entry is or has, as if it had been sampled.
 * @param {Sources} sources
 * @param {Evidence} trend
 * @returns {Evidence['keeper']}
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

/**
 * @param {Sources} sources
 * @param {Evidence} trend
 */
const keepsModules = (sources, { status, row }) =>
  status === 'leak' && findDragged(sources, row.heavyLinks)?.through === 'modules';

/** @param {import('../verdict/looks').Look} look */
const unheldBytes = ({ totalBytes, holdings }) =>
  totalBytes - sum(holdings.map(({ bytes }) => bytes));

/**
 * A look charges scripts and compiled code to no holder. Those of a module go when it does.
 * @param {Sources} sources
 * @param {Evidence[]} trends
 * @param {import('../verdict/looks').Looks} looks
 * @returns {Evidence[]}
 */
function withKeptModules(sources, trends, looks) {
  const keepers = trends.filter((trend) => keepsModules(sources, trend));
  const allBytes = sum(keepers.map(({ grownBytes }) => grownBytes));
  return trends.map((trend) => {
    if (!keepers.includes(trend)) return trend;
    const { row, grownBytes, from } = trend;
    // The runner's own code is compiled in the first looks.
    const start = looks[Math.max(looks.indexOf(from), (looks.length - 1) >> 1)];
    const end = looks[looks.length - 1];
    const codeRate = Math.max(0, unheldBytes(end) - unheldBytes(start)) / (end.at - start.at);
    const bytes = Math.round((codeRate * trend.span * grownBytes) / allBytes);
    const code = { name: '(compiled code)', count: 0, bytes, origin: null };
    const kept = [...row.kept, code].sort((a, b) => b.bytes - a.bytes).slice(0, row.kept.length);
    return {
      ...trend,
      grownBytes: grownBytes + bytes,
      row: { ...row, bytesDelta: row.bytesDelta + bytes, kept },
      onlyGains: true,
      keeper: keeperOf(sources, trend),
    };
  });
}

module.exports = { withKeptModules };
