'use strict';
// Tests a part of memory that grew in the screen and that no snapshot shows.
const { isFlat } = require('../../verdict/curve.js');
const { TRIAL, UNHELD, WINDOWS } = require('../../verdict/policy.js');
const { isCleared, suspectedRate } = require('../../verdict/unheld.js');

/**
 * @param {import('../../verdict/observations').Observations} seen
 * @param {import('./steps').Budget} budget
 * @returns {import('./steps').Course}
 */
function* tryNative(seen, { expiryMs, maxMs, maxRuns }) {
  const rate = suspectedRate(seen, 'native');
  // Beside a heap that grows faster, it is the heap's holder that has to be found.
  const heldRate = suspectedRate(seen, 'heap') + suspectedRate(seen, 'buffers');
  if (rate === 0 || (!isFlat(seen) && rate < heldRate)) return;
  const span = Math.min(
    Math.max(seen.at, (2 * UNHELD.minConfirmedBytes) / rate),
    TRIAL.bytes / rate,
    (maxRuns - seen.at) * TRIAL.shareOfWork,
  );
  const ms = (maxMs - seen.elapsedMs) * TRIAL.shareOfTime;
  for (let round = 0; round <= TRIAL.rounds && seen.at < maxRuns; round++) {
    if (round > 0) yield { do: 'work', span: span / TRIAL.rounds, ms: ms / TRIAL.rounds };
    yield { do: 'try', part: 'native', waitMs: Math.min(expiryMs * WINDOWS.expiryMargin, ms / 2) };
    if (isCleared(seen.trials[0].points, rate)) return;
  }
}

module.exports = { tryNative };
