'use strict';
// Small seeded programs whose truth is known by construction. The simulations take them as numbers,
// and bench/verdicts.js as source code.
//
// Each call adds an entry to one container. `removal` says how entries go, and `missed` is the share
// that it fails to remove. A bound that is flawed, or that is hidden from a reader of the code, is
// always within reach of the command, since nothing could tell the truth of one that is not.

function randomFrom(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let bits = Math.imul(state ^ (state >>> 15), state | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return (((bits ^ (bits >>> 14)) >>> 0) + 0.5) / 2 ** 32;
  };
}

const LOADS = {
  even: () => 1,
  rising: (seconds) => 0.3 + seconds / 85,
  waves: (seconds) => 1 + 0.7 * Math.sin(seconds / 5),
  noisy: (seconds) => 0.3 + 1.4 * (Math.abs(Math.sin(Math.floor(seconds) * 91.7) * 4375.85) % 1),
};

/** In how many seconds each command has to have seen a bound do its work several times. */
const REACH_SECONDS = { findLeaks: 4, hunt: 4, diagnose: 30, run: 4, watch: 90, series: 4 };

function programOf(seed, command) {
  const random = randomFrom(seed);
  const pick = (...choices) => choices[Math.floor(random() * choices.length)];
  // As likely in each order of magnitude.
  const between = (low, high) => Math.round(low * (high / low) ** random());
  const isDriven = command === 'findLeaks' || command === 'hunt';
  const isBrief = command === 'run' || command === 'series';

  const removal = pick('none', 'none', 'done', 'limit', 'clear', 'timer', 'sweep', 'batch', 'keys');
  const canMiss = ['done', 'limit', 'timer', 'sweep', 'batch'].includes(removal);
  const missed = removal === 'none' ? 1 : canMiss && random() < 0.4 ? 1 / between(2, 10) : 0;
  const isHidden = random() < 0.4;
  const isNear = missed > 0 || isHidden || isBrief || removal === 'batch' || removal === 'keys';
  const callMs = pick(0, 0, 0.1, 1);
  const perSecond = isDriven ? 1000 / (callMs + 0.05) : between(200, isBrief ? 2000 : 1000);
  const reachMs = 1000 * REACH_SECONDS[command];
  const reachCalls = Math.min(20_000, (perSecond * reachMs) / 1000);
  const holdsIntegers = removal === 'none' && !isBrief && random() < 0.2;
  // A job, a series and a watcher are for leaks of megabytes.
  const words = isBrief
    ? between(2e5, 8e5) / perSecond
    : between(command === 'watch' ? 30 : 8, 120);
  return {
    seed,
    container:
      ['done', 'timer', 'sweep', 'keys'].includes(removal) || (missed < 1 && missed > 0)
        ? pick('Map', 'Map', 'Object')
        : pick('Map', 'Set', 'Array', 'Object'),
    words: holdsIntegers ? 0 : Math.round(words),
    removal,
    missed,
    isHidden,
    /** Entries come in bursts, once in this many calls. */
    every: removal === 'none' && random() < 0.3 ? between(2, isDriven ? 200 : reachCalls) : 1,
    count: between(100, removal === 'keys' ? reachCalls / 2 : isNear ? reachCalls : 100_000),
    lifetimeMs: removal === 'done' ? between(5, 900) : between(300, isNear ? reachMs : 600_000),
    callMs,
    perSecond,
    load: isDriven ? 'even' : pick('even', 'even', 'rising', 'waves', 'noisy'),
    /** For how long it has run when it is first looked at. */
    ageMs: command === 'diagnose' ? between(1000, 20_000) : 0,
    hasBystanders: random() < 0.5,
    leaks: missed > 0,
  };
}

/** An entry is an object, and an array of `words` numbers. */
const entryBytesOf = ({ words }) => (words > 0 ? 96 + 8 * words : 0);

module.exports = { LOADS, entryBytesOf, programOf, randomFrom };
