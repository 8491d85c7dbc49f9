'use strict';
// Weighs what a hunt has found on the heap together with what it has found outside it.
const { isHeapQuiet, overheadRate, ownsOtherParts } = require('./causes.js');
const { totalRate, slopeOf, sum } = require('./curve.js');
const { explainedRest, nativeBesideLeaks, steppedGrowth } = require('./native-growth.js');
const { isOwnedBy } = require('./native-owners.js');
const { NATIVE } = require('./policy.js');
const { resourceFindings } = require('./resources.js');
const { curveOf, growthOfParts, uncollectedBytes, untriedGrowth } = require('./unheld.js');

/** @typedef {import('./causes.js').Cause} Cause */
/** @typedef {import('./verdict.js').Decision} Decision */

/**
 * Some native code tells V8 what it takes, as zlib does, and a snapshot then shows that.
 * @param {Cause[]} leaks
 * @param {number} buffersRate Of the Buffers whose memory is Node's own.
 */
function reportedRateOf(leaks, buffersRate) {
  const external = leaks
    .flatMap((cause) => [cause, ...cause.others])
    .map(({ row, window }) => row.externalBytesDelta / window.span);
  const rate = sum(external) - buffersRate;
  return rate > NATIVE.shareOfLeak * buffersRate ? rate : 0;
}

/**
 * @param {import('./observations').Observations} seen
 * @param {object} heap
 * @param {Cause[]} heap.latest The causes in the last window.
 * @param {Cause[]} heap.confirmed Those that leak, unless their whole cost is tolerated.
 * @param {boolean} heap.isDue There has been as much work as the user asked for, or can be no more.
 * @param {import('./observations').Terms} terms
 * @returns {Pick<Decision, 'leaks' | 'partLeaks' | 'resourceLeaks' | 'reportedNativeRate' | 'uncollectedBytes' | 'partRates'>
 *   & { ownedRate: number, doubt?: Decision['grounds'] }} `ownedRate` is what native memory adds to the leaks.
 */
function weighWholeCost(seen, { latest, confirmed, isDue }, { toleratedRate, ignoredParts }) {
  const parts = growthOfParts(seen);
  const owned = (confirmed.length > 0 ? nativeBesideLeaks(seen, confirmed) : []).filter(
    ({ part, status }) => status === 'leak' && !ignoredParts.includes(part),
  );
  const buffersRate = parts.rates.buffers || slopeOf(curveOf(seen.parts, 'buffers'));
  const reportedNativeRate = reportedRateOf(confirmed, buffersRate);
  const ownedRate = Math.max(0, totalRate(owned) - reportedNativeRate);
  const leaks = totalRate(confirmed) + ownedRate > toleratedRate ? confirmed : [];

  // To tolerate a holder of sockets is to tolerate its sockets.
  const areTolerated = leaks.length === 0 && confirmed.some(({ row }) => isOwnedBy(row, undefined));
  const resources = resourceFindings(seen, latest).filter(
    ({ resource }) => !areTolerated && !ignoredParts.includes(resource),
  );

  const isOwned = ownsOtherParts(latest);
  const untried = isOwned
    ? []
    : untriedGrowth(seen).filter(({ rate }) => rate > overheadRate(latest));
  const rest = leaks.length > 0 || !isOwned ? explainedRest(seen, resources) : [];
  const stepped = isHeapQuiet(latest) ? steppedGrowth(seen) : [];
  const unheld = [...parts.findings, ...untried, ...rest, ...stepped].filter(
    ({ part, rate }) => rate > toleratedRate && !ignoredParts.includes(part),
  );
  // Beside a leak on the heap, native memory is counted in `owned` already, and compiled code most
  // likely belongs to the leaked objects. Neither is a leak of its own then.
  const apart = unheld.filter(
    (one) =>
      one.status === 'leak' && (leaks.length === 0 || one.part === 'cached' || rest.includes(one)),
  );
  const open = unheld.find(({ status }) => status === 'open');
  return {
    leaks,
    partLeaks: [...(leaks.length > 0 ? owned : []), ...apart],
    resourceLeaks: resources.filter(({ status }) => isDue && status === 'leak'),
    reportedNativeRate,
    ownedRate,
    uncollectedBytes: uncollectedBytes(seen),
    partRates: parts.rates,
    doubt: open
      ? { code: 'unheld', rate: open.rate, part: open.part }
      : resources[0] && { code: 'resource', resource: resources[0].resource },
  };
}

module.exports = { weighWholeCost };
