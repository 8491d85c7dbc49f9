'use strict';
// Whether a hunt has seen descriptors, threads or child processes leak.
const { countedAs, historyOf } = require('./causes.js');
const { lastStretch, slopeOf } = require('./curve.js');
const { isOwnedBy } = require('./native-owners.js');
const { RESOURCES } = require('./policy.js');
const { steadyRate } = require('./steady.js');

/** @typedef {import('./observations').Observations} Observations */
/** @typedef {import('./observations').PartReading} PartReading */
/** @typedef {import('./observations').Resource} Resource */
/** @typedef {import('./causes.js').Cause} Cause */
/** @typedef {{ resource: Resource, rate: number, status: 'leak' | 'open' }} ResourceFinding The rate is a count. */

/** @type {Resource[]} */
const RESOURCE_NAMES = ['threads', 'children', 'sockets', 'files'];

/**
 * One resource's counts as a curve, with each count in the place of the bytes.
 * @type {(readings: Pick<PartReading, 'at' | 'resources'>[], resource: Resource) => import('./observations').Point[]}
 */
const countsOf = (readings, resource) =>
  readings.map(({ at, resources }) => ({ at, bytes: resources?.[resource] ?? 0 }));

/**
 * The resources whose counts rose steadily in the screen, before the first window.
 * @param {Observations} seen
 */
const suspectedResources = ({ parts }) =>
  RESOURCE_NAMES.map((resource) => ({
    resource,
    rate:
      parts.length > 0 ? steadyRate(countsOf(lastStretch(parts), resource), RESOURCES.minCount) : 0,
  })).filter(({ rate }) => rate > 0);

/**
 * Whether a holder keeps sockets or the like, and is excused or has a bound. A rising count of
 * descriptors is then that holder's, and no leak of its own.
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
  const hasLeak = countedAs(causes, 'leak').length > 0;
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

module.exports = {
  RESOURCE_NAMES,
  countsOf,
  resourceFindings,
  speaksForResources,
  suspectedResources,
};
