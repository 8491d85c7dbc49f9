'use strict';
// From the looks at one heap to a decision, and from that to a report. This is the part that reads code.
const { ignoredPartsOf, labelRows } = require('../hunt/ignore-list.js');
const { assembleReport, nameOf } = require('../hunt/report.js');
const { attempt } = require('../source/attempt.js');
const { holderFields } = require('../text/holder-text.js');
const { decideOnLooks } = require('../verdict/look-verdict.js');

/** @typedef {import('../source/sources.js').Sources} Sources */
/** @typedef {import('../verdict/look-verdict.js').Decision} Decision */
/** @typedef {import('../types').LeakReport} LeakReport */
/**
 * @typedef {Pick<import('./history.js').History, 'looks' | 'evidence'>
 *   & Pick<import('../verdict/look-verdict.js').Seen, 'outside' | 'series' | 'hasUnseenThreads' | 'heapRoomBytes'>} Seen
 */

/**
 * @param {Seen} seen
 * @param {import('../verdict/looks').LookTerms} terms
 * @param {{ sources: Sources, ignore: string[] }} means
 */
async function conclude({ evidence, ...seen }, terms, { sources, ignore }) {
  const { withKeptModules } = require('./kept-modules.js');
  const { withLocalName } = require('./locals.js');
  const rows = await labelRows(
    evidence.map(({ row }) =>
      attempt(
        () => withLocalName(sources, row),
        () => row,
      ),
    ),
    ignore,
    async () => sources,
  );
  /** @type {import('./kept-modules.js').Evidence[]} */
  const trends = [];
  for (const [at, one] of evidence.entries()) {
    // The bounds only refine a verdict, so code that cannot be read must not lose it.
    const bounds =
      one.status === 'leak' &&
      (await require('./holder-bounds.js')
        .readBounds(sources, one)
        .catch(() => ({})));
    trends.push({ ...one, ...bounds, row: rows[at] });
  }
  const whole = attempt(
    () => withKeptModules(sources, trends, seen.looks),
    () => trends,
  );
  return decideOnLooks(
    { ...seen, trends: whole },
    { ...terms, ignoredParts: ignoredPartsOf(ignore, seen.series) },
  );
}

/**
 * @param {Decision['leaks']} causes
 * @param {Sources} sources
 */
async function describe(causes, sources) {
  if (causes.length === 0) return [];
  const { restoreInlined } = require('./inlined.js');
  const described = await require('../hunt/describe.js').describeLeaks(
    causes.map((cause) => ({ ...cause, traced: restoreInlined(sources, cause) })),
    { sources, tracedFrames: [] },
  );
  // A function that was only inferred from the code must not be shown as a recorded stack.
  for (const { leak, row } of described) if (row.stack.length === 0) leak.stack = [];
  return described;
}

/**
 * @param {Decision} decision
 * @param {Seen} seen
 * @param {{ sources: Sources, largest: import('./largest.js').Pile[] }} means
 * @returns {Promise<Omit<LeakReport, 'unit' | 'elapsedMs'>>} Its reasons have yet to be worded.
 */
async function writeUp(decision, { looks, heapRoomBytes, series }, { sources, largest }) {
  const { grounds } = decision;
  const start = looks[0].at;
  const because =
    grounds.code === 'unsettled'
      ? {
          code: grounds.code,
          limit: /** @type {const} */ ('time'),
          ...(grounds.row && { holderParts: nameOf(sources, grounds.row) }),
        }
      : grounds;
  const described = await describe(decision.leaks, sources);
  const curve = looks.map(({ at, totalBytes }) => ({ at: at - start, bytes: totalBytes }));
  const named = largest.map(({ row, bytes }) => {
    // A cause's stack can have told the name of a local variable.
    const cause = decision.causes.find((one) => one.row.holderId === row.holderId);
    const share = Math.min(1, bytes / looks[looks.length - 1].totalBytes);
    return { ...holderFields(nameOf(sources, cause?.row ?? row)), bytes, share };
  });
  return {
    ...assembleReport(
      decision,
      { because, described, curve, heapRoomBytes, native: { series } },
      sources,
    ),
    runs: Math.round(curve[curve.length - 1].at),
    largest: named,
  };
}

module.exports = { conclude, describe, writeUp };
