'use strict';
// Growth that no holder accounts for: in a part of memory that snapshots do not show, or in V8's
// own structures.
const { gainOf, lastStretch, since, slopeOf, until } = require('./curve.js');
const { HOLDER, NATIVE, STEADY, UNHELD } = require('./policy.js');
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
function suspectedRate({ parts }, part) {
  if (parts.length === 0) return 0;
  const points = curveOf(lastStretch(parts), part);
  // A compiler job that is under way adds to one reading of malloc's total, so any one may be off.
  const withoutOne = part === 'native' ? points.map((_, at) => points.toSpliced(at, 1)) : [];
  const rates = [points, ...withoutOne].map((some) => steadyRate(some, UNHELD.minBytes[part]));
  return rates.find((rate) => rate > 0) ?? 0;
}

/**
 * Whether growth at this rate would stand out from chance in this much work.
 * @type {(rate: number, span: number) => boolean}
 */
const wouldShow = (rate, span) => rate * span >= 2 * UNHELD.noiseBytes;

/**
 * Whether a part may have kept up an earlier rate, over all the points and in their last step.
 * @param {import('./observations').Point[]} points
 * @param {number} rate
 */
function holdsUp(points, rate) {
  /** @type {(some: typeof points, rate: number, share: number) => boolean} */
  const fallsShort = (some, rate, share) => {
    const span = some[some.length - 1].at - some[0].at;
    return wouldShow(rate, span) && slopeOf(some) < share * rate - UNHELD.noiseBytes / span;
  };
  return (
    !fallsShort(points, rate, 1 / HOLDER.maxDrift) &&
    !fallsShort(points.slice(-2), slopeOf(points), STEADY.stepShare)
  );
}

/**
 * The suspected rate, unless the last window showed that the part has slowed down since.
 * @param {Observations} seen
 * @param {Exclude<Trial['part'], 'cached'>} part
 */
function lastingRate(seen, part) {
  const rate = suspectedRate(seen, part);
  const lately = seen.windows.at(-1)?.parts;
  return lately && !holdsUp(curveOf(lately, part), rate) ? 0 : rate;
}

/**
 * Whether native memory grew by more in the screen than V8's own use of malloc explains.
 * @param {Observations} seen
 */
function isNativeNotable({ parts }) {
  const points = parts.length > 0 ? lastStretch(parts) : [];
  return Number(points.at(-1)?.native) - points[0]?.native >= UNHELD.untriedBytes;
}

/**
 * The rate of native growth in the screen, if that was too large to be cleared by a window. The
 * hunt's own memory comes and goes in those.
 * @param {Observations} seen
 */
function plainNativeRate(seen) {
  const rate = suspectedRate(seen, 'native');
  const points = rate > 0 ? lastStretch(seen.parts) : [];
  return rate * (Number(points.at(-1)?.at) - points[0]?.at) >= UNHELD.trials.native.sureBytes
    ? rate
    : 0;
}

/**
 * Native growth that went on, and for whose trial no time or work was left.
 * @param {Observations} seen
 * @returns {PartFinding[]}
 */
function untriedGrowth(seen) {
  const isUntried = isNativeNotable(seen) && !seen.trials.some(({ part }) => part === 'native');
  return isUntried
    ? [
        {
          part: 'native',
          rate: lastingRate(seen, 'native') || plainNativeRate(seen),
          status: 'open',
        },
      ]
    : [];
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
    const isLeak = releasedBytes >= sureBytes && rate > UNHELD.heapRate;
    return { part, rate: isLeak ? rate : 0, status: isLeak ? 'leak' : 'cleared', stack };
  }
  const hasHeldUp = holdsUp(points, suspected);
  const rate = steadyRate(points, hasHeldUp ? likelyBytes : sureBytes);
  if (rate > 0) return { part, rate, status: 'leak' };
  return hasHeldUp
    ? { part, rate: Math.max(slopeOf(points), suspected / HOLDER.maxDrift), status: 'open' }
    : { part, rate: 0, status: 'cleared' };
}

/**
 * The most native memory that was waiting for a collection at one time, or 0 if that was little.
 * @param {Observations} seen
 */
function uncollectedBytes({ parts }) {
  const most = Math.max(0, ...parts.map(({ freed }) => freed?.nativeBytes ?? 0));
  return most >= NATIVE.uncollectedBytes ? most : 0;
}

/**
 * Whether malloc's free memory is about what collections have freed. The next garbage will use it
 * again, so it is no fragmentation.
 * @param {Observations} seen
 */
const isFreedByCollections = ({ parts }) =>
  parts.some(
    ({ freed }) =>
      NATIVE.freedFactor * (freed?.mallocBytes ?? 0) >
      parts[parts.length - 1].fragmentation - parts[0].fragmentation,
  );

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
    findings.find((finding) => finding.part === part)?.rate ??
    (part === 'native' && !isNativeNotable(seen) ? 0 : suspectedRate(seen, part));
  /** @type {Record<MemoryPart, number>} */
  const rates = {
    heap: rateOf('heap'),
    buffers: rateOf('buffers'),
    native: rateOf('native'),
    fragmentation: isFreedByCollections(seen) ? 0 : rateOf('fragmentation'),
    unexplained: rateOf('unexplained'),
  };
  return { rates, findings };
}

/**
 * @param {import('./observations').Point[]} wholeCurve
 * @param {import('./observations').Window} window
 */
function unheldHeapRateIn(wholeCurve, { from, span, rows }) {
  const curve = until(wholeCurve, from + span);
  const heldBytes = gainOf(rows.filter((row) => !row.isInternal));
  // The heap's slope is that of the slower of two intervals, since a snapshot itself can leave one step of V8's tables behind.
  const within = since(curve, from + 1);
  // It is also no more than the whole window's, which starts and ends with expired entries gone.
  const slopes = [within.slice(0, 2), within.slice(1, 3), since(curve, from)].map(slopeOf);
  return Math.min(...slopes) - heldBytes / span;
}

/**
 * The rate at which the heap keeps growing without any holder, or 0. It rules out a clean verdict.
 * @param {Observations} seen
 */
function unheldHeapRate({ curve, windows }) {
  const [latest = 0, earlier = 0] = windows
    .slice(-2)
    .reverse()
    .map((window) => unheldHeapRateIn(curve, window));
  const isNotable =
    latest > UNHELD.heapRate && latest * Number(windows.at(-1)?.span) > UNHELD.heapBytes;
  return isNotable && latest > earlier / 2 ? latest : 0;
}

module.exports = {
  curveOf,
  holdsUp,
  plainNativeRate,
  suspectedRate,
  uncollectedBytes,
  wouldShow,
  lastingRate,
  judgeTrial,
  growthOfParts,
  untriedGrowth,
  unheldHeapRate,
};
