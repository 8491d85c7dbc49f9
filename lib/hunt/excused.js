'use strict';
// The growth that a hunt saw and does not count.
const { restoreHolder } = require('../source/path-names.js');
const { spellHolder } = require('../text/holder-text.js');
const { bytes, counted } = require('../text/units.js');

/** @typedef {import('./causes.js').Cause} Cause */
/** @typedef {import('../types').ExcusedGrowth} ExcusedGrowth */

const NOTABLE_BYTES = 32 * 1024;

/**
 * @param {Cause[][]} history
 * @param {Cause[]} reported
 * @param {Cause[]} tolerated
 * @param {import('../source/sources.js').Sources} sources
 * @returns {ExcusedGrowth[]}
 */
function listExcused(history, reported, tolerated, sources) {
  /** @type {Map<string, ExcusedGrowth>} */
  const byHolder = new Map();
  const reportedHolders = reported
    .flatMap((cause) => [cause, ...cause.others])
    .map((finding) => spellHolder(finding.evidence.holder));
  for (const cause of history.flat()) {
    const { bytesDelta } = cause.evidence;
    const holder = spellHolder(cause.evidence.holder);
    const isWarmUp =
      bytesDelta < NOTABLE_BYTES &&
      !cause.excuse &&
      !tolerated.includes(cause) &&
      cause.status !== 'leak';
    if (isWarmUp || reportedHolders.includes(holder)) continue;
    const isLast = history.at(-1)?.includes(cause);
    let reason =
      cause.pattern === 'recent' ? 'it keeps only its latest entries' : 'it levelled off';
    if (isLast && cause.status === 'open')
      reason = 'it grew too, but the hunt ended before that was confirmed';
    if (tolerated.includes(cause))
      reason = `it leaks ${bytes(cause.bytesPerRun)} per run, which is tolerated`;
    byHolder.set(holder, {
      holder: spellHolder(restoreHolder(sources, cause.evidence).holder),
      bytes: (byHolder.get(holder)?.bytes ?? 0) + bytesDelta,
      reason: cause.excuse ?? reason,
    });
  }
  return [...byHolder.values()].sort((a, b) => b.bytes - a.bytes);
}

/**
 * Growth that ended before the first snapshot has no holder to name.
 * @param {import('../types').LeakReport['curve']} curve
 * @param {number} leakedBytesPerRun
 * @param {number} untilRun
 * @returns {ExcusedGrowth[]}
 */
function earlyGrowth(curve, leakedBytesPerRun, untilRun) {
  const last = curve.findLast((point) => point.runs <= untilRun) ?? curve[0];
  const leaked = leakedBytesPerRun * (last.runs - curve[0].runs);
  const grown = Math.round(last.bytes - curve[0].bytes - leaked);
  return grown > Math.max(NOTABLE_BYTES, leaked / 2)
    ? [
        {
          holder: '(warm-up and caches)',
          bytes: grown,
          reason: `it levelled off within ${counted(last.runs, 'run')}`,
        },
      ]
    : [];
}

module.exports = { listExcused, earlyGrowth };
