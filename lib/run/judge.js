'use strict';
// From the journal of a thread that has ended to the report on it.
const { conclude } = require('../explain/conclusion.js');
const { isOwnedBy } = require('../explain/native-owners.js');
const { History } = require('../observe/history.js');
const { findLargest } = require('../observe/largest.js');
const { NativeHistory } = require('../observe/native-history.js');
const { isMemory, nativeSources } = require('../observe/native-sources.js');
const { uncollectedIn } = require('../observe/parts.js');
const { addReading, heapParts, liveParts } = require('../observe/readings.js');
const { SEVERITY } = require('../report/join.js');
const { reportOnObserved } = require('../report/observed.js');
const { load } = require('../results/open.js');
const { followedTerms, minFactorOf, thinOut } = require('../schedule/followed.js');
const { FOLLOWED, LIVE } = require('../verdict/policy.js');

/** @typedef {import('../observe/journal.js').Journal} Journal */
/** @typedef {import('../observe/journal.js').Census} Census */
/** @typedef {{ sources: import('../source/sources.js').Sources, ignore: string[], signal: AbortSignal, commandMs: number }} Means */

/**
 * What a main thread has noted about its whole process. Start-up fills every part, and is left out.
 * @param {Journal} journal
 * @param {Census} census
 * @param {boolean} isAlone
 */
function beyondHeap({ readings, natives }, census, isAlone) {
  const isLate = (/** @type {{ atMs: number }} */ { atMs }) =>
    atMs > FOLLOWED.phaseShare * census.atMs;
  const history = new NativeHistory();
  for (const { atMs, profile } of natives.filter(isLate))
    if (profile) history.add(atMs / 1000, profile);
  /** @type {import('../observe/readings.js').Reading[]} */
  const outside = [];
  for (const reading of readings.filter(isLate)) addReading(outside, reading, [reading.memory]);
  const { series } = history;
  return {
    parts: liveParts(outside, {
      factor: FOLLOWED.warmUpFactor,
      series,
      hasUnseenThreads: !isAlone,
    }),
    series,
    uncollectedBytes: isAlone ? uncollectedIn(outside) : 0,
  };
}

/**
 * Looks again, with a lower threshold, if only memory outside the heap leaks. The objects that own
 * it can take too little of the heap to have been examined the first time.
 * @param {History} history
 * @param {import('../types').Heap} heap
 * @param {{ seen: import('../explain/conclusion.js').Seen, terms: import('../verdict/looks').Terms, decision: import('../explain/conclusion.js').Decision }} first
 * @param {Means} means
 */
async function findNativeOwners(history, heap, { seen, terms, decision }, means) {
  if (decision.leaks.length > 0 || decision.partLeaks.length === 0) return undefined;
  const finer = { ...terms, minBytes: LIVE.min.bytes };
  await history.explain(heap, finer, { signal: means.signal, minFactorOf });
  const { leaks } = await conclude({ ...seen, holders: history.holders }, finer, means);
  const [source] = nativeSources(seen.series).filter(isMemory);
  return { ...decision, leaks: leaks.filter(({ row }) => source && isOwnedBy(row, source)) };
}

/**
 * @param {History} history Whose latest look is this heap, and has been explained.
 * @param {import('../types').Heap} heap
 * @param {{ census: Census, journal: Journal, isAlone: boolean, terms: import('../verdict/looks').Terms }} moment
 * @param {Means} means
 */
async function decideAt(history, heap, { census, journal, isAlone, terms }, means) {
  const { latest } = history;
  const heapBytes = latest.totalBytes - latest.externalBytes;
  const outside = journal.threadId === 0 ? beyondHeap(journal, census, isAlone) : { parts: [] };
  const seen = {
    looks: [...history.looks],
    holders: history.holders,
    ...outside,
    parts: [...heapParts(history.looks, terms.minBytes), ...outside.parts],
    heapRoomBytes: terms.threat ? 0 : Math.max(0, census.memory.heapLimitBytes - heapBytes),
  };
  const largest = await findLargest(heap, { signal: means.signal });
  const decision = await conclude(seen, { ...terms, unseenRate: history.unseenRate }, means);
  // Over the whole command, so that its threads' figures can be compared.
  const detectableRate = (decision.detectableRate * 1000 * latest.at) / means.commandMs;
  const withOwners = await findNativeOwners(history, heap, { seen, terms, decision }, means);
  // Start-up is in every look of a thread that is followed from its start, and is no news.
  const excused = decision.excused.filter(({ row }) => row);
  return { seen, largest, decision: { ...(withOwners ?? decision), detectableRate, excused } };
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
  const cause = decision.leaks[0] ?? decision.open[0];
  const [before, left] = [earlier, last].map(({ totalBytes, levels }) =>
    cause ? (levels?.get(cause.id)?.bytes ?? 0) : totalBytes,
  );
  return left < before / 2;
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
      census.weight = history.weight;
      const fromEnd = censuses.length - 1 - at;
      const isFatal = journal.hasDiedAtLimit && fromEnd === 0;
      const terms = followedTerms(history.latest, {
        lifeMs: journal.endMs,
        commandMs: means.commandMs,
        isFatal,
      });
      // It takes three looks to see a count move toward its limit, and `isLetGo` compares the last two.
      if (fromEnd <= 2) await history.explain(heap, terms, { ...job, minFactorOf });
      if (fromEnd <= 1)
        decided.push(await decideAt(history, heap, { census, journal, isAlone, terms }, means));
    } finally {
      heap.close();
    }
  }
  const [last, before] = decided.reverse();
  const { decision, seen, largest } = before && isLetGo(before, last) ? before : last;
  return reportOnObserved(decision, seen, { sources: means.sources, largest });
}

module.exports = { judgeThread };
