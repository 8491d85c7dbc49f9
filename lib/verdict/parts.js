'use strict';
// Judges the parts of memory and the counts of resources, and weighs them against the holders.
const { sum } = require('../groups.js');
const { greatestFall, slopeOf, totalRate } = require('./curve.js');
const { plainLevel } = require('./holders.js');
const { JUDGE, PARTS } = require('./policy.js');
const { trendOf } = require('./trend.js');

/** @typedef {import('./looks').Part} Part */
/** @typedef {import('./causes.js').Cause} Cause */
/** @typedef {Pick<Part, 'name'> & { rate: number }} PartGrowth For a resource, the rate is a count. */

/** @type {import('./looks').Resource[]} */
const RESOURCE_NAMES = ['threads', 'children', 'sockets', 'files'];

/** @param {Pick<Part, 'name'>} part */
const isResource = ({ name }) => RESOURCE_NAMES.some((resource) => resource === name);

/**
 * Garbage and work in progress only ever add to a reading, so the lowest of each run is the truest.
 * @param {Part['points']} points
 * @param {number} runs
 */
function lowestOfRuns(points, runs) {
  // A short series only loses the readings that stand out alone. A rise goes on beneath such a one.
  if (points.length <= runs)
    return points.map(({ at, bytes }, own) => {
      const [before, next = { at, bytes }] = [points[own - 1], points[own + 1]];
      if (bytes <= next.bytes) return { at, bytes };
      const riseBytes = next.bytes - before?.bytes;
      const isTopOfStep = riseBytes > JUDGE.slightFactor * (bytes - next.bytes);
      const slope = riseBytes > 0 && !isTopOfStep ? slopeOf([before, next]) : 0;
      return { at, bytes: next.bytes - slope * (next.at - at) };
    });
  const endOf = (/** @type {number} */ run) => Math.round((run * points.length) / runs);
  return Array.from({ length: runs }, (_, run) =>
    points
      .slice(endOf(run), endOf(run + 1))
      .reduce((lowest, point) => (point.bytes < lowest.bytes ? point : lowest)),
  );
}

/**
 * @param {Pick<Part, 'points' | 'minBytes'>} part
 * @param {number} [minSpan] By default, half of the readings' span.
 * @returns {import('./trend.js').Trend | undefined} Nothing if it has too few readings.
 */
function trendOfPart({ points, minBytes }, minSpan) {
  const [first, last] = [points[0], points[points.length - 1]];
  if (points.length < 3 || last.at === first.at) return undefined;
  /** @param {number} runs */
  function trendIn(runs) {
    const series = lowestOfRuns(points, runs).map(({ at, bytes }, number) => ({
      number,
      at,
      work: at,
      ms: 0,
      // What it had before the readings says nothing about how much it varies.
      level: { ...plainLevel(bytes), storeBytes: first.bytes },
    }));
    return trendOf(series, { minBytes, minSpan: minSpan ?? (last.at - first.at) / 2 });
  }
  const fine = trendIn(JUDGE.maxPoints);
  // Where short runs still show garbage coming and going, each has to be long enough for a collection.
  const hasGarbage = points.length > JUDGE.maxPoints && greatestFall(fine.stretch) > minBytes;
  return fine.status !== 'leak' && hasGarbage ? trendIn(JUDGE.parts.alone + 1) : fine;
}

/**
 * Native code that reports what it takes to V8, as zlib does, is in a holder's rate already. Buffers
 * that no object owns are in none.
 * @param {Cause[]} leaks
 * @param {number} buffersRate Of all the Buffers whose memory is Node's own.
 */
function compareWithBuffers(leaks, buffersRate) {
  const heldRate = sum(
    leaks
      .flatMap((cause) => [cause, ...cause.others])
      .map(({ row, span }) => row.externalBytesDelta / span),
  );
  const isNotable =
    Math.abs(heldRate - buffersRate) >
    JUDGE.outsideShare * Math.max(buffersRate, totalRate(leaks) - heldRate);
  const excess = isNotable ? heldRate - buffersRate : 0;
  return { reportedRate: Math.max(0, excess), ownerlessRate: Math.max(0, -excess) };
}

/**
 * @param {Part[]} parts
 * @param {Cause[]} causes Those on the heap.
 * @returns {{ growing: PartGrowth[], leaks: PartGrowth[], doubts: PartGrowth[], reportedRate: number }}
 *   `growing` has all that climb, whether or not they count.
 */
function judgeParts(parts, causes) {
  const heapLeaks = causes.filter(({ status, excuse }) => status === 'leak' && !excuse);
  const hasLeak = heapLeaks.length > 0;
  const threads = parts.some(
    (part) => part.name === 'threads' && trendOfPart(part)?.status === 'leak',
  );
  const judged = parts.flatMap((part) => {
    // RSS is too noisy to prove a leak, but threads that leak are known to take it.
    if (threads && part.name === 'unexplained')
      return {
        ...part,
        isProven: true,
        rate: slopeOf(part.points),
        climbs: slopeOf(part.points) > 0,
      };
    const trend = trendOfPart(part);
    const minRise = isResource(part)
      ? 2 * part.minBytes
      : Math.max(part.minBytes, PARTS.unsteadyBytes);
    const isNotable =
      trend?.status === 'leak' || (trend?.status === 'open' && trend.grownBytes >= minRise);
    const isProven = part.isProven && part.name !== 'unexplained';
    return trend && isNotable
      ? { ...part, isProven, rate: trend.rate, climbs: trend.status === 'leak' }
      : [];
  });
  const growing = judged.filter(({ climbs }) => climbs);
  const rateOf = (/** @type {Part['name']} */ name) =>
    growing.find((part) => part.name === name)?.rate ?? 0;
  const { reportedRate, ownerlessRate } = compareWithBuffers(heapLeaks, rateOf('buffers'));

  const stillGrowing = causes.filter(
    ({ status, trend }) => status !== 'bounded' && !trend.isSlight,
  );
  // A holder that does not count, or has yet to be judged, stands for what its objects own.
  const isSpokenFor = !hasLeak && stillGrowing.some(({ ownsNative }) => ownsNative);
  // V8 keeps notes on pages and a table of keys with malloc, so that grows with a cache that is filling too.
  const heapRate = slopeOf(parts.find(({ name }) => name === 'heap')?.points ?? []);
  const minRate = JUDGE.outsideShare * Math.max(hasLeak ? totalRate(stillGrowing) : 0, heapRate);
  /** @param {(typeof judged)[0]} part */
  function counts(part) {
    if (part.isIgnored || ['heap', 'buffers', 'fragmentation'].includes(part.name)) return false;
    if (part.name === 'cached') return true;
    // Compiled code belongs to the objects of a holder that grows.
    if (part.name === 'code') return stillGrowing.length === 0;
    if (part.name === 'mapped') return !threads && part.rate > minRate;
    return !isSpokenFor && (isResource(part) || part.rate > minRate);
  }
  const counted = judged.filter(counts);
  const leaks = counted.filter(
    (part) => part.climbs && (part.isProven || (hasLeak && isResource(part))),
  );
  /** @type {(part: PartGrowth) => PartGrowth} */
  const plain = ({ name, rate }) => ({ name, rate });
  return {
    growing: growing.filter(({ name, rate }) => name !== 'native' || rate > minRate).map(plain),
    leaks: [
      ...leaks.map(plain),
      ...(hasLeak && ownerlessRate > 0 ? [plain({ name: 'buffers', rate: ownerlessRate })] : []),
    ],
    doubts: counted.filter((part) => !leaks.includes(part)).map(plain),
    reportedRate,
  };
}

module.exports = { RESOURCE_NAMES, isResource, judgeParts, trendOfPart };
