'use strict';
// A hunt makes a leak worse, so it may let memory grow only by an allowance of bytes. This converts
// what grows outside the heap into those bytes: native memory, mappings, descriptors and threads.
const { lastStretch, slopeOf } = require('./curve.js');
const { RESOURCES } = require('./policy.js');
const { RESOURCE_NAMES, countsOf, suspectedResources } = require('./resources.js');
const { steadyRate } = require('./steady.js');
const { growthOfParts } = require('./unheld.js');

/** @typedef {import('./observations').Observations} Observations */
/** @typedef {import('./observations').Resource} Resource */

/**
 * How many bytes of the allowance one descriptor, thread or child process uses up.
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
 * @returns {import('./observations').Point[]} The mappings, as bytes of the allowance.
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
 * How many bytes of the allowance each further unit of work would use outside the heap.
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

module.exports = { outsideGrowth, outsideRate };
