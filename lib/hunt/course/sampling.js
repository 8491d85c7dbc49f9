'use strict';
// The last step of a hunt: samples native memory and resources, if any is under suspicion.
const { outsideRate } = require('../../verdict/allowance.js');
const { countedAs, isHeapQuiet, latestCauses, ownsOtherParts } = require('../../verdict/causes.js');
const { totalRate } = require('../../verdict/curve.js');
const { nativeBesideLeaks, steppedGrowth } = require('../../verdict/native-growth.js');
const { NATIVE, RESOURCES, TRIAL, WINDOWS } = require('../../verdict/policy.js');
const { resourceFindings } = require('../../verdict/resources.js');
const { isOneBuffer } = require('../../verdict/structures.js');
const { growthOfParts, suspectedRate } = require('../../verdict/unheld.js');
const { withoutRunsForTrace } = require('./investigation.js');

/** @typedef {import('../../verdict/observations').Observations} Observations */
/** @typedef {import('./steps').Budget} Budget */

/**
 * What samples could explain.
 * @param {Observations} seen
 */
function findSuspects(seen) {
  const causes = latestCauses(seen);
  const leaks = countedAs(causes, 'leak');
  const hasLeak = leaks.length > 0;
  const unheld = ownsOtherParts(causes) ? [] : growthOfParts(seen).findings;
  const restRate = suspectedRate(seen, 'unexplained');
  const memory = [
    ...(hasLeak ? nativeBesideLeaks(seen, leaks) : []),
    // Such as a WebAssembly memory, or Buffers that an addon has mapped.
    ...(hasLeak && restRate > 0 ? [{ rate: restRate }] : []),
    ...leaks.filter(({ row }) => isOneBuffer(row)),
    ...unheld.filter(({ part, status }) =>
      part === 'native' ? status === 'leak' : part === 'unexplained' && status === 'open',
    ),
  ];
  return {
    hasLeak,
    memory,
    resources: resourceFindings(seen, causes),
    /** Native memory has doubled before, and only its next doubling can be sampled. */
    awaitsStep: isHeapQuiet(causes) && steppedGrowth(seen).length > 0,
  };
}

/**
 * @param {Observations} seen
 * @param {Budget} budget
 * @param {ReturnType<typeof findSuspects>} suspects
 * @returns {import('./steps').SamplingPlan}
 */
function planSampling(seen, budget, { hasLeak, memory, resources, awaitsStep }) {
  const { rounds, roundMs, roundBytes, samplesInRound, interval } = NATIVE.sampling;
  const rate = totalRate(memory);
  const wanted = Math.max(
    rate > 0 ? roundBytes / rate : 0,
    awaitsStep ? seen.at / (rounds - 1) + 1 : 0,
    ...resources.map((finding) => RESOURCES.minLaterCount / finding.rate),
    rate === 0 && (budget.native || seen.isMallocSilent) ? seen.at / 2 : NATIVE.minSamples,
  );
  const leftMs = (budget.maxMs - seen.elapsedMs) / (rounds + 2);
  // A doubling, or a resource that leaks seldom, may need all the time that is left.
  const ms = awaitsStep || resources.length > 0 ? leftMs : Math.min(roundMs, leftMs);
  const span = Math.min(
    wanted,
    (ms * seen.at) / seen.workMs,
    (budget.maxRuns - seen.at) / rounds,
    TRIAL.bytes / outsideRate(seen) / rounds,
  );
  return {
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
    waitMs: hasLeak ? 0 : Math.min(budget.expiryMs * WINDOWS.expiryMargin, leftMs),
    tracesFiles: resources.some(({ resource }) => resource === 'files'),
  };
}

/**
 * @param {Observations} seen
 * @param {Budget} whole
 * @returns {import('./steps').Course}
 */
function* sampleNative(seen, whole) {
  const suspects = findSuspects(seen);
  const { hasLeak, memory, resources, awaitsStep } = suspects;
  const budget = hasLeak ? withoutRunsForTrace(whole) : whole;
  const isWanted =
    budget.native || seen.isMallocSilent || awaitsStep || memory.length + resources.length > 0;
  const hasRoom =
    budget.maxRuns - seen.at >= NATIVE.sampling.rounds && seen.elapsedMs < budget.maxMs;
  if (isWanted && hasRoom) yield { do: 'sample', ...planSampling(seen, budget, suspects) };
}

module.exports = { sampleNative };
