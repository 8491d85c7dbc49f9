'use strict';
// The last step of a hunt: samples native memory and resources, if any is under suspicion.
const {
  nativeBesideLeaks,
  outsideRate,
  resourceFindings,
  steppedGrowth,
} = require('../../verdict/beyond-heap.js');
const { counted, isHeapQuiet, latestCauses, ownsOtherParts } = require('../../verdict/causes.js');
const { sum } = require('../../verdict/curve.js');
const { NATIVE, RESOURCES, TRIAL, WINDOWS } = require('../../verdict/policy.js');
const { isOneBuffer } = require('../../verdict/structures.js');
const { growthOfParts, suspectedRate } = require('../../verdict/unheld.js');
const { withoutRunsForTrace } = require('./investigation.js');

/** @typedef {import('../../verdict/observations').Observations} Observations */

/**
 * @param {Observations} seen
 * @param {import('./steps').Budget} budget
 * @returns {import('./steps').Course}
 */
function* sampleNative(seen, budget) {
  const causes = latestCauses(seen);
  const leaks = counted(causes, 'leak');
  const { maxMs, expiryMs, native: isAskedFor } = budget;
  const { maxRuns } = leaks.length > 0 ? withoutRunsForTrace(budget) : budget;
  const unheld = ownsOtherParts(causes) ? [] : growthOfParts(seen).findings;
  const restRate = suspectedRate(seen, 'unexplained');
  const growing = [
    ...(leaks.length > 0 ? nativeBesideLeaks(seen, leaks) : []),
    // Such as a WebAssembly memory, or Buffers that an addon has mapped.
    ...(leaks.length > 0 && restRate > 0 ? [{ rate: restRate }] : []),
    ...leaks.filter(({ row }) => isOneBuffer(row)),
    ...unheld.filter(({ part, status }) =>
      part === 'native' ? status === 'leak' : part === 'unexplained' && status === 'open',
    ),
  ];
  const resources = resourceFindings(seen, causes);
  const awaitsStep = isHeapQuiet(causes) && steppedGrowth(seen).length > 0;
  const isWanted =
    isAskedFor || seen.isMallocSilent || awaitsStep || growing.length + resources.length > 0;
  const { rounds, roundMs, roundBytes, samplesInRound, interval } = NATIVE.sampling;
  if (!isWanted || maxRuns - seen.at < rounds || seen.elapsedMs >= maxMs) return;

  const rate = sum(growing.map((finding) => finding.rate));
  const wanted = Math.max(
    rate > 0 ? roundBytes / rate : 0,
    awaitsStep ? seen.at / (rounds - 1) + 1 : 0,
    ...resources.map((finding) => RESOURCES.minLaterCount / finding.rate),
    rate === 0 && (isAskedFor || seen.isMallocSilent) ? seen.at / 2 : NATIVE.minSamples,
  );
  const leftMs = (maxMs - seen.elapsedMs) / (rounds + 2);
  // A step, or a resource that leaks seldom, takes its time.
  const ms = awaitsStep || resources.length > 0 ? leftMs : Math.min(roundMs, leftMs);
  const span = Math.min(
    wanted,
    (ms * seen.at) / seen.workMs,
    (maxRuns - seen.at) / rounds,
    TRIAL.bytes / outsideRate(seen) / rounds,
  );
  yield {
    do: 'sample',
    rounds,
    firstSpan: awaitsStep ? 1 : span,
    span,
    ms,
    interval: Math.round(
      Math.min(
        interval.most,
        Math.max(interval.least, (rate * span) / samplesInRound || interval.usual),
      ),
    ),
    waitMs: leaks.length > 0 ? 0 : Math.min(expiryMs * WINDOWS.expiryMargin, leftMs),
    tracesFiles: resources.some(({ resource }) => resource === 'files'),
  };
}

module.exports = { sampleNative };
