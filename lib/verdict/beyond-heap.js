'use strict';
// What a hunt has seen run out beside the heap: the native memory that goes with a leak, memory
// that only samples show, and descriptors, threads and child processes.
const { counted, historyOf } = require('./causes.js');
const { lastStretch, slopeOf, sum } = require('./curve.js');
const { isOwnedBy } = require('./native-owners.js');
const { sampledRate } = require('./native-sources.js');
const { NATIVE, RESOURCES, UNHELD } = require('./policy.js');
const { steadyRate } = require('./steady.js');
const {
  curveOf,
  growthOfParts,
  holdsUp,
  judgeTrial,
  lastingRate,
  plainNativeRate,
  suspectedRate,
} = require('./unheld.js');

/** @typedef {import('./observations').Observations} Observations */
/** @typedef {import('./observations').PartReading} PartReading */
/** @typedef {import('./observations').Resource} Resource */
/** @typedef {import('./causes.js').Cause} Cause */
/** @typedef {import('./unheld.js').PartFinding} PartFinding */
/** @typedef {{ resource: Resource, rate: number, status: 'leak' | 'open' }} ResourceFinding The rate is a count. */

/** @type {Resource[]} */
const RESOURCE_NAMES = ['threads', 'children', 'sockets', 'files'];

/** @type {(readings: Pick<PartReading, 'at' | 'resources'>[], resource: Resource) => import('./observations').Point[]} */
const countsOf = (readings, resource) =>
  readings.map(({ at, resources }) => ({ at, bytes: resources?.[resource] ?? 0 }));

/**
 * Those that rose steadily before the first window.
 * @param {Observations} seen
 */
const suspectedResources = ({ parts }) =>
  RESOURCE_NAMES.map((resource) => ({
    resource,
    rate:
      parts.length > 0 ? steadyRate(countsOf(lastStretch(parts), resource), RESOURCES.minCount) : 0,
  })).filter(({ rate }) => rate > 0);

/**
 * For how many bytes of a hunt's allowance one of a resource counts.
 * @param {Observations} seen
 * @param {Resource} resource
 */
function weightOf({ parts, allowanceBytes }, resource) {
  if (resource === 'threads' || resource === 'children')
    return allowanceBytes / RESOURCES.mostTasks;
  return (
    allowanceBytes / (RESOURCES.shareOfLimit * (parts[0].resources?.descriptorLimit || Infinity))
  );
}

/**
 * A process that has too many mappings can get no more memory, however little is in them.
 * @param {Observations} seen
 * @returns {import('./observations').Point[]} What they count for in a hunt's allowance.
 */
const mappingsOf = ({ parts, allowanceBytes }) =>
  parts.map(({ at, resources }) => ({
    at,
    bytes: (allowanceBytes * (resources?.shareOfMappings ?? 0)) / RESOURCES.shareOfLimit,
  }));

/**
 * How much of its allowance a hunt has used beside the heap, in the screen.
 * @param {Observations} seen
 */
function outsideGrowth(seen) {
  if (seen.parts.length < 3) return 0;
  const [first, last] = [seen.parts[0], seen.parts[seen.parts.length - 1]];
  return Math.max(
    last.native - first.native + Math.max(0, last.unexplained - first.unexplained),
    slopeOf(mappingsOf(seen)) * (last.at - first.at),
    ...RESOURCE_NAMES.map((resource) => {
      const [before, after] = countsOf([first, last], resource);
      return (after.bytes - before.bytes) * weightOf(seen, resource);
    }),
  );
}

/**
 * The pace at which further work would use that up.
 * @param {Observations} seen
 */
function outsideRate(seen) {
  const { native, unexplained } = growthOfParts(seen).rates;
  return Math.max(
    native + unexplained,
    seen.parts.length > 0
      ? steadyRate(
          lastStretch(mappingsOf(seen)),
          seen.allowanceBytes * RESOURCES.leastShareOfAllowance,
        )
      : 0,
    ...suspectedResources(seen).map(({ resource, rate }) => rate * weightOf(seen, resource)),
  );
}

/**
 * A holder of sockets or the like that is excused, or has a bound, decides for them too.
 * @param {Cause} cause
 */
const speaksForResources = ({ status, excuse, row }) =>
  (status === 'claimed' || excuse !== undefined) && isOwnedBy(row, undefined);

/**
 * @param {Observations} seen
 * @param {Cause[]} causes Of the last window.
 * @returns {ResourceFinding[]}
 */
function resourceFindings(seen, causes) {
  const isSpokenFor = historyOf(seen).some((window) => window.causes.some(speaksForResources));
  const hasLeak = counted(causes, 'leak').length > 0;
  if (isSpokenFor && !hasLeak) return [];
  return suspectedResources(seen).flatMap(({ resource, rate: suspected }) => {
    const lately = seen.native?.readings ?? seen.windows.at(-1)?.parts;
    const counts = lately && countsOf(lately, resource);
    const span = counts ? counts[counts.length - 1].at - counts[0].at : 0;
    if (!counts || suspected * span < RESOURCES.minLaterCount)
      return { resource, rate: suspected, status: hasLeak ? 'leak' : 'open' };
    const rate = slopeOf(counts);
    if (rate < RESOURCES.keptShare * suspected) return [];
    return { resource, rate, status: hasLeak || seen.native ? 'leak' : 'open' };
  });
}

/**
 * Native memory that grew along with the leaks on the heap.
 * @param {Observations} seen
 * @param {Cause[]} leaks
 * @returns {PartFinding[]}
 */
function nativeBesideLeaks(seen, leaks) {
  const heldRate = sum(leaks.map(({ rate }) => rate));
  const rate = growthOfParts(seen).rates.native;
  const points = seen.native?.readings.map(({ at, native }) => ({ at, bytes: native }));
  const isNotable = rate >= NATIVE.shareOfLeak * heldRate && plainNativeRate(seen) > 0;
  if (!isNotable || (points && !holdsUp(points, rate))) return [];
  // A window's readings have the hunt's own memory in them, so they cannot clear it.
  return [
    { part: 'native', rate, status: points || lastingRate(seen, 'native') > 0 ? 'leak' : 'open' },
  ];
}

/**
 * RSS never proves a leak. Samples of mappings do, and so do threads that stay.
 * @param {Observations} seen
 * @param {ResourceFinding[]} resources
 * @returns {PartFinding[]}
 */
function explainedRest(seen, resources) {
  if (resources.some(({ resource, status }) => resource === 'threads' && status === 'leak')) {
    const rate = slopeOf(curveOf(lastStretch(seen.parts), 'unexplained'));
    return rate > 0 ? [{ part: 'unexplained', rate, status: 'leak' }] : [];
  }
  const rate = sampledRate(
    seen.native?.series,
    seen.isMallocSilent ? ['malloc', 'mapping'] : ['mapping'],
    UNHELD.trials.native.sureBytes,
  );
  return rate > 0 && (seen.isMallocSilent || suspectedRate(seen, 'unexplained') > 0)
    ? [{ part: 'native', rate, status: 'leak' }]
    : [];
}

/**
 * A native vector or string that is only appended to doubles now and then, and is flat in between.
 * It is a leak if it has done so twice, and does again in as much work as there has been.
 * @param {Observations} seen
 * @returns {PartFinding[]}
 */
function steppedGrowth(seen) {
  const trial = seen.trials.findLast(({ part }) => part === 'native');
  const isTold = trial ? judgeTrial(trial).status !== 'cleared' : suspectedRate(seen, 'native') > 0;
  if (seen.parts.length < 3 || isTold) return [];
  const stretch = lastStretch(seen.parts);
  const last = stretch[stretch.length - 1];
  const steps = stretch.slice(1).map(({ native }, at) => native - stretch[at].native);
  const stepBytes = Math.max(...steps);
  const { bytes, shareOfStretch, earlierShare } = NATIVE.step;
  const hasDoubled =
    stepBytes >= Math.max(bytes, shareOfStretch * sum(steps)) &&
    stepBytes <= 2 * sum(steps) &&
    stretch[0].native - seen.parts[0].native >= earlierShare * stepBytes;
  if (!hasDoubled) return [];
  const readings = seen.native?.readings ?? [];
  const at = readings.findIndex(({ native }) => native - readings[0].native >= stepBytes / 2);
  if (at > 0 && readings[readings.length - 1].native - readings[0].native >= stepBytes / 2) {
    // It doubles when it is full, so the step is what all the work until then has put into it.
    const rate =
      (2 * (readings[at].native - readings[0].native)) / (readings[at - 1].at + readings[at].at);
    return [{ part: 'native', rate, status: 'leak' }];
  }
  const isPassed = Number(readings.at(-1)?.at) >= 2 * readings[0]?.at;
  return isPassed ? [] : [{ part: 'native', rate: stepBytes / last.at, status: 'open' }];
}

module.exports = {
  RESOURCE_NAMES,
  countsOf,
  explainedRest,
  nativeBesideLeaks,
  outsideGrowth,
  outsideRate,
  resourceFindings,
  speaksForResources,
  steppedGrowth,
};
