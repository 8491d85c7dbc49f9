'use strict';
// How high a thread's memory got, and who held it. src/core/analysis/growth/peak_course.h has when
// the looks are taken.
const { groupBy, sum } = require('../groups.js');
const { OWN_FOLDER } = require('../native/own-folder.js');
const { ask } = require('../results/questions.js');
const { isOnStack } = require('../source/structures.js');
const { PEAK } = require('../verdict/policy.js');

/** @typedef {{ atMs: number, levelBytes: number, youngBytes: number, rssBytes: number, gainedBytes: number }} Reading */
/**
 * The first stands for the start. One that was cut short has no `liveBytes`.
 * @typedef {{ look: number, reading: Reading, top: Reading, liveBytes?: number, nativeBytes: number }} PeakLook
 */
/** @typedef {Pick<import('../types').Peak, 'bytes' | 'estimatedBytes' | 'atMs' | 'garbageBytes' | 'nativeBytes' | 'rssBytes'>} Height */
/** @typedef {{ key: string, within?: string | null, bytes: number, script: string }} Holding */
/** @typedef {{ liveBytes: number, holdings: Holding[] }} Weight */
/** @typedef {Pick<import('./history.js').SeenHolder, 'row' | 'contents'> & { key: string, bytes: number, scripts: { file: string }[], waiting: import('../verdict/looks').Row['path'] | undefined }} HeldAtPeak `waiting` leads from a function to the variable that has most of it. */

/** @type {(reading: Reading, liveBytes: number, nativeBytes: number) => Height} */
const heightAt = ({ atMs, levelBytes, youngBytes, rssBytes }, liveBytes, nativeBytes) => ({
  bytes: Math.round(liveBytes + nativeBytes),
  atMs: Math.round(atMs),
  garbageBytes: Math.round(Math.max(0, levelBytes + youngBytes - liveBytes)),
  nativeBytes,
  rssBytes,
});

/**
 * On a busy machine, later looks cut earlier ones short. The rise through those belongs to the last
 * look before them that has its figure.
 * @param {PeakLook[]} looks
 */
function finishedOf(looks) {
  /** @type {Required<PeakLook>[]} */
  const finished = [];
  for (const { liveBytes, ...look } of looks) {
    const last = finished.at(-1);
    if (liveBytes !== undefined) finished.push({ ...look, liveBytes });
    else if (last && look.top.levelBytes > last.top.levelBytes) last.top = look.top;
  }
  return finished;
}

/**
 * Memory can rise on after a look, and be let go of before the next. As much of that rise counts as
 * had stayed alive of the rise before it.
 * @param {PeakLook[]} looks
 * @param {{ minNativeBytes: number, hasStart: boolean, others?: { atMs: number, bytes: number }[] }} terms With `hasStart`, the rise before the
 *   first look counts too, garbage and all. `others` are looks that were not taken for a peak.
 * @returns {Height | undefined}
 */
function heightOf(looks, { minNativeBytes, hasStart, others = [] }) {
  const known = finishedOf(looks);
  const heights = known.flatMap(({ look, reading, top, liveBytes, nativeBytes }, at) => {
    if (look === 0 && !hasStart) return [];
    const isNotable = nativeBytes >= Math.max(minNativeBytes, PEAK.nativeShare * liveBytes);
    const native = isNotable ? nativeBytes : 0;
    const earlier = known[at - 1];
    const nextBytes =
      known[at + 1]?.liveBytes ?? others.find(({ atMs }) => atMs >= top.atMs - 1)?.bytes;
    const seen = heightAt(reading, liveBytes, native);
    if (look > 0 && nextBytes >= (1 - PEAK.sameShare) * liveBytes) return [seen];
    /** @param {typeof earlier} one */
    const liveAt = (one) => (one.look === 0 ? one.reading.levelBytes : one.liveBytes);
    const share = earlier
      ? (liveBytes - liveAt(earlier)) /
        Math.max(1, reading.gainedBytes - earlier.reading.gainedBytes)
      : 1;
    const risen = Math.min(1, share) * (top.gainedBytes - reading.gainedBytes);
    return [
      seen,
      heightAt(top, Math.min(liveAt(known[at]) + risen, top.levelBytes + top.youngBytes), native),
    ];
  });
  const [highest] = heights.sort((a, b) => b.bytes - a.bytes);
  const seenBytes = Math.max(
    ...known.flatMap(({ look, liveBytes }) => (look > 0 ? liveBytes : [])),
    ...others.map(({ bytes }) => bytes),
  );
  // Without any look, there is no measurement to tell an estimate from.
  const estimatedBytes = Math.round(highest?.bytes - highest?.nativeBytes - seenBytes);
  return estimatedBytes > 0 && estimatedBytes < Infinity ? { ...highest, estimatedBytes } : highest;
}

/**
 * @param {import('../types').Heap} heap A census.
 * @param {import('../types').JobOptions} [job]
 * @returns {Promise<Weight>}
 */
async function weigh(heap, job) {
  const { liveBytes, holdings } = await ask([heap], 'holdings', {
    samplingInterval: 0,
    earlierLastIds: [],
    ...job,
  });
  return weightOf(liveBytes, holdings);
}

/**
 * The stack is no container of the program's, so what is within it stays apart.
 * @type {(liveBytes: number, holdings: (Holding & { holder: import('../types').HolderParts })[]) => Weight}
 */
function weightOf(liveBytes, holdings) {
  const stack = holdings.find(isOnStack)?.key;
  return {
    liveBytes,
    holdings: holdings
      .filter(({ script }) => !script.startsWith(OWN_FOLDER))
      .map(({ key, within, bytes, script }) => ({
        key,
        within: within === stack ? null : within,
        bytes,
        script,
      })),
  };
}

/**
 * A variable that only one of a container's entries leads to counts for that container.
 * @param {Weight} weight
 * @param {string} key
 */
const bytesOfKey = ({ holdings }, key) =>
  sum(holdings.filter((one) => (one.within ?? one.key) === key).map(({ bytes }) => bytes));

/**
 * @param {import('../types').Heap} heap The census with most.
 * @param {{ samplingInterval: number, before?: Weight }} facts What was there `before` does not count.
 * @param {import('../types').JobOptions} [job]
 * @returns {Promise<HeldAtPeak[]>}
 */
async function heldAtPeak(heap, { samplingInterval, before }, job) {
  const weight = await weigh(heap, job);
  const allBytes = weight.liveBytes - (before?.liveBytes ?? 0);
  const chosen = [...groupBy(weight.holdings, ({ key, within }) => within ?? key)]
    .map(([key, members]) => ({
      key,
      memberKeys: members.flatMap((one) => (one.key === key ? [] : one.key)),
      bytes: sum(members.map(({ bytes }) => bytes)) - (before ? bytesOfKey(before, key) : 0),
    }))
    .filter(({ bytes }) => bytes >= Math.max(1, PEAK.holderShare * allBytes))
    .sort((a, b) => b.bytes - a.bytes)
    .slice(0, PEAK.mostHolders);
  if (chosen.length === 0) return [];
  /** @type {import('../verdict/looks').Row[]} */
  const rows = await ask([heap], 'holdingEvidence', {
    holdings: chosen.map(({ key, memberKeys, bytes }) => ({
      key,
      memberKeys,
      grownBytes: bytes,
      earlierParts: '[]',
      wasEmpty: true,
    })),
    ownFolder: OWN_FOLDER,
    samplingInterval,
    ...job,
  });
  /** @type {{ bytes: number, path: HeldAtPeak['waiting'], aboveIds: number[] }[]} */
  const variables = await ask([heap], 'waitingVariables', { ...job });
  /** @type {(row: (typeof rows)[0], bytes: number) => HeldAtPeak['waiting']} */
  const waitingBelow = ({ holderId }, bytes) =>
    variables
      .filter((one) => one.bytes > bytes / 2 && one.aboveIds.includes(holderId))
      .sort((a, b) => b.bytes - a.bytes)[0]?.path;
  const scripts = await ask([heap], 'scripts', { ...job });
  const held = [];
  for (const [at, { key, bytes }] of chosen.entries())
    held.push({
      key,
      bytes,
      row: rows[at],
      contents: await ask([heap], 'contents', { id: rows[at].holderId }),
      scripts,
      waiting: waitingBelow(rows[at], bytes),
    });
  return held;
}

module.exports = { bytesOfKey, heightOf, heldAtPeak, weigh, weightOf };
