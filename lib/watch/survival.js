'use strict';
// Whether some samples pile up, for a watcher that can take no census. docs/watching.md gives the
// reasons. Times count in readings.
const { countWhile } = require('../sorted.js');
const { WATCH } = require('../verdict/policy.js');
const { keepsUp } = require('../verdict/steady.js');

/** @typedef {import('./ledger.js').Maker} Maker */
/** @typedef {import('./ledger.js').Ledger} Ledger */
/** @typedef {{ bytesPerMs: number, evidence: import('../types').WatchEvidence }} Growth */

const { readings: READINGS, minNetShare: MIN_NET_SHARE, store: STORE } = WATCH;
const QUARTERS = 4;

/** Counts samples by their time of birth, in O(log n), since a large heap has thousands. */
class Births {
  #times;
  #bytesBefore = [0];

  /** @param {import('./ledger.js').Sample[]} samples */
  constructor(samples) {
    this.#times = samples.sort((a, b) => a.bornMs - b.bornMs).map(({ bornMs }) => bornMs);
    for (const [at, { bytes }] of samples.entries())
      this.#bytesBefore.push(this.#bytesBefore[at] + bytes);
  }

  /**
   * @param {number} afterMs
   * @param {number} untilMs
   */
  between(afterMs, untilMs) {
    const [first, end] = [afterMs, untilMs].map((ms) =>
      countWhile(this.#times, (born) => born <= ms),
    );
    return { count: end - first, bytes: this.#bytesBefore[end] - this.#bytesBefore[first] };
  }
}

/**
 * @param {Maker[]} makers
 * @param {import('./ledger.js').Checkpoint} checkpoint
 */
const levelOf = (makers, { levels }) =>
  makers.reduce((total, { key }) => total + (levels.get(key) ?? 0), 0);

/**
 * An array's storage or a string that only grows is one object, and always young.
 * @param {Maker[]} makers
 * @param {Ledger} ledger
 * @param {number} intervalMs
 * @returns {Growth | undefined}
 */
function growthOfStore(makers, { checkpoints }, intervalMs) {
  const steps = checkpoints.slice(-1);
  for (const earlier of checkpoints.slice(0, -1).reverse()) {
    const level = levelOf(makers, earlier);
    if (level > levelOf(makers, steps[0])) break;
    if (
      level > 0 &&
      level * STORE.growth <= levelOf(makers, steps[0]) &&
      steps[0].ms - earlier.ms >= READINGS.proven * intervalMs
    )
      steps.unshift(earlier);
    if (steps.length < 3) continue;
    const [first, , last] = steps;
    const [liveBytes, grownBytes, spanMs] = [
      levelOf(makers, last),
      levelOf(makers, last) - levelOf(makers, first),
      last.ms - first.ms,
    ];
    if (liveBytes < STORE.minBytes) return undefined;
    return {
      bytesPerMs: grownBytes / spanMs,
      evidence: {
        spanMs,
        liveBytes,
        grownBytes,
        samples: 3,
        steps: steps.map((step) => levelOf(makers, step)),
      },
    };
  }
  return undefined;
}

/**
 * Whether the samples that were born after a checkpoint, and are proved alive, are a leak's.
 * @param {Births} births
 * @param {{ startMs: number, provenMs: number, seenMs: number, latelyMs: number }} times
 * @returns {number[] | undefined} The bytes of each quarter.
 */
function steadyQuarters(births, { startMs, provenMs, seenMs, latelyMs }) {
  const spanMs = provenMs - startMs;
  /** @param {number} quarters */
  const after = (quarters) =>
    quarters === QUARTERS ? provenMs : startMs + (spanMs * quarters) / QUARTERS;
  const quarters = Array.from({ length: QUARTERS }, (_, at) =>
    births.between(after(at), after(at + 1)),
  );
  const { count } = births.between(startMs, provenMs);
  const sinceMs = Math.min(latelyMs, seenMs - provenMs);
  const expectedSince = (count * sinceMs) / spanMs;
  const isSteady =
    quarters.every((quarter) => keepsUp(quarter.count, count / QUARTERS)) &&
    // A cache of random keys fills ever more slowly.
    keepsUp(count, births.between(after(-QUARTERS), startMs).count) &&
    keepsUp(quarters[2].count + quarters[3].count, quarters[0].count + quarters[1].count) &&
    (expectedSince < 2 || keepsUp(births.between(seenMs - sinceMs, Infinity).count, expectedSince));
  return isSteady ? quarters.map((quarter) => quarter.bytes) : undefined;
}

/**
 * Tries the stretch since each earlier collection, shortest first.
 * @param {Maker[]} makers Taken together.
 * @param {Ledger} ledger
 * @param {{ nowMs: number, intervalMs: number, minSamples: number }} when
 * @returns {Growth | undefined}
 */
function findGrowth(makers, ledger, { nowMs, intervalMs, minSamples }) {
  const samples = makers.flatMap((maker) => [...maker.samples]);
  const births = new Births(samples);
  const { checkpoints, provenUntilMs: provenMs } = ledger;
  const liveBytes = levelOf(makers, checkpoints[checkpoints.length - 1]);
  // The newest reading's samples are not in the ledger yet.
  const times = {
    provenMs,
    seenMs: nowMs - intervalMs,
    latelyMs: (READINGS.proven * intervalMs) / 2,
  };
  for (const start of [...checkpoints].reverse()) {
    const spanMs = provenMs - start.ms;
    if (spanMs < READINGS.proven * intervalMs || nowMs - start.ms < READINGS.watched * intervalMs)
      continue;
    const born = births.between(start.ms, provenMs);
    const grownBytes = liveBytes - levelOf(makers, start);
    if (born.count < minSamples || grownBytes < MIN_NET_SHARE * born.bytes) continue;
    const steps = steadyQuarters(births, { ...times, startMs: start.ms });
    if (steps)
      return {
        bytesPerMs: grownBytes / spanMs,
        evidence: { spanMs, liveBytes, grownBytes, samples: born.count, steps },
      };
  }
  const large = samples.filter(({ objectBytes }) => objectBytes >= STORE.largeBytes);
  const areStores = samples.length <= STORE.maxSamples || large.length > samples.length / 2;
  return areStores ? growthOfStore(makers, ledger, intervalMs) : undefined;
}

module.exports = { findGrowth };
