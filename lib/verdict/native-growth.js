'use strict';
// The native growth that a hunt's trials (unheld.js) cannot judge: memory that goes with a leak on
// the heap, memory that only samples show, and memory that grows in rare steps.
const { lastStretch, slopeOf, sum, totalRate } = require('./curve.js');
const { sampledRate } = require('./native-sources.js');
const { NATIVE, UNHELD } = require('./policy.js');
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
/** @typedef {import('./causes.js').Cause} Cause */
/** @typedef {import('./resources.js').ResourceFinding} ResourceFinding */
/** @typedef {import('./unheld.js').PartFinding} PartFinding */

/**
 * Native memory that grew along with the leaks on the heap.
 * @param {Observations} seen
 * @param {Cause[]} leaks
 * @returns {PartFinding[]}
 */
function nativeBesideLeaks(seen, leaks) {
  const heldRate = totalRate(leaks);
  const rate = growthOfParts(seen).rates.native;
  const points = seen.native?.readings.map(({ at, native }) => ({ at, bytes: native }));
  const isNotable = rate >= NATIVE.shareOfLeak * heldRate && plainNativeRate(seen) > 0;
  if (!isNotable || (points && !holdsUp(points, rate))) return [];
  // A window's readings include the hunt's own memory, so a slowdown there leaves the finding open.
  return [
    { part: 'native', rate, status: points || lastingRate(seen, 'native') > 0 ? 'leak' : 'open' },
  ];
}

/**
 * Growth of RSS that is neither the heap's nor malloc's. RSS is too noisy to prove a leak by itself,
 * so this counts only if samples of mappings show it too, or if threads leak.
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

module.exports = { explainedRest, nativeBesideLeaks, steppedGrowth };
