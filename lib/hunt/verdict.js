'use strict';
// Turns what a hunt saw into its report.
const { heapRoomBytes } = require('../capture/memory.js');
const { PART_WORDS } = require('../text/parts.js');
const { restoreHolder } = require('../source/path-names.js');
const { bytes, count, counted, duration } = require('../text/units.js');
const { spellHolder } = require('../text/holder-text.js');
const { isIgnored } = require('./causes.js');
const { describeLeak, describeNativeLeak } = require('./describe.js');
const { earlyGrowth, listExcused } = require('./excused.js');
const { floorBytes, lastStretch, slopeOf } = require('./screen.js');

/** @typedef {import('./causes.js').Cause} Cause */
/** @typedef {'maxRuns' | 'maxMs' | 'memory' | 'windows'} Limit */
/**
 * @typedef {object} Observations
 * @property {import('./pacer.js').Pacer} pacer
 * @property {boolean} isFlat
 * @property {import('./outside-heap.js').PartGrowth} parts
 * @property {Cause[][]} history
 * @property {import('./window.js').Window | undefined} window The last.
 * @property {number} strayBytesPerRun
 * @property {Limit | undefined} limit
 * @property {string | undefined} file
 * @property {import('../source/sources.js').Sources} sources
 * @property {import('../types').Frame[]} tracedFrames
 */

/** Of a report that is stored as JSON. See docs/files.md. */
const REPORT_VERSION = 1;
/** With fewer runs in a window, a leak of one run in fifty could have been missed altogether. */
const MIN_CLEAN_RUNS = 100;
/** With fewer in all, warm-up is not over. Growth that threatens the process is a leak regardless. */
const MIN_LEAK_RUNS = 100;
/** What a Map can gain per run without a step of its storage showing in a short window. */
const UNSEEN_STORE_BYTES_PER_RUN = 28;

/** @type {Record<Limit, string>} */
const REMEDIES = {
  maxRuns: 'Raise maxRuns.',
  maxMs: 'Raise maxMs, or concurrency if the runs mostly wait.',
  memory: 'The process was running out of memory: give it more with --max-old-space-size.',
  windows: 'Raise minRuns to let it settle, or expiryMs if its entries expire.',
};

/**
 * No verdict passes over growth that snapshots do not explain.
 * @param {import('../types').LeakReport['growth']} growth
 * @param {import('../types').Leak[]} leaks
 */
function remarkOnParts(growth, leaks) {
  if (leaks[0]?.kind === 'native')
    return ' The growth is in native code, and no object on the heap explains it.';
  const leakedBytesPerRun = leaks.reduce(
    (total, leak) => total + leak.bytesPerRun - leak.externalBytesPerRun,
    0,
  );
  return /** @type {const} */ (['native', 'fragmentation', 'unexplained'])
    .filter((part) => growth[part] > leakedBytesPerRun / 2)
    .map(
      (part) =>
        ` Outside the heap, ${PART_WORDS[part].name} grew by ${bytes(growth[part])} per run.${leaks.length > 0 ? '' : ` ${PART_WORDS[part].advice}`}`,
    )
    .join('');
}

/**
 * @param {Observations} seen
 * @param {import('./options.js').Settings} settings
 * @returns {import('../types').LeakReport}
 */
function conclude(
  { pacer, isFlat, parts, history, window, strayBytesPerRun, limit, file, sources, tracedFrames },
  { toleratedBytesPerRun, minRuns, maxRuns, warmup, ignore },
) {
  const { runs, elapsedMs, curve } = pacer;
  const stretch = lastStretch(curve);
  const watchedRuns = window?.runs ?? runs - stretch[0].runs;
  const detectable = Math.max(
    floorBytes(watchedRuns) / Math.max(1, watchedRuns),
    window?.isShort ? UNSEEN_STORE_BYTES_PER_RUN : 0,
  );

  // Unconfirmed growth below what the report admits it could miss does not hold up a verdict.
  const causes = (history.at(-1) ?? []).filter(
    (cause) =>
      !cause.excuse &&
      (cause.status === 'leak' || (cause.status === 'open' && cause.bytesPerRun >= detectable)),
  );
  /** @param {Cause[]} some */
  const rateOf = (some) => some.reduce((total, cause) => total + cause.bytesPerRun, 0);
  const isThreat = pacer.growthBytes > pacer.ceilingBytes / 2;
  const confirmed = causes.filter(
    (cause) => cause.status === 'leak' && (runs >= MIN_LEAK_RUNS || isThreat),
  );
  const isTolerated = rateOf(causes) <= toleratedBytesPerRun;
  const counts = rateOf(confirmed) > toleratedBytesPerRun ? confirmed : [];
  const leaks = counts.map((cause) => describeLeak(cause, sources, tracedFrames));
  // With a leak on the heap, native memory is most likely what its objects own.
  const nativeLeak = describeNativeLeak(parts.growth.native);
  if (
    leaks.length === 0 &&
    parts.isNativeConfirmed &&
    nativeLeak.bytesPerRun > toleratedBytesPerRun &&
    !isIgnored({ holder: nativeLeak.holderParts, script: '' }, ignore)
  )
    leaks.push(nativeLeak);
  const effort = `${counted(runs, 'run')} in ${duration(elapsedMs)}`;

  /** @type {Pick<import('../types').LeakReport, 'verdict' | 'reason'>} */
  let outcome;
  if (leaks.length > 0) {
    const early = isThreat ? ' The hunt ended early, before memory ran out.' : '';
    const remedy = isThreat
      ? ''
      : `: if it has one, raise ${runs < warmup + minRuns ? (limit === 'maxRuns' ? 'maxRuns' : 'maxMs') : 'minRuns'} beyond it`;
    outcome = {
      verdict: 'leak',
      reason: `Memory was still growing steadily after ${effort}.${early} A bound that takes longer to reach would look the same${remedy}.`,
    };
  } else if (strayBytesPerRun > toleratedBytesPerRun) {
    outcome = {
      verdict: 'inconclusive',
      reason: `Memory was still growing by ${bytes(strayBytesPerRun)} per run after ${effort}, but no object of the program holds it: it is in V8's own structures or in native code. Raise minRuns if it may be warm-up, or accept it with toleratedBytesPerRun.`,
    };
  } else if (isTolerated && (window ? window.runs >= MIN_CLEAN_RUNS : isFlat)) {
    const what =
      causes.length > 0
        ? `No more than the tolerated ${bytes(toleratedBytesPerRun)} per run kept growing`
        : 'Nothing kept growing';
    outcome = {
      verdict: 'clean',
      reason: `${what} after ${effort}. A leak under ${bytes(Math.ceil(detectable))} per run, or on fewer than one run in ${count(watchedRuns)}, could have been missed.`,
    };
  } else {
    const what =
      causes.length > 0
        ? `${spellHolder(restoreHolder(sources, causes[0].evidence).holder)} grew, but ${effort} were too few to tell whether it levels off`
        : `${effort} were too few to tell`;
    outcome = {
      verdict: 'inconclusive',
      reason: `${what}. ${REMEDIES[limit ?? (runs > 0.8 * maxRuns ? 'maxRuns' : 'maxMs')]}`,
    };
  }

  const heapBytesPerRun = leaks.reduce(
    (total, leak) => total + leak.bytesPerRun - leak.externalBytesPerRun,
    0,
  );
  const excused = listExcused(
    history,
    outcome.verdict === 'inconclusive' ? causes : counts,
    isTolerated ? causes : [],
    sources,
  );
  const explainedRate = rateOf((history.at(-1) ?? []).filter((cause) => cause.status === 'leak'));
  if (outcome.verdict !== 'inconclusive')
    excused.push(
      ...earlyGrowth(
        curve,
        explainedRate,
        history[0]?.[0]?.window.firstRun ?? window?.firstRun ?? runs,
      ),
    );
  return {
    version: REPORT_VERSION,
    verdict: outcome.verdict,
    reason: outcome.reason + remarkOnParts(parts.growth, leaks),
    runs,
    elapsedMs,
    bytesPerRun:
      leaks.length > 0
        ? leaks.reduce((total, leak) => total + leak.bytesPerRun, 0)
        : window && outcome.verdict === 'clean'
          ? rateOf(causes)
          : Math.max(0, slopeOf(stretch)),
    detectableBytesPerRun: detectable,
    runsUntilHeapLimit: heapBytesPerRun >= 1 ? Math.round(heapRoomBytes() / heapBytesPerRun) : null,
    leaks,
    excused,
    growth: parts.growth,
    curve,
    notes: sources.notes,
    ...(file && { file }),
  };
}

module.exports = { conclude, REPORT_VERSION };
