'use strict';
// From the journal of a thread that has ended to the report on it.
const { SEVERITY } = require('../hunt/report.js');
const { conclude, writeUp } = require('../looks/conclusion.js');
const { History } = require('../looks/history.js');
const { findLargest } = require('../looks/largest.js');
const { NativeHistory } = require('../looks/native-history.js');
const { outsideOf } = require('../looks/readings.js');
const { load } = require('../results/open.js');
const { isOwnedBy } = require('../verdict/native-owners.js');
const { isMemory, nativeSources } = require('../verdict/native-sources.js');
const { LOOKS, RUN } = require('../verdict/policy.js');

/** @typedef {import('./journal.js').Journal} Journal */
/** @typedef {import('./journal.js').Census} Census */
/** @typedef {{ sources: import('../source/sources.js').Sources, ignore: string[], signal: AbortSignal, commandMs: number }} Means */

/**
 * Chooses the censuses to judge by. They are taken at growing intervals, so the many early ones are
 * thinned out. Of a job's last moments, in which it writes its results and frees its data, only the
 * final census is kept.
 * @param {Census[]} censuses
 */
function thinOut(censuses) {
  const last = censuses[censuses.length - 1];
  let keptMs = -Infinity;
  const earlier = censuses.filter(({ atMs }) => {
    const isKept =
      atMs - keptMs >= last.atMs / RUN.mostLooks && atMs < (1 - RUN.windDownShare) * last.atMs;
    if (isKept) keptMs = atMs;
    return isKept;
  });
  return [...earlier, last];
}

/**
 * What a main thread has noted about its whole process. Start-up fills every part, and is left out.
 * @param {Journal} journal
 * @param {Census} census
 */
function beyondHeap({ readings, natives }, census) {
  const isLate = (/** @type {{ atMs: number }} */ { atMs }) =>
    atMs > RUN.startUpShare * census.atMs;
  const history = new NativeHistory();
  for (const { atMs, profile } of natives.filter(isLate))
    if (profile) history.add(atMs / 1000, profile);
  return {
    outside: readings.filter(isLate).map((reading) => outsideOf(reading, [reading.memory])),
    series: history.series,
  };
}

/**
 * Looks again, with a lower threshold, if only memory outside the heap leaks. The objects that own
 * it can take too little of the heap to have been examined the first time.
 * @param {History} history
 * @param {import('../types').Heap} heap
 * @param {{ seen: import('../looks/conclusion.js').Seen, terms: import('../verdict/looks').LookTerms, decision: import('../looks/conclusion.js').Decision }} first
 * @param {Means} means
 */
async function findNativeOwners(history, heap, { seen, terms, decision }, means) {
  if (decision.leaks.length > 0 || decision.partLeaks.length === 0) return undefined;
  const finer = { ...terms, floorBytes: LOOKS.floor.bytes };
  await history.explain(heap, finer, { signal: means.signal });
  const { leaks } = await conclude({ ...seen, evidence: history.evidence }, finer, means);
  const [source] = nativeSources(seen.series).filter(isMemory);
  return { ...decision, leaks: leaks.filter(({ row }) => source && isOwnedBy(row, source)) };
}

/**
 * @param {History} history Whose latest look is this heap.
 * @param {import('../types').Heap} heap
 * @param {{ census: Census, journal: Journal, isAlone: boolean, isFatal: boolean }} moment
 * @param {Means} means
 */
async function decideAt(history, heap, { census, journal, isAlone, isFatal }, means) {
  const { latest } = history;
  const isBrief =
    !isFatal && journal.endMs < Math.min(RUN.brief.ms, RUN.brief.shareOfCommand * means.commandMs);
  /** @type {import('../verdict/looks').LookTerms} */
  const terms = {
    floorBytes: Math.max(
      (isBrief ? RUN.warmUpFactor : 1) * RUN.floor.bytes,
      RUN.floor.shareOfHeap * latest.totalBytes,
    ),
    minSpan: RUN.leastShareOfLife * latest.at,
    ending: isFatal ? 'limit' : 'exit',
    isCutShort: journal.exitMs === Infinity && census === journal.censuses.at(-1),
  };
  await history.explain(heap, terms, { signal: means.signal });
  const heapBytes = latest.totalBytes - latest.externalBytes;
  const seen = {
    looks: /** @type {History['looks']} */ ([...history.looks]),
    evidence: history.evidence,
    ...(journal.threadId === 0 ? beyondHeap(journal, census) : { outside: [] }),
    hasUnseenThreads: !isAlone,
    heapRoomBytes: isFatal ? 0 : Math.max(0, census.memory.heapLimitBytes - heapBytes),
  };
  const largest = await findLargest(heap, { signal: means.signal });
  // Over the whole command, so that its threads' figures can be compared.
  const detectableRate = (1000 * terms.floorBytes) / means.commandMs;
  const decision = await conclude(seen, terms, means);
  const withOwners = await findNativeOwners(history, heap, { seen, terms, decision }, means);
  return { seen, largest, decision: { ...(withOwners ?? decision), detectableRate } };
}

/**
 * Whether the growth seen at the last census but one was freed before the end. What a function
 * keeps in its variables is gone by the exit, so the earlier verdict is then the one to report.
 * @param {Awaited<ReturnType<typeof decideAt>>} before
 * @param {Awaited<ReturnType<typeof decideAt>>} atEnd
 */
function isLetGo({ decision, seen }, atEnd) {
  if (SEVERITY[decision.verdict] <= SEVERITY[atEnd.decision.verdict]) return false;
  const [earlier, last] = [seen, atEnd.seen].map(({ looks }) => looks[looks.length - 1]);
  const cause = decision.leaks[0] ?? decision.causes.find(({ status }) => status === 'open');
  if (!cause) return last.totalBytes < earlier.totalBytes / 2;
  const { track, bytes } = cause.trend.holding;
  const left = last.holdings.find((one) => one.track === track);
  return (left?.bytes ?? 0) < bytes / 2;
}

/**
 * @param {Journal} journal With at least one census.
 * @param {boolean} isAlone The only thread of its process, so that the rest of the memory is its
 *   own.
 * @param {Means} means
 */
async function judgeThread(journal, isAlone, means) {
  const censuses = thinOut(journal.censuses);
  const history = new History();
  history.addEmptyStart();
  const decided = [];
  for (const [at, census] of censuses.entries()) {
    const job = { signal: means.signal };
    const heap = /** @type {import('../types').Heap} */ (await load(census.file, job));
    try {
      const { atMs, memory, number, samplingInterval } = census;
      const facts = { at: atMs / 1000, work: memory.allocatedBytes, number, samplingInterval };
      await history.add(heap, facts, job);
      const fromEnd = censuses.length - 1 - at;
      const isFatal = journal.hasDiedAtLimit && fromEnd === 0;
      // The last two are both judged: `isLetGo` compares them, and reading a limit takes two looks.
      if (fromEnd <= 1)
        decided.push(await decideAt(history, heap, { census, journal, isAlone, isFatal }, means));
    } finally {
      heap.close();
    }
  }
  const [last, before] = decided.reverse();
  const { decision, seen, largest } = before && isLetGo(before, last) ? before : last;
  return writeUp(decision, seen, { sources: means.sources, largest });
}

module.exports = { judgeThread };
