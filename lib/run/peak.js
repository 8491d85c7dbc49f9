'use strict';
// The peak of a command, from the journals of its threads.
const { describePeak } = require('../explain/peak.js');
const { sum } = require('../groups.js');
const { heightOf, heldAtPeak, weigh } = require('../observe/peak.js');
const { load } = require('../results/open.js');
const { PEAK } = require('../verdict/policy.js');

/** @typedef {import('../observe/journal.js').Journal} Journal */
/** @typedef {import('../observe/journal.js').Census} Census */
/** @typedef {import('../types').JobOptions} Job */

/**
 * @template Result
 * @param {Census} census
 * @param {Job} job
 * @param {(heap: import('../types').Heap) => Promise<Result>} read
 */
async function reading({ file }, job, read) {
  const heap = /** @type {import('../types').Heap} */ (await load(file, job));
  return read(heap).finally(() => heap.close());
}

/**
 * @param {Journal} journal
 * @param {boolean} isAlone The only thread of its process, so that native memory is its own.
 * @param {Job} job
 */
async function surveyOf(journal, isAlone, job) {
  /** @type {(import('../explain/peak.js').Moment & { census: Census })[]} */
  const moments = [];
  for (const census of journal.censuses) {
    const {
      atMs,
      memory,
      weight = await reading(census, job, (heap) => weigh(heap, job)),
    } = census;
    moments.push({ atMs, usedBytes: memory.heapBytes + memory.externalBytes, weight, census });
  }
  // A child that outlives the process cannot add its figure to the journal.
  const looks = journal.peakLooks.map((look) => ({
    liveBytes: moments.find(({ census }) => census.look === look.look)?.weight.liveBytes,
    ...look,
  }));
  const rssAt = (/** @type {number} */ ms) =>
    journal.readings.findLast(({ atMs }) => atMs <= ms)?.rssBytes ?? 0;
  const heights = [
    heightOf(looks, {
      minNativeBytes: isAlone ? PEAK.minNativeBytes : Infinity,
      hasStart: moments.length === 0,
      others: moments.map(({ atMs, weight }) => ({ atMs, bytes: weight.liveBytes })),
    }) ?? [],
    moments.map(({ atMs, usedBytes, weight: { liveBytes } }) => ({
      bytes: liveBytes,
      atMs: Math.round(atMs),
      garbageBytes: Math.max(0, usedBytes - liveBytes),
      nativeBytes: 0,
      rssBytes: rssAt(atMs),
    })),
  ].flat();
  return { journal, moments, height: heights.sort((a, b) => b.bytes - a.bytes)[0] };
}

/** @typedef {Awaited<ReturnType<typeof surveyOf>>} Survey */

/**
 * What the other threads had by their latest looks, when this one was at its peak.
 * @type {(own: Survey, all: Survey[]) => number}
 */
function bytesBeside(own, all) {
  const clockMs = own.journal.startedAtMs + own.height.atMs;
  return sum(
    all.map(({ journal, moments }) => {
      const ms = clockMs - journal.startedAtMs;
      const isThere = journal !== own.journal && ms >= 0 && ms <= journal.endMs;
      return (isThere && moments.findLast(({ atMs }) => atMs <= ms)?.weight.liveBytes) || 0;
    }),
  );
}

/**
 * @param {Journal[]} journals
 * @param {{ sources: import('../source/sources.js').Sources, signal: AbortSignal }} means
 * @returns {Promise<import('../types').Peak | undefined>}
 */
async function peakOf(journals, { sources, signal }) {
  /** @type {Survey[]} */
  const surveys = [];
  for (const journal of journals) {
    const isAlone = journals.every((other) => other === journal || other.pid !== journal.pid);
    surveys.push(await surveyOf(journal, isAlone, { signal }));
  }
  const [highest] = surveys
    .filter(({ height }) => height)
    .map((survey) => ({ ...survey, besideBytes: bytesBeside(survey, surveys) }))
    .sort((a, b) => b.height.bytes + b.besideBytes - a.height.bytes - a.besideBytes);
  if (!highest) return undefined;
  const { journal, moments, height, besideBytes } = highest;
  const [{ census } = {}] = moments.toSorted((a, b) => b.weight.liveBytes - a.weight.liveBytes);
  const held = census
    ? await reading(census, { signal }, (heap) => heldAtPeak(heap, census, { signal }))
    : [];
  const peak = await describePeak(height, { held, moments }, sources);
  const sinceStartMs = Math.round(
    journal.startedAtMs - Math.min(...journals.map((one) => one.startedAtMs)),
  );
  for (const point of [peak, ...(peak.curve ?? [])]) point.atMs += sinceStartMs;
  if (journals.length === 1) return peak;
  return {
    ...peak,
    bytes: peak.bytes + besideBytes,
    otherThreadsBytes: besideBytes,
    thread: { pid: journal.pid, threadId: journal.threadId },
  };
}

module.exports = { peakOf };
