'use strict';
// Readings of memory that were taken from outside, with garbage in them. See
// src/capture/looks/reading_rows.h for the other side.
const { divideRest } = require('../capture/breakdown.js');
const { sum } = require('../groups.js');
const { greatestFall, slopeOf } = require('../verdict/curve.js');
const { isResource, trendOfPart } = require('../verdict/parts.js');
const { JUDGE, LIVE, PARTS } = require('../verdict/policy.js');
const { sampledCurve, sampledTotals } = require('./native-sources.js');
const { climbs, partsOutside } = require('./parts.js');

/**
 * @typedef {object} ThreadMemory
 * @property {number} heapBytes With garbage.
 * @property {number} heapLimitBytes
 * @property {number} residentHeapBytes
 * @property {number} externalBytes
 * @property {number} allocatedBytes Since the observation began.
 * @property {number} majorCollections Since then too.
 */
/** @typedef {import('./parts.js').Reading & { collections: number, isMallocSilent: boolean }} Reading */
/**
 * @typedef {{ atMs: number, rssBytes: number, resources: NonNullable<Reading['resources']> }
 *   & import('../capture/breakdown.js').SystemFigures} ProcessMemory
 */

/**
 * @param {Reading[]} readings So far. It adds one.
 * @param {ProcessMemory} memory
 * @param {ThreadMemory[]} threads
 */
function addReading(readings, memory, threads) {
  /** @param {keyof ThreadMemory} figure */
  const total = (figure) => sum(threads.map((thread) => thread[figure]));
  const [bufferBytes, collections] = [total('externalBytes'), total('majorCollections')];
  const rest = divideRest(memory, { heapBytes: total('residentHeapBytes'), bufferBytes });
  const native = (memory.mallocUsedBytes ?? bufferBytes) - bufferBytes;
  const before = readings.at(-1);
  const freedBytes = before && before.collections !== collections ? before.native - native : 0;
  readings.push({
    at: memory.atMs / 1000,
    native,
    fragmentation: rest.mallocFreeBytes ?? 0,
    unexplained: Math.max(0, rest.unexplainedBytes),
    resources: memory.resources,
    freed: { nativeBytes: freedBytes, mallocBytes: freedBytes },
    collections,
    isMallocSilent: memory.mallocUsedBytes === null,
  });
}

/**
 * Garbage rises and falls, and a few readings can meet it higher each time by chance. The more there
 * are to take the lowest of, the less of it is left in them.
 * @param {import('../verdict/looks').Part} part
 * @param {{ bytes: number }[]} readings All that there are of it.
 */
function isOverGarbage(part, readings) {
  const garbageBytes = greatestFall(readings) * Math.min(1, JUDGE.maxPoints / readings.length);
  return (
    readings.length > JUDGE.parts.alone &&
    Number(trendOfPart(part)?.grownBytes) > JUDGE.deviations * garbageBytes
  );
}

/**
 * @param {Reading[]} readings
 * @param {object} [how]
 * @param {number} [how.factor] By which each part's least growth is multiplied.
 * @param {import('./native-history.js').NativeSeries} [how.series]
 * @param {boolean} [how.hasUnseenThreads] Their heaps are then in the readings too.
 */
function liveParts(readings, { factor = 1, series, hasUnseenThreads } = {}) {
  const last = readings.at(-1);
  if (!last) return [];
  const { bytes, count } = LIVE.minOutside;
  const nativeCurve = readings.map(({ at, native }) => ({ at, bytes: native }));
  const isSure =
    climbs({ points: nativeCurve, minBytes: PARTS.residentBytes }) ||
    !climbs({ points: nativeCurve, minBytes: factor * bytes }) ||
    slopeOf(sampledCurve(series, ['malloc'])) >= slopeOf(nativeCurve) / 2;
  const parts = partsOutside(readings, {
    min: {
      nativeBytes: factor * bytes,
      residentBytes: 2 * factor * PARTS.residentBytes,
      count: Math.min(1, factor) * count,
    },
    // Until a collection has passed over it, native memory may be that of garbage.
    isProven: isSure && last.collections !== readings[readings.length >> 1].collections,
    areCountsProven: true,
    isMallocSilent: last.isMallocSilent,
    series,
  });
  for (const part of parts.filter((one) => one.isProven && !isResource(one)))
    part.isProven = isOverGarbage(
      part,
      part.name === 'mapped' ? sampledTotals(series) : part.points,
    );
  const hasThreadLeak = parts.some((part) => part.name === 'threads' && climbs(part));
  return hasUnseenThreads && !hasThreadLeak ? parts.filter(isResource) : parts;
}

/**
 * Whether it is time to sample native memory, which has to begin well before a verdict.
 * @param {Reading[]} readings
 */
const isSuspected = (readings) =>
  liveParts(readings, { factor: 1 / 8 }).some(
    (part) => part.name !== 'fragmentation' && climbs(part),
  );

/**
 * The heap and the Buffers as wholes, which only the report's `growth` has a use for.
 * @param {import('../verdict/looks').Look[]} looks
 * @param {number} minBytes
 * @returns {import('../verdict/looks').Part[]}
 */
const heapParts = (looks, minBytes) =>
  /** @type {const} */ (['heap', 'buffers']).map((name) => ({
    name,
    points: looks.map(({ at, totalBytes, externalBytes }) => ({
      at,
      bytes: name === 'heap' ? totalBytes - externalBytes : externalBytes,
    })),
    minBytes,
    isProven: true,
  }));

module.exports = { addReading, heapParts, isSuspected, liveParts };
