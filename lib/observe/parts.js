'use strict';
// From readings of a process's memory to the parts that the judge takes.
const { sum } = require('../groups.js');
const { RESOURCE_NAMES, trendOfPart } = require('../verdict/parts.js');
const { PARTS } = require('../verdict/policy.js');
const { sampledCurve } = require('./native-sources.js');

/** @typedef {import('../verdict/looks').Part} Part */
/** @typedef {Pick<import('../schedule/driven/steps').PartReading, 'at' | 'native' | 'fragmentation' | 'unexplained' | 'resources' | 'freed'>} Reading */

/** The sampler itself takes up to this much from malloc for each sample that it keeps. */
const SAMPLE_BYTES = 128;

/** @param {Pick<Part, 'points' | 'minBytes'>} part */
const climbs = (part) => trendOfPart(part)?.status === 'leak';

/**
 * The most native memory that was waiting for a collection at one time, or 0 if that was little.
 * @param {Reading[]} readings
 */
function uncollectedIn(readings) {
  const most = readings.reduce((bytes, { freed }) => Math.max(bytes, freed?.nativeBytes ?? 0), 0);
  return most >= PARTS.uncollectedBytes ? most : 0;
}

/**
 * @param {Reading[]} readings
 * @param {object} how
 * @param {{ nativeBytes: number, residentBytes: number, count: number }} how.min
 * @param {boolean} how.isProven Of native memory.
 * @param {boolean} how.areCountsProven
 * @param {boolean} [how.isMallocSilent] Then samples stand in for malloc's total.
 * @param {import('./native-history.js').NativeSeries} [how.series]
 * @returns {Part[]}
 */
function partsOutside(readings, { min, isProven, areCountsProven, isMallocSilent, series }) {
  /** @type {(name: 'native' | 'fragmentation' | 'unexplained', minBytes: number) => Part} */
  const ofMemory = (name, minBytes) => ({
    name,
    points: readings.map((reading) => ({ at: reading.at, bytes: reading[name] })),
    minBytes,
    isProven,
  });
  /** @type {(minBytes: number) => Part[]} */
  const counts = (minBytes) =>
    RESOURCE_NAMES.map((name) => ({
      name,
      points: readings.map(({ at, resources }) => ({ at, bytes: resources?.[name] ?? 0 })),
      minBytes,
      isProven: areCountsProven,
    }));
  const unexplained = ofMemory('unexplained', min.residentBytes);
  /** @type {Part} */
  const mapped = {
    name: 'mapped',
    points: sampledCurve(series, isMallocSilent ? ['malloc', 'mapping'] : ['mapping']),
    minBytes: Math.max(min.nativeBytes, PARTS.unheldBytes),
    isProven,
  };
  // Samples of mappings confirm what RSS shows, so they need no more of that than is over its noise.
  const hasMapped = climbs({
    ...unexplained,
    minBytes: Math.min(min.residentBytes, PARTS.residentBytes),
  });
  // What a collection frees stays with malloc, and the next garbage will use it again.
  const freeBytes = Number(readings.at(-1)?.fragmentation) - readings[0]?.fragmentation;
  const isFreed = readings.some(({ freed }) => 2 * (freed?.mallocBytes ?? 0) > freeBytes);
  return [
    ofMemory(
      'native',
      min.nativeBytes + SAMPLE_BYTES * sum((series?.stacks ?? []).map(({ samples }) => samples)),
    ),
    unexplained,
    ...(isFreed ? [] : [ofMemory('fragmentation', min.residentBytes)]),
    ...(isMallocSilent || hasMapped ? [mapped] : []),
    // Once one count surely climbs, slower ones are reported too, since they may be the cause: each
    // leaked Worker is one thread, but four descriptors.
    ...counts(counts(min.count).some(climbs) ? min.count / 4 : min.count),
  ];
}

module.exports = { climbs, partsOutside, uncollectedIn };
