'use strict';
// Reads a growing holder's bounds from its code and from the numbers that censuses have.
const { ExpressionValues } = require('./expression-values.js');
const { firstImpressionOf, readHolderCode } = require('./holder-code.js');
const { functionOf } = require('../../source/places.js');
const { Lifetimes } = require('./lifetimes.js');
const { timersInCode } = require('./timers.js');
const { Limits } = require('./limits.js');
const { CensusObjects } = require('./census-objects.js');

/**
 * A census does not say which functions have run. Those on the way to adding an entry have, and so
 * have those that they call.
 * @param {import('./holder-code.js').HolderCode} code
 * @returns {(other: import('../../source/calls.js').Code) => boolean}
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
 * @param {import('../../source/sources.js').Sources} sources
 * @param {import('../../observe/history.js').SeenHolder} holder
 * @returns {Promise<import('../../verdict/looks').Claim>}
 */
async function readBounds(sources, { row, readings, contents }) {
  const code = readHolderCode(sources, row);
  const objects = new CensusObjects(runsWithAdding(code));
  const values = new ExpressionValues(objects, code);
  const limits = new Limits(objects, values, code);
  const impression = firstImpressionOf(code, limits);
  for (const reading of readings) {
    objects.numbers = reading.numbers;
    await limits.read(new ExpressionValues(objects, { ...code, row: reading.row }));
  }
  const lifetimes = new Lifetimes(objects, values, code, 0);
  const callbacks = [
    ...lifetimes.removers,
    ...[functionOf(sources, contents.function) ?? []].flat(),
  ];
  const timers = lifetimes.mayHaveOne ? await timersInCode(callbacks, code, values) : [];
  const lifetime = await lifetimes.shortest(timers, () => 0);
  const { at } = readings[readings.length - 1];
  const limit = await limits.nearest(at - (readings.at(-2)?.at ?? at), lifetimes.isByAge);
  // A count that has stood at its limit does not explain why the bytes still grow.
  return {
    at,
    ...impression,
    lifetime,
    ...(limit && (limit.spanLeft > 0 || limit.isJustReached) && { limit }),
  };
}

module.exports = { readBounds };
