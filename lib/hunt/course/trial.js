'use strict';
// Tests the parts of memory that grew in the screen and that no snapshot shows.
const { outsideRate } = require('../../verdict/allowance.js');
const {
  historyOf,
  latestCauses,
  overheadRate,
  ownsOtherParts,
} = require('../../verdict/causes.js');
const { isFlat } = require('../../verdict/curve.js');
const { TRIAL, UNHELD, VERDICT, WINDOWS } = require('../../verdict/policy.js');
const {
  judgeTrial,
  lastingRate,
  plainNativeRate,
  suspectedRate,
  wouldShow,
} = require('../../verdict/unheld.js');

/** @typedef {import('../../verdict/observations').Observations} Observations */
/** @typedef {import('./steps').Budget} Budget */
/** @typedef {import('./steps').Course} Course */

/**
 * What one round may take.
 * @param {Observations} seen
 * @param {Budget} budget
 * @param {number} span For all the rounds.
 */
const roundOf = ({ at, elapsedMs }, { maxMs, maxRuns }, span) => ({
  span: Math.min(span, (maxRuns - at) * TRIAL.shareOfWork) / TRIAL.rounds,
  ms: ((maxMs - elapsedMs) * TRIAL.shareOfTime) / TRIAL.rounds,
});

/** @type {(seen: Observations, budget: Budget) => boolean} */
const canTry = ({ at, elapsedMs }, { maxMs, maxRuns }) =>
  maxRuns - at > 2 * TRIAL.rounds && elapsedMs < maxMs;

/**
 * Whether the growth that a trial found may have belonged to the entries of a cache that has filled since.
 * @param {Observations} seen
 * @param {import('../../verdict/observations').Trial} trial
 */
const mayBeOutdated = (seen, trial) =>
  judgeTrial(trial).status !== 'cleared' &&
  historyOf(seen).some(({ causes }) =>
    causes.some(({ row }) => row.bytesDelta >= VERDICT.notableBytes),
  );

/**
 * @param {Observations} seen
 * @param {Budget} budget
 * @param {'native' | 'code' | 'unexplained'} part
 * @returns {Course}
 */
function* tryPart(seen, budget, part) {
  const last = seen.trials.findLast((trial) => trial.part === part);
  if (last && !mayBeOutdated(seen, last)) return;
  const rate = last
    ? last.suspectedRate
    : lastingRate(seen, part) || (part === 'native' ? plainNativeRate(seen) : 0);
  if (rate <= overheadRate(latestCauses(seen))) return;
  const { sureBytes, likelyBytes } = UNHELD.trials[part];
  const wanted = Math.max(seen.at, (2 * sureBytes) / rate);
  const span = Math.min(wanted, TRIAL.bytes / Math.max(rate, outsideRate(seen)));
  // Most growth is warm-up, which one round without any wait is enough to show.
  for (const rounds of [1, TRIAL.rounds]) {
    if (!canTry(seen, budget)) return;
    const round = roundOf(
      seen,
      budget,
      rounds === 1
        ? Math.min(span / 2, Math.max(seen.at / 2, (TRIAL.rounds * likelyBytes) / rate))
        : span,
    );
    if (!wouldShow(rate, rounds * Math.min(round.span, (round.ms * seen.at) / seen.workMs)))
      continue;
    const waitMs = rounds === 1 ? 0 : Math.min(budget.expiryMs * WINDOWS.expiryMargin, round.ms);
    yield { do: 'try', part, suspectedRate: rate, rounds, waitMs, ...round };
    if (judgeTrial(seen.trials[seen.trials.length - 1]).status === 'cleared') return;
  }
}

/**
 * @param {Observations} seen After the screen.
 * @param {Budget} budget
 * @returns {Course}
 */
function* tryBeforeWindows(seen, budget) {
  const scriptRate = suspectedRate(seen, 'scripts');
  if (scriptRate > 0 && canTry(seen, budget)) {
    const round = roundOf(seen, budget, TRIAL.scripts / scriptRate);
    yield {
      do: 'try',
      part: 'cached',
      suspectedRate: 0,
      rounds: TRIAL.rounds,
      waitMs: 0,
      ...round,
    };
  }
  // Beside a heap that grows faster, it is the heap's holder that has to be found first.
  const heldRate = suspectedRate(seen, 'heap') + suspectedRate(seen, 'buffers');
  if (isFlat(seen) || suspectedRate(seen, 'native') >= Math.max(heldRate, TRIAL.urgentRate))
    yield* tryPart(seen, budget, 'native');
}

/**
 * @param {Observations} seen When the windows are over.
 * @param {Budget} budget
 * @returns {Course}
 */
function* tryWhatIsLeft(seen, budget) {
  const causes = latestCauses(seen);
  if (ownsOtherParts(causes)) return;
  yield* tryPart(seen, budget, 'native');
  if (!causes.some(({ status }) => status === 'claimed')) yield* tryPart(seen, budget, 'code');
  yield* tryPart(seen, budget, 'unexplained');
}

module.exports = { tryBeforeWindows, tryWhatIsLeft };
