'use strict';
// The course of a hunt: a screen, a trial of what grows outside the heap, and an investigation if
// memory is not flat.
const { isFlat } = require('../../verdict/curve.js');
const { growthOfParts } = require('../../verdict/unheld.js');
const { investigate } = require('./investigation.js');
const { screen } = require('./screen.js');
const { tryNative } = require('./trial.js');

/**
 * @param {import('../../verdict/observations').Observations} seen Which each step adds to.
 * @param {import('./steps').Budget} budget
 * @returns {import('./steps').Course}
 */
function* course(seen, budget) {
  yield* screen(seen, budget);
  yield* tryNative(seen, budget);
  if (isFlat(seen) && !budget.needsWindow) return;
  // Windows see only the heap's growth, so native code's has to be bounded by their runs.
  const affordable = Math.ceil(seen.allowanceBytes / 2 / growthOfParts(seen).rates.native);
  yield* investigate(seen, { ...budget, maxRuns: Math.min(budget.maxRuns, seen.at + affordable) });
}

module.exports = { course };
