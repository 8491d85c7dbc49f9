'use strict';
// Observes armed processes under their own traffic, until the verdict is sure or the time is up.
const { setTimeout: delay } = require('node:timers/promises');
const { hasOwnFiles, pathThrough } = require('../attach/proc.js');
const { throwIfAborted } = require('../errors.js');
const { conclude } = require('../explain/conclusion.js');
const { uncollectedIn } = require('../observe/parts.js');
const { heapParts, liveParts } = require('../observe/readings.js');
const { readingUnder } = require('../source/disk.js');
const { Sources } = require('../source/sources.js');
const { sum } = require('../groups.js');
const { LIVE } = require('../verdict/policy.js');
const { areAllSure, liveTerms, nextLookMs, suspectIn } = require('../schedule/live.js');
const { ObservedProcess } = require('./observed-process.js');
const { reportOn } = require('./report.js');

/**
 * @typedef {object} Options
 * @property {number} forMs
 * @property {number} timeoutMs For a thread that is blocked.
 * @property {boolean} strings
 * @property {boolean} native Sample native memory from the start.
 * @property {string[]} ignore
 * @property {string[] | false} sourceMaps
 * @property {number} unreached How many other processes were meant, and could not be armed.
 * @property {AbortSignal} signal
 * @property {(progress: Progress) => void} onProgress
 */
/** @typedef {{ elapsedMs: number, looks: number, isLooking: boolean, growing?: import('../verdict/causes.js').Cause }} Progress */
/**
 * @typedef {object} Judged
 * @property {ObservedProcess} process
 * @property {import('./observed-process.js').ObservedThread} thread
 * @property {import('../explain/conclusion.js').Seen} seen
 * @property {import('../explain/conclusion.js').Decision} decision
 */

/**
 * The time before the first look. What the process allocates meanwhile sets the sampling interval.
 */
const LEAD_MS = 500;
const READING_MS = 1000;

/**
 * @param {ObservedProcess[]} processes
 * @param {{ sources: Sources, ignore: string[] }} means
 * @returns {Promise<Judged[]>} One for each thread that has been looked at.
 */
async function judgeAll(processes, means) {
  const judged = [];
  for (const process of processes) {
    for (const thread of process.threads.filter(({ history }) => history.latest)) {
      const { looks, holders, latest, minBytes, unseenRate } = thread.history;
      const heapBytes = latest.totalBytes - latest.externalBytes;
      // Memory outside the heap belongs to the whole process, so it is judged with one thread only.
      const isFirst = thread === process.threads[0];
      const outside = isFirst ? process.outside.filter(({ at }) => at > looks[0].at) : [];
      const series = isFirst ? process.native.series : undefined;
      const seen = {
        looks,
        holders,
        parts: [...heapParts(looks, minBytes), ...liveParts(outside, { series })],
        series,
        uncollectedBytes: uncollectedIn(outside),
        heapRoomBytes: Math.max(0, (thread.memory?.heapLimitBytes ?? Infinity) - heapBytes),
      };
      const decision = await conclude(seen, { ...liveTerms(looks, minBytes), unseenRate }, means);
      if (decision.verdict !== 'inconclusive' || !process.isPassing(thread))
        judged.push({ process, thread, seen, decision });
    }
  }
  return judged;
}

/**
 * @param {import('../attach/attach.js').Attached[]} attached
 * @param {Options} options
 * @returns {Promise<import('../types').LeakReport>}
 */
async function observe(
  attached,
  { forMs, timeoutMs, strings, native, ignore, sourceMaps, unreached, signal, onProgress },
) {
  const processes = attached.map((one) => new ObservedProcess(one, { signal, timeoutMs, native }));
  const sources = new Sources(sourceMaps);
  const startMs = performance.now();
  const elapsedMs = () => performance.now() - startMs;
  const allocatedBytes = () => sum(processes.map((one) => one.allocatedBytes));
  const isAnyAlive = () => processes.some(({ loss }) => !loss);
  /** @type {Judged[]} */
  let judged = [];
  let looks = 0;
  /** @param {boolean} isLooking */
  const tell = (isLooking) => {
    const growing = suspectIn(judged.map(({ decision }) => decision));
    onProgress({ elapsedMs: elapsedMs(), looks, isLooking, growing });
  };
  try {
    for (const one of processes) await one.begin(strings);
    for (
      let /** @type {number | undefined} */ dueMs = LEAD_MS;
      dueMs !== undefined && isAnyAlive();
    ) {
      while (elapsedMs() < dueMs && isAnyAlive()) {
        tell(false);
        await delay(Math.min(READING_MS, dueMs - elapsedMs()), undefined, { signal }).catch(() =>
          throwIfAborted(signal),
        );
        for (const one of processes) await one.check();
      }
      const lookStartMs = elapsedMs();
      tell(true);
      for (const one of processes) await one.look();
      const lookMs = elapsedMs() - lookStartMs;
      looks++;
      judged = await judgeAll(processes, { sources, ignore });
      const standing = {
        seconds: elapsedMs() / 1000,
        allowedSeconds: forMs / 1000,
        canBeClean:
          allocatedBytes() >= LIVE.minAllocatedBytes &&
          !processes.some(({ awaitsWorker }) => awaitsWorker),
      };
      const decisions = judged.map(({ decision }) => decision);
      if (judged.length === 0 || areAllSure(decisions, standing)) break;
      dueMs = nextLookMs({ startMs: lookStartMs, tookMs: lookMs, number: looks, decisions }, forMs);
    }
    for (const one of processes) await one.readPeaks();
  } finally {
    for (const one of processes) one.end();
  }
  return reportOn(processes, judged, {
    sources,
    strings,
    unreached,
    elapsedMs: elapsedMs(),
    allocatedBytes: allocatedBytes(),
  });
}

/** @type {typeof observe} */
function diagnose(attached, options) {
  const [{ pid }] = attached;
  const work = () => observe(attached, options);
  if (!hasOwnFiles(pid)) return work();
  return readingUnder({ root: pathThrough(pid, '/'), ownFolders: options.sourceMaps || [] }, work);
}

module.exports = { diagnose };
