'use strict';
// The course of a hunt: a screen, windows if memory is not flat, and trials and samples of what grows
// outside the heap.
const { outsideRate } = require('../../verdict/allowance.js');
const { isFlat, isLevel, lastStretch, slopeOf } = require('../../verdict/curve.js');
const { NATIVE } = require('../../verdict/policy.js');
const { investigate } = require('./investigation.js');
const { sampleNative } = require('./sampling.js');
const { screen } = require('./screen.js');
const { tryBeforeWindows, tryWhatIsLeft } = require('./trial.js');

/**
 * @param {import('../../verdict/observations').Observations} seen Which each step adds to.
 * @param {import('./steps').Budget} budget
 * @returns {import('./steps').Course}
 */
function* course(seen, budget) {
  yield* screen(seen, budget);
  yield* tryBeforeWindows(seen, budget);
  if (!isFlat(seen) || budget.needsWindow) {
    // Windows see only the heap's growth, so any other has to be bounded by their runs.
    const rate = outsideRate(seen);
    const affordable = Math.ceil(seen.allowanceBytes / 2 / rate);
    const forSamples =
      rate > 0 ? Math.floor(NATIVE.sampling.shareOfWork * (budget.maxRuns - seen.at)) : 0;
    yield* investigate(seen, {
      ...budget,
      maxRuns: Math.min(budget.maxRuns - forSamples, seen.at + affordable),
    });
  }
  yield* tryWhatIsLeft(seen, budget);
  yield* sampleNative(seen, budget);
}

/**
 * The Workers that need windows of their own, steepest first. One stands for all of its script.
 * @template {{ worker: { script: string }, curve: import('../../verdict/observations').Point[] }} Measured
 * @param {Measured[]} workers
 */
function suspectWorkers(workers) {
  /** @param {Measured} measured */
  const slope = ({ curve }) => slopeOf(lastStretch(curve));
  return workers
    .filter(({ curve }) => curve.length > 0 && !isLevel(curve))
    .sort((a, b) => slope(b) - slope(a))
    .filter(
      ({ worker }, at, all) =>
        !worker.script || all.findIndex((other) => other.worker.script === worker.script) === at,
    );
}

module.exports = { course, suspectWorkers };
