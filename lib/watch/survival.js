'use strict';
// Whether some samples pile up. docs/watching.md gives the reasons. Times count in readings.

/** @typedef {import('./ledger.js').Maker} Maker */
/** @typedef {import('./ledger.js').Ledger} Ledger */
/** @typedef {{ bytesPerMs: number, evidence: import('../types').WatchEvidence }} Growth */

/** Growth must have lasted this long, and this much of it must have outlived a major collection. */
const READINGS = { watched: 56, proven: 24 };
const MIN_SAMPLES = 12;
const QUARTERS = 4;
/** Of what was born and lives, this much must be net growth. A cache drops as much as it takes. */
const MIN_NET_SHARE = 0.6;
const STORE = { maxSamples: 4, largeBytes: 2 ** 21, growth: 1.4, minBytes: 8 * 2 ** 20 };

/**
 * Whether a count is no less than about half of what was expected, allowing for chance.
 * @param {number} actual
 * @param {number} expected
 */
const keepsUp = (actual, expected) =>
  actual >= Math.max(0.3 * expected, 0.8 * expected - 2 * Math.sqrt(expected));

/**
 * @param {number[]} births
 * @param {number} fromMs
 * @param {number} toMs
 */
const countBetween = (births, fromMs, toMs) =>
  births.filter((ms) => ms > fromMs && ms <= toMs).length;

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
 * Tries the stretch since each earlier collection, shortest first.
 * @param {Maker[]} makers Taken together.
 * @param {Ledger} ledger
 * @param {{ nowMs: number, intervalMs: number, minSamples?: number }} when
 * @returns {Growth | undefined}
 */
function findGrowth(makers, ledger, { nowMs, intervalMs, minSamples = MIN_SAMPLES }) {
  const samples = makers.flatMap((maker) => [...maker.samples]);
  if (samples.length <= STORE.maxSamples) return growthOfStore(makers, ledger, intervalMs);
  const areStores =
    samples.filter(({ objectBytes }) => objectBytes >= STORE.largeBytes).length >
    samples.length / 2;
  const { checkpoints, provenUntilMs } = ledger;
  const births = samples.map((sample) => sample.bornMs);
  const liveBytes = levelOf(makers, checkpoints[checkpoints.length - 1]);
  for (const start of [...checkpoints].reverse()) {
    const spanMs = provenUntilMs - start.ms;
    if (spanMs < READINGS.proven * intervalMs || nowMs - start.ms < READINGS.watched * intervalMs)
      continue;
    const born = samples.filter(({ bornMs }) => bornMs > start.ms && bornMs <= provenUntilMs);
    if (born.length < minSamples) continue;
    /** @param {number} quarters */
    const after = (quarters) => start.ms + (spanMs * quarters) / QUARTERS;
    const quarters = Array.from({ length: QUARTERS }, (_, at) =>
      born.filter(({ bornMs }) => bornMs > after(at) && bornMs <= after(at + 1)),
    );
    const grownBytes = liveBytes - levelOf(makers, start);
    const bytesIn = (/** @type {typeof born} */ some) =>
      some.reduce((total, sample) => total + sample.bytes, 0);
    // The newest reading's samples are not in the ledger yet.
    const sinceMs = Math.max(0, nowMs - intervalMs - provenUntilMs);
    const lately = Math.min(sinceMs, (READINGS.proven * intervalMs) / 2);
    const expectedLately = (born.length * lately) / spanMs;
    const isLeak =
      quarters.every((some) => keepsUp(some.length, born.length / QUARTERS)) &&
      grownBytes >= MIN_NET_SHARE * bytesIn(born) &&
      // A cache of random keys fills ever more slowly.
      keepsUp(born.length, countBetween(births, after(-QUARTERS), start.ms)) &&
      keepsUp(quarters[2].length + quarters[3].length, quarters[0].length + quarters[1].length) &&
      (expectedLately < 2 ||
        keepsUp(countBetween(births, provenUntilMs + sinceMs - lately, Infinity), expectedLately));
    if (isLeak)
      return {
        bytesPerMs: grownBytes / spanMs,
        evidence: {
          spanMs,
          liveBytes,
          grownBytes,
          samples: born.length,
          steps: quarters.map(bytesIn),
        },
      };
  }
  return areStores ? growthOfStore(makers, ledger, intervalMs) : undefined;
}

module.exports = { findGrowth, READINGS, MIN_SAMPLES };
