'use strict';
// What the code around a growing holder says: that nothing ever takes from it, or that it has a limit.
const { ExpressionValues } = require('../hunt/bounds/expression-values.js');
const { onlyGains, readHolderCode } = require('../hunt/bounds/holder-code.js');
const { Limits } = require('../hunt/bounds/limits.js');
const { CensusObjects } = require('./census-objects.js');

/**
 * A census does not say which functions have run. Those on the way to adding an entry have, and so
 * have those that they call.
 * @param {import('../hunt/bounds/holder-code.js').HolderCode} code
 * @returns {(other: import('../source/calls.js').Code) => boolean}
 */
function runsWithAdding({ changes, approaches }) {
  const adding = changes
    .filter(({ effect }) => effect === 'adds')
    .flatMap((change) => change.approaches.map(({ from }) => from.node));
  return ({ script, node }) =>
    Boolean(node.body) &&
    approaches.to({ script, node: node.body }).some(({ from }) => adding.includes(from.node));
}

/**
 * @param {import('../source/sources.js').Sources} sources
 * @param {import('./history.js').Evidence} evidence
 * @returns {Promise<Pick<import('../verdict/looks').ExplainedTrend, 'onlyGains' | 'limit'>>}
 */
async function readBounds(sources, { row, readings }) {
  const code = readHolderCode(sources, row);
  const objects = new CensusObjects(runsWithAdding(code));
  const limits = new Limits(objects, new ExpressionValues(objects, code), code);
  for (const reading of readings) {
    objects.numbers = reading.numbers;
    await limits.read(new ExpressionValues(objects, { ...code, row: reading.row }));
  }
  const span = Number(readings[1]?.at) - readings[0].at;
  const limit = await limits.nearest(span, () => false);
  // A count that stands at its limit does not explain why the bytes still grow.
  return limit && limit.spanLeft > 0 ? { limit } : { onlyGains: onlyGains(code, limits) };
}

module.exports = { readBounds };
