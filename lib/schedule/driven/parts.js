'use strict';
// Further rounds for the parts of memory that no look at the heap shows, if they grew in the screen.
const { isOneBuffer, isPinned } = require('../../source/structures.js');
const { floorsOf, totalRate } = require('../../verdict/curve.js');
const { isResource, trendOfPart } = require('../../verdict/parts.js');
const { BOUNDS, DRIVEN, JUDGE, PARTS } = require('../../verdict/policy.js');
const { outsideRate } = require('./allowance.js');
const { decideHunt } = require('./terms.js');
const { withoutRunsForTrace } = require('./windows.js');

/** @typedef {import('./steps').Seen} Seen */
/** @typedef {import('./steps').Budget} Budget */
/** @typedef {import('./steps').Schedule} Schedule */

/** In the first round, memory that is only replaced gets its samples. The others show whether a stack keeps gaining. */
const ROUNDS = JUDGE.parts.confirmed + 1;
const SAMPLING_INTERVAL = { least: 256, usual: 4096, most: 32_768 };
/** About what a strong reference takes from malloc. Its samples tell which addon has made it. */
const PIN_BYTES = 100;
/** Even the smallest scripts fill a megabyte of the compilation cache with this many. */
const SCRIPTS = 900;

/**
 * @param {Seen} seen
 * @param {Budget} budget
 * @param {{ rounds: number, span: number, ms?: number }} wanted For all the rounds together.
 * @returns {import('./steps').RoundsPlan | undefined} Nothing if the budget is used up.
 */
function planRounds(seen, { maxRuns, maxMs }, { rounds, span, ms = Infinity }) {
  if (maxRuns - seen.at < rounds || seen.elapsedMs >= maxMs) return undefined;
  const share = rounds > 1 ? 1 - DRIVEN.shareOfBudget : DRIVEN.shareOfBudget;
  const allowedMs = Math.min(ms, share * (maxMs - seen.elapsedMs));
  const allowed = Math.min(
    span,
    (allowedMs * seen.at) / seen.workMs,
    (rounds > 1 ? 1 : share) * (maxRuns - seen.at),
    Math.min(DRIVEN.reachBytes, seen.allowanceBytes / 4) / outsideRate(seen),
  );
  return { rounds, span: allowed / rounds, ms: allowedMs / rounds, waitMs: 0 };
}

/**
 * The hunt's usual collections empty V8's cache of scripts, so that needs rounds of its own.
 * @param {Seen} seen After the screen.
 * @param {Budget} budget
 * @returns {Schedule}
 */
function* readCache(seen, budget) {
  const points = seen.readings.map(({ at, scripts }) => ({ at, bytes: scripts }));
  const trend = trendOfPart({ points, minBytes: PARTS.count });
  if (trend?.status !== 'leak') return;
  const plan = planRounds(seen, budget, {
    rounds: JUDGE.parts.confirmed,
    span: Math.min(SCRIPTS / trend.rate, (budget.maxRuns - seen.at) / 2),
  });
  if (plan) yield { do: 'readCache', ...plan };
}

/**
 * @param {Seen} seen
 * @param {Budget} whole
 * @returns {Schedule}
 */
function* readParts(seen, whole) {
  const doubts = () => decideHunt(seen, whole).partDoubts;
  const { leaks, partLeaks } = decideHunt(seen, whole);
  const budget = leaks.length > 0 ? withoutRunsForTrace(whole) : whole;
  // Most such growth is warm-up, which one round without samples or a wait is enough to show.
  if (leaks.length === 0 && doubts().length > 0) {
    const plan = planRounds(seen, budget, {
      rounds: 1,
      span: seen.readings[seen.readings.length - 1].at / 2,
    });
    if (plan) yield { do: 'readParts', ...plan };
  }
  const suspects = [...doubts(), ...partLeaks.filter(({ name }) => name !== 'cached')];
  const ofOneBuffer = leaks.filter(({ row }) => isOneBuffer(row));
  const hasPins = leaks.some(({ row }) => isPinned(row));
  const needsStacks = suspects.length + ofOneBuffer.length > 0 || hasPins;
  if (!budget.native && !seen.isMallocSilent && !needsStacks) return;
  const rate = totalRate([...suspects.filter((part) => !isResource(part)), ...ofOneBuffer]);
  // Beside a leak, the rounds only have to give its samples. Otherwise they double the work, in which
  // a pool would level off, and a vector would double again.
  const forSamples = Math.max(
    rate > 0 ? DRIVEN.windowBytes / rate : seen.at / 2,
    ...suspects.filter(isResource).map((resource) => (2 * PARTS.count) / resource.rate),
  );
  // A vector has to take a step after the first round, for its stack to be seen to gain.
  const forStep = (ROUNDS * (DRIVEN.stretch - 1)) / (ROUNDS - DRIVEN.stretch);
  const plan = planRounds(
    seen,
    budget,
    leaks.length > 0
      ? {
          rounds: ROUNDS,
          span: forSamples,
          ms: suspects.some(isResource) ? Infinity : 2 * DRIVEN.cheapMs,
        }
      : { rounds: ROUNDS, span: (growsInSteps(seen) ? forStep : DRIVEN.stretch - 1) * seen.at },
  );
  if (!plan) return;
  const { least, usual, most } = SAMPLING_INTERVAL;
  const sampledRate = rate || (hasPins ? PIN_BYTES : 0);
  const interval = (sampledRate * plan.span) / PARTS.samplesInRound || usual;
  yield {
    do: 'readParts',
    ...plan,
    waitMs:
      leaks.length > 0
        ? 0
        : Math.min(budget.expiryMs * BOUNDS.margin, (budget.maxMs - seen.elapsedMs) / ROUNDS),
    interval: Math.round(Math.min(most, Math.max(least, interval))),
    tracesFiles: suspects.some(({ name }) => name === 'files'),
  };
}

/**
 * Whether one large step has brought much of the growth of native memory.
 * @param {Seen} seen
 */
function growsInSteps({ readings }) {
  const floors = floorsOf(readings.map(({ native }) => native));
  const stepBytes = Math.max(...floors.slice(1).map((bytes, before) => bytes - floors[before]));
  return stepBytes >= Math.max(PARTS.unsteadyBytes, (floors[floors.length - 1] - floors[0]) / 2.5);
}

module.exports = { growsInSteps, readCache, readParts };
