'use strict';
// The schedule of a hunt: a screen, windows if memory is not flat, and further rounds for what grows
// outside the heap.
const { slopeOf } = require('../../verdict/curve.js');
const { lastStretch, outsideRate } = require('./allowance.js');
const { growsInSteps, readCache, readParts } = require('./parts.js');
const { screen } = require('./screen.js');
const { decideHunt, isFlat, isLevel } = require('./terms.js');
const { windows } = require('./windows.js');

/**
 * @param {import('./steps').Seen} seen Which each step adds to.
 * @param {import('./steps').Budget} budget
 * @returns {import('./steps').Schedule}
 */
function* huntSchedule(seen, budget) {
  yield* screen(seen, budget);
  yield* readCache(seen, budget);
  // What native memory does during a window is not seen, and a vector could double in one.
  const readsPartsFirst = growsInSteps(seen);
  if (readsPartsFirst) yield* readParts(seen, budget);
  if (!isFlat(seen) || budget.needsWindow) {
    // Windows see only the heap's growth, so any other has to be bounded by their runs.
    const affordable = Math.ceil(seen.allowanceBytes / 3 / outsideRate(seen));
    const hasDoubts = decideHunt(seen, budget).partDoubts.length > 0;
    const forParts = hasDoubts ? Math.floor((budget.maxRuns - seen.at) / 5) : 0;
    const maxRuns = Math.min(budget.maxRuns - forParts, seen.at + affordable);
    yield* windows(seen, { ...budget, maxRuns });
  }
  if (!readsPartsFirst || !seen.native) yield* readParts(seen, budget);
}

/**
 * The Workers that need windows of their own, steepest first. One stands for all of its script.
 * @template {{ worker: { script: string }, curve: { at: number, bytes: number }[] }} Measured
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

module.exports = { huntSchedule, suspectWorkers };
