'use strict';
// What the end of a job changes about its verdict. A compiler holds more as it reads more, just as a
// leak does, and then it ends. No look can tell the two apart, but a limit on the peak settles it.
const { inWordsOf } = require('../text/reason-text.js');

/** @typedef {import('../types').LeakReport} LeakReport */

/** The grounds that only say that something grew. */
const OF_GROWTH = new Set(['growing', 'unsettled', 'unheld']);

/** @param {import('../types').Leak} leak */
const isFinishedWork = ({ dragsAlong, resourcesPerRun }) =>
  dragsAlong?.through === 'modules' || resourcesPerRun !== undefined;

/**
 * A look at a peak has no native stacks, but the growth that led up to it may have.
 * @param {import('../types').Peak} peak
 * @param {import('../types').Leak[]} growth
 */
const withNativeLines = (peak, growth) => ({
  ...peak,
  holders: peak.holders.map((row) => {
    const { callSite, nativeStack } = growth.find(({ holder }) => holder === row.holder) ?? {};
    return nativeStack ? { ...(callSite && { callSite }), ...row, nativeStack } : row;
  }),
});

/**
 * @param {LeakReport} report
 * @param {{ endsByItself: boolean, maxPeakBytes?: number }} job
 * @returns {LeakReport}
 */
function withEndOfJob(report, { endsByItself, maxPeakBytes }) {
  const { peak, because, leaks } = report;
  const limited =
    peak && maxPeakBytes !== undefined
      ? { ...report, peak: { ...peak, limitBytes: maxPeakBytes } }
      : report;
  const isHardlySeen = because.code === 'unsettled' && !because.holderParts;
  const isWithin = peak !== undefined && peak.bytes <= Number(maxPeakBytes);
  if (
    !endsByItself ||
    !OF_GROWTH.has(because.code) ||
    leaks.some(isFinishedWork) ||
    (isHardlySeen && !isWithin)
  )
    return limited;
  return inWordsOf(
    {
      ...limited,
      ...(limited.peak && { peak: withNativeLines(limited.peak, leaks) }),
      verdict: isWithin ? 'clean' : 'inconclusive',
      because: { code: isWithin ? 'withinPeak' : 'accumulates' },
      leaks: [],
      runsUntilHeapLimit: null,
    },
    report.unit,
  );
}

module.exports = { withEndOfJob };
