'use strict';
// The report on one heap of a program that nobody drives.
const { describeObserved } = require('../explain/conclusion.js');
const { sharerRows } = require('../results/held-row.js');
const { holderFields } = require('../text/holder-text.js');
const { assembleReport, nameOf } = require('./assemble.js');

/**
 * @param {import('../explain/conclusion.js').Decision} decision
 * @param {import('../explain/conclusion.js').Seen} seen
 * @param {{ sources: import('../source/sources.js').Sources, largest: import('../observe/largest.js').Large[] }} means
 * @returns {Promise<Omit<import('../types').LeakReport, 'unit' | 'elapsedMs'>>} Its reasons have yet to be worded.
 */
async function reportOnObserved(decision, { looks, series, ...facts }, { sources, largest }) {
  const described = await describeObserved(decision.leaks, looks, sources);
  for (const { leak } of described) for (const point of leak.curve ?? []) point.runs -= looks[0].at;
  const curve = looks.map(({ at, totalBytes }) => ({ at: at - looks[0].at, bytes: totalBytes }));
  const last = curve[curve.length - 1];
  return {
    ...assembleReport(decision, { ...facts, described, curve, native: { series } }, sources),
    runs: Math.round(last.at),
    largest: largest.map(({ row, bytes, sharedWith, ...frees }) => {
      // A cause's stack can have told the name of a local variable.
      const cause = decision.causes.find((one) => one.row.holderId === row.holderId);
      return {
        ...holderFields(nameOf(sources, cause?.row ?? row)),
        bytes,
        share: Math.min(1, bytes / last.bytes),
        ...frees,
        ...(sharedWith && { sharedWith: sharerRows(sources, sharedWith) }),
      };
    }),
  };
}

module.exports = { reportOnObserved };
