'use strict';
// Adds what the code says to the looks at a program that nobody drives, and has them judged.
const { attempt } = require('../source/attempt.js');
const { BOUNDS } = require('../verdict/policy.js');
const { decide } = require('../verdict/verdict.js');
const { isIgnoredPart, labelRows } = require('./labels.js');

/** @typedef {import('../source/sources.js').Sources} Sources */
/** @typedef {import('../observe/history.js').SeenHolder} SeenHolder */
/** @typedef {import('../verdict/verdict.js').Decision<SeenHolder>} Decision */
/**
 * @typedef {import('../verdict/looks').Evidence<SeenHolder> & {
 *   series?: import('../observe/native-history.js').NativeSeries, uncollectedBytes?: number }} Seen
 */

/**
 * @param {Sources} sources
 * @param {SeenHolder} holder
 * @returns {Promise<import('../verdict/looks').Claim[]>}
 */
async function claimsOn(sources, holder) {
  const { keepsModules } = require('./kept-modules.js');
  const { readBounds } = require('./bounds/holder-bounds.js');
  return attempt(
    async () => [
      keepsModules(sources, holder)
        ? { at: 0, doubt: /** @type {const} */ ('none') }
        : await readBounds(sources, holder),
    ],
    async () => [],
  );
}

/**
 * @param {Seen} seen
 * @param {import('../verdict/looks').Terms} terms
 * @param {{ sources: Sources, ignore: string[] }} means
 * @returns {Promise<Decision>}
 */
async function conclude(seen, terms, { sources, ignore }) {
  const { withLocalName } = require('../source/locals.js');
  const rows = seen.holders.map(({ row }) =>
    attempt(
      () => withLocalName(sources, row),
      () => row,
    ),
  );
  const labels = labelRows(rows, { ignore, sources });
  const holders = [];
  for (const [at, holder] of seen.holders.entries()) {
    const isWorthReading = holder.isGrowing && at < BOUNDS.mostHolders;
    holders.push({
      ...holder,
      ...labels[at],
      claims: isWorthReading ? await claimsOn(sources, holder) : [],
    });
  }
  const parts = seen.parts.map((part) => ({
    ...part,
    isIgnored: isIgnoredPart(part, ignore, seen.series),
  }));
  return decide({ ...seen, holders, parts }, terms);
}

/**
 * @param {Decision['leaks']} leaks
 * @param {Seen['looks']} looks
 * @param {Sources} sources
 */
async function describeObserved(leaks, looks, sources) {
  if (leaks.length === 0) return [];
  const { restoreInlined } = require('./inlined.js');
  const whole = attempt(
    () => require('./kept-modules.js').withKeptModules(sources, leaks, looks),
    () => leaks,
  );
  const described = await require('./describe.js').describeLeaks(
    whole.map((cause) => ({ ...cause, traced: restoreInlined(sources, cause) })),
    { sources, tracedFrames: [] },
  );
  // A function that was only inferred from the code must not be shown as a recorded stack.
  for (const { leak, row } of described) if (row.stack.length === 0) leak.stack = [];
  return described;
}

module.exports = { conclude, describeObserved };
