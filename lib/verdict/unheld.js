'use strict';
// Growth that no holder accounts for: in a part of memory that snapshots do not show, or in V8's
// own structures.
const { gainOf, lastStretch, since, slopeOf, until } = require('./curve.js');
const { HOLDER, UNHELD } = require('./policy.js');
const { steadyRate } = require('./steady.js');

/** @typedef {import('./observations').Observations} Observations */
/** @typedef {import('./observations').PartReading} PartReading */
/** @typedef {import('./observations').Trial} Trial */
/** @typedef {import('../types').MemoryPart} MemoryPart */
/** @typedef {{ part: Trial['part'], rate: number, status: 'leak' | 'open' | 'cleared', stack?: Trial['stack'] }} PartFinding */

/** @type {(readings: PartReading[], part: keyof typeof UNHELD.minBytes) => import('./observations').Point[]} */
const curveOf = (readings, part) => readings.map((one) => ({ at: one.at, bytes: one[part] }));

/**
 * The rate at which a part grew steadily before the first window, or 0.
 * @param {Observations} seen
 * @param {keyof typeof UNHELD.minBytes} part
 */
const suspectedRate = ({ parts }, part) =>
  parts.length > 0 ? steadyRate(curveOf(lastStretch(parts), part), UNHELD.minBytes[part]) : 0;

/**
 * The same, unless the last window showed that the part has slowed down since.
 * @param {Observations} seen
 * @param {Exclude<Trial['part'], 'cached'>} part
 */
function lastingRate(seen, part) {
  const rate = suspectedRate(seen, part);
  const lately = seen.windows.at(-1)?.parts;
  return lately && steadyRate(curveOf(lately, part), 0) < rate / HOLDER.maxDrift ? 0 : rate;
}

/**
 * @param {Trial} trial
 * @returns {PartFinding}
 */
function judgeTrial({ part, suspectedRate: suspected, points, releasedBytes = 0, stack }) {
  const { sureBytes, likelyBytes } = UNHELD.trials[part];
  const grownBytes = points[points.length - 1].bytes - points[0].bytes;
  if (part === 'cached') {
    // What a full collection did not release has a holder, and is for the windows to find.
    const rate = (steadyRate(points, sureBytes) * Math.min(releasedBytes, grownBytes)) / grownBytes;
    const isLeak = releasedBytes >= sureBytes && rate > UNHELD.strayRate;
    return { part, rate: isLeak ? rate : 0, status: isLeak ? 'leak' : 'cleared', stack };
  }
  const slope = slopeOf(points);
  const holdsUp = slope >= suspected / HOLDER.maxDrift && slopeOf(points.slice(-2)) >= slope / 2;
  const rate = steadyRate(points, holdsUp ? likelyBytes : sureBytes);
  if (rate > 0) return { part, rate, status: 'leak' };
  return holdsUp ? { part, rate: slope, status: 'open' } : { part, rate: 0, status: 'cleared' };
}

/**
 * What the last trial of each part found, and each part's rate.
 * @param {Observations} seen
 */
function growthOfParts(seen) {
  const findings = [
    ...new Map(seen.trials.map((trial) => [trial.part, judgeTrial(trial)])).values(),
  ];
  /** @param {MemoryPart} part */
  const rateOf = (part) =>
    findings.find((finding) => finding.part === part)?.rate ?? suspectedRate(seen, part);
  /** @type {Record<MemoryPart, number>} */
  const rates = {
    heap: rateOf('heap'),
    buffers: rateOf('buffers'),
    native: rateOf('native'),
    fragmentation: rateOf('fragmentation'),
    unexplained: rateOf('unexplained'),
  };
  return { rates, findings };
}

/**
 * @param {import('./observations').Point[]} wholeCurve
 * @param {import('./observations').Window} window
 */
function strayRateIn(wholeCurve, { from, span, rows }) {
  const curve = until(wholeCurve, from + span);
  const heldBytes = gainOf(rows.filter((row) => !row.isInternal));
  // By the slower of two intervals, since a snapshot itself can leave one step of V8's tables behind.
  const within = since(curve, from + 1);
  // And by the whole window, which starts and ends with expired entries gone.
  const slopes = [within.slice(0, 2), within.slice(1, 3), since(curve, from)].map(slopeOf);
  return Math.min(...slopes) - heldBytes / span;
}

/**
 * The rate at which the heap keeps growing without any holder, or 0. It rules out a clean verdict.
 * @param {Observations} seen
 */
function strayRate({ curve, windows }) {
  const [latest = 0, earlier = 0] = windows
    .slice(-2)
    .reverse()
    .map((window) => strayRateIn(curve, window));
  const isNotable =
    latest > UNHELD.strayRate && latest * Number(windows.at(-1)?.span) > UNHELD.strayBytes;
  return isNotable && latest > earlier / 2 ? latest : 0;
}

module.exports = { suspectedRate, lastingRate, judgeTrial, growthOfParts, strayRate };
