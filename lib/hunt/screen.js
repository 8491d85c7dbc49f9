'use strict';
// The cheap first part of a hunt: runs, with a measurement now and then. It can say that memory is
// flat. It never says that there is a leak: that takes snapshots.

/** @typedef {import('../types').LeakReport['curve']} Curve */

/** Arrays and tables grow in steps of up to twofold, so only a longer stretch is sure to see one. */
const STRETCH = 2.2;
/** Growth below this is not looked into. */
const FLOOR_BYTES_PER_RUN = 2;
const FLOOR_BYTES = 2048;

const FIRST_CHECK_RUNS = 200;
const CHECK_RATIO = 1.31;
/** While runs are cheap the screen goes on, which lets larger caches fill. */
const CHEAP = { runs: 16_000, ms: 400, faintMs: 1000, bytes: 12 * 2 ** 20 };
/** A slope under this is usually V8's own warm-up, and may yet turn flat without any snapshot. */
const FAINT_BYTES_PER_RUN = 12;
const FLAT_FROM = { runs: 2000, slowRuns: 400, slowMs: 2500 };
/** What is left goes to the windows. */
const SHARE_OF_BUDGET = 0.4;

/** @param {number} runs */
const floorBytes = (runs) => Math.max(FLOOR_BYTES, FLOOR_BYTES_PER_RUN * runs);

/**
 * The end of the curve, back to where it had made less than half its runs.
 * @param {Curve} curve
 */
function lastStretch(curve) {
  const last = curve[curve.length - 1];
  const from = curve.findLastIndex((point) => point.runs * STRETCH <= last.runs);
  return curve.slice(Math.max(0, from));
}

/** @param {Curve} points */
function slopeOf(points) {
  const [first, last] = [points[0], points[points.length - 1]];
  return last.runs > first.runs ? (last.bytes - first.bytes) / (last.runs - first.runs) : 0;
}

/**
 * A fall is not flat either, since it could hide a rise.
 * @param {Curve} points
 */
function isFlat(points) {
  const bytes = points.map((point) => point.bytes);
  return (
    points.length > 2 &&
    Math.max(...bytes) - Math.min(...bytes) <=
      floorBytes(points[points.length - 1].runs - points[0].runs)
  );
}

/** @param {import('./pacer.js').Pacer} pacer */
function nativeGrowth({ parts }) {
  const curve = parts.curveOf('native');
  return curve[curve.length - 1].bytes - curve[0].bytes;
}

/**
 * The part of a curve from some run on.
 * @param {Curve} curve
 * @param {number} firstRun
 */
const since = (curve, firstRun) => curve.filter((point) => point.runs >= firstRun);

/**
 * @param {import('./pacer.js').Pacer} pacer
 * @param {import('./options.js').Settings} settings
 * @returns {Promise<boolean>} Whether memory is flat.
 */
async function screen(pacer, { warmup, minRuns, maxRuns, maxMs }) {
  const lastRun =
    warmup +
    Math.max((maxRuns - warmup) * SHARE_OF_BUDGET, Math.min(minRuns, (maxRuns - warmup) * 0.7));
  const maxBytes = pacer.ceilingBytes * 0.6;
  const msLeft = () => maxMs * SHARE_OF_BUDGET - pacer.elapsedMs;
  if (warmup > 0) await pacer.run({ runs: warmup, ms: msLeft(), bytes: maxBytes });
  for (
    let next = pacer.runs + Math.min(FIRST_CHECK_RUNS, lastRun / 8);
    ;
    next = pacer.runs * CHECK_RATIO
  ) {
    const goal = pacer.runs < warmup + minRuns ? Math.min(next, warmup + minRuns) : next;
    await pacer.run({
      runs: Math.min(goal, lastRun) - pacer.runs,
      ms: Math.min(msLeft(), Math.max(maxMs / 30, pacer.runMs * (CHECK_RATIO - 1) * 2)),
      bytes: maxBytes,
      watchesRss: true,
    });
    await pacer.addToCurve();
    pacer.parts.add(pacer.runs);
    const { runs, runMs, growthBytes } = pacer;
    const isLongEnough =
      runs >= FLAT_FROM.runs || (runs >= FLAT_FROM.slowRuns && runMs >= FLAT_FROM.slowMs);
    if (isLongEnough && isFlat(lastStretch(pacer.curve))) return true;
    const isFaint = Math.abs(slopeOf(lastStretch(pacer.curve))) < FAINT_BYTES_PER_RUN;
    const isCheap =
      runs < CHEAP.runs &&
      runMs < (isFaint ? CHEAP.faintMs : CHEAP.ms) &&
      growthBytes < CHEAP.bytes;
    if (
      (runs >= warmup + minRuns && !isCheap) ||
      runs >= Math.floor(lastRun) ||
      msLeft() <= 0 ||
      growthBytes >= maxBytes ||
      (pacer.curve.length > 2 && nativeGrowth(pacer) >= maxBytes)
    )
      return false;
  }
}

module.exports = { screen, since, lastStretch, slopeOf, floorBytes, STRETCH, FAINT_BYTES_PER_RUN };
