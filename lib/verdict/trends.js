'use strict';
// Decides what each holder's growth is, from a row of looks at a program that nobody drives. Unlike a
// hunt's windows, these have work in flight in them, and traffic that comes and goes.
const { greatestFall, slopeOf, sum } = require('./curve.js');
const { withMembers } = require('./members.js');
const { HOLDER, LOOKS, RUN } = require('./policy.js');
const { keepsUp, steadyRate } = require('./steady.js');
const { isModuleCache, isOnStack } = require('./structures.js');

/** @typedef {import('./looks').Look} Look */
/** @typedef {import('./looks').LookTerms} LookTerms */
/** @typedef {import('./looks').Trend} Trend */
/** @typedef {import('./observations').Point} Point */
/** @typedef {{ look: Look, bytes: number, storeBytes: number, externalBytes: number }} Level */
/** @typedef {{ holding: import('./looks').NamedHolding, levels: (Level & { entries: number })[] }} Tracked One holder, at each look. */

/** @type {(points: Point[]) => number[]} */
const stepsOf = (points) => points.slice(1).map(({ bytes }, at) => bytes - points[at].bytes);

/**
 * The points that divide a curve most evenly into this many steps. None if they cannot.
 * @param {Point[]} points
 * @param {number} steps
 */
function evenly(points, steps) {
  if (points.length === steps + 1) return points;
  const [start, length] = [points[0].at, (points[points.length - 1].at - points[0].at) / steps];
  const chosen = Array.from({ length: steps + 1 }, (_, position) => {
    /** @param {Point} point */
    const distance = ({ at }) => Math.abs(at - start - position * length);
    return points.reduce((best, point) => (distance(point) < distance(best) ? point : best));
  });
  const isEven = chosen
    .slice(1)
    .every(({ at }, before) => at - chosen[before].at > LOOKS.minStepShare * length);
  return isEven ? chosen : [];
}

/**
 * The four curves of which a leak makes at least one steady: against the clock or the traffic, and with
 * or without the holder's storage, which can grow in one large step.
 * @param {Level[]} levels
 * @returns {Point[][]}
 */
const curvesOf = (levels) =>
  /** @type {const} */ (['at', 'work']).flatMap((axis) => [
    levels.map(({ look, bytes }) => ({ at: look[axis], bytes })),
    levels.map(({ look, bytes, storeBytes }) => ({ at: look[axis], bytes: bytes - storeBytes })),
  ]);

/**
 * @param {Level[]} levels
 * @param {number} steps
 * @param {number} floorBytes
 */
const isSteady = (levels, steps, floorBytes) =>
  curvesOf(levels).some((curve) => {
    const points = evenly(curve, steps);
    const middle = Math.floor(steps / 2);
    return (
      steadyRate(points, floorBytes) > 0 &&
      greatestFall(curve) < HOLDER.fallShare * sum(stepsOf(curve)) &&
      // A cache that has just filled stands still in the very last step, and one of random keys slows.
      Number(stepsOf(curve).at(-1)) > 0 &&
      slopeOf(points.slice(-middle - 1)) * HOLDER.maxDrift >= slopeOf(points.slice(0, middle + 1))
    );
  });

/**
 * What the samples say about the entries that a holder took in a stretch.
 * @param {import('./looks').NamedHolding} holding
 * @param {Level[]} levels
 */
function readSamples({ bornBytesByAge }, levels) {
  const [first, last] = [levels[0], levels[levels.length - 1]];
  const { number, sampling } = last.look;
  if (!sampling || sampling.looks < number - first.look.number) return undefined;
  /** @param {Level} level */
  const entryBytes = ({ bytes, storeBytes, externalBytes }) => bytes - storeBytes - externalBytes;
  /** @param {Level} level */
  const bornSince = ({ look }) =>
    sum(bornBytesByAge.map(([age, bytes]) => (age < number - look.number ? bytes : 0)));
  const middle = levels[levels.length >> 1];
  const [bornBytes, netBytes] = [bornSince(first), entryBytes(last) - entryBytes(first)];
  const expectedOld = (entryBytes(middle) - entryBytes(first)) / sampling.interval;
  const dropsLittle = keepsUp(
    Math.max(0, netBytes) / sampling.interval,
    (LOOKS.sampledShare * bornBytes) / sampling.interval,
  );
  return {
    bornBytes,
    canTellAges: expectedOld >= LOOKS.minSamples,
    // Each look can catch a batch fuller than the last by chance, but a batch has no old samples.
    // That is a sure sign only if the thread was sampled from its start.
    isAllNew:
      bornBytesByAge.every(([age]) => age === 0) &&
      entryBytes(levels[levels.length - 2]) >= RUN.leastOldSamples * sampling.interval,
    isTurningOver: !dropsLittle && bornBytes >= LOOKS.minSamples * sampling.interval,
    // Work in flight has only young objects, however much it grows.
    pilesUp:
      dropsLittle &&
      expectedOld >= LOOKS.minSamples &&
      keepsUp((bornBytes - bornSince(middle)) / sampling.interval, expectedOld),
  };
}

/**
 * Whether a stretch shows a leak. The less the samples show, the more steps it takes.
 * @param {Level[]} levels
 * @param {ReturnType<typeof readSamples>} samples
 * @param {LookTerms} terms
 */
function isLeak(levels, samples, { floorBytes, areStored, ending }) {
  const { bytes } = levels[levels.length - 1];
  const grownBytes = bytes - levels[0].bytes;
  if (samples?.isTurningOver && grownBytes < LOOKS.minNetShare * samples.bornBytes) return false;
  if (isSteady(levels, LOOKS.steps.alone, floorBytes)) return true;
  if (ending && (samples?.isAllNew || (samples?.canTellAges && !samples.pilesUp))) return false;
  if (!areStored && !ending)
    return Boolean(samples?.pilesUp) && isSteady(levels, LOOKS.steps.withSamples, floorBytes);
  const steps = Math.min(levels.length - 1, LOOKS.steps.withSamples);
  return (
    grownBytes >= LOOKS.storedShareBySteps[steps] * bytes && isSteady(levels, steps, floorBytes)
  );
}

/**
 * Whether each third of a curve has risen much less than the one before, as when a cache fills.
 * @param {Point[]} curve
 */
function isFading(curve) {
  const points = evenly(curve, Math.min(3, curve.length - 1));
  const rates = points.slice(1).map((point, at) => slopeOf([points[at], point]));
  const least = rates.length === 2 ? LOOKS.fadeInOneStep : HOLDER.maxDrift;
  const [before, last] = stepsOf(curve).slice(-2);
  return (
    rates.length > 1 &&
    rates.slice(1).every((rate, at) => rate * least < rates[at]) &&
    // The very last step must have slowed too, or a leak may go on beside a cache that has filled.
    last * HOLDER.maxDrift < before
  );
}

/**
 * Whether the last step is long enough to hide a whole leak, and the heap grew in it by this much.
 * Work in flight can be a new holder at each look, but does not make the heap grow.
 * @param {Level[]} levels
 * @param {number} minSpan
 * @param {number} leastBytes
 */
function isLastStepWide(levels, minSpan, leastBytes) {
  const [last, ...earlier] = levels.map(({ look }) => look).reverse();
  return (
    last.at - earlier[0].at >= minSpan &&
    earlier.every(({ totalBytes }) => totalBytes + leastBytes <= last.totalBytes)
  );
}

/**
 * Whether a holder that is not steady may still turn out to be a leak.
 * @param {Level[]} levels
 * @param {LookTerms} terms
 */
function keepsRising(levels, { floorBytes, minSpan, areStored, ending, isCutShort }) {
  const curve = levels.map(({ look, bytes }) => ({ at: look.at, bytes }));
  const earlier = curve.slice(0, curve.length >> 1).map(({ bytes }) => bytes);
  const grownBytes = curve[curve.length - 1].bytes - Math.max(...earlier);
  // After a program's end no further look can settle a doubt, so it takes more growth to raise one.
  const leastBytes = (ending ? RUN.doubtFloors : 1 / 2) * floorBytes;
  if (grownBytes < leastBytes || greatestFall(curve.slice(1)) >= grownBytes) return false;
  const rises = stepsOf(curve).flatMap((step, at) => (step >= floorBytes / 16 ? [at] : []));
  if (rises.length === 0 || curve.length <= 2) return true;
  const lastRise = curve[rises[rises.length - 1] + 1];
  if (ending && curve[curve.length - 1].at - lastRise.at >= minSpan) return false;
  // A rare leak pauses too, but not for longer than it has before.
  const longestPause = Math.max(0, ...rises.slice(1).map((at, before) => at - rises[before] - 1));
  const pause = curve.length - 2 - rises[rises.length - 1];
  if (pause > 2 * longestPause + (areStored ? 0 : 1)) return false;
  if (rises.length > 1) return !isFading(curve);
  const mayGoOn = isCutShort || (ending && isLastStepWide(levels, minSpan, leastBytes));
  return (pause === 0 && mayGoOn) || grownBytes >= LOOKS.oneOffFloors * floorBytes;
}

/**
 * @param {import('./looks').NamedHolding} holding
 * @param {Level[]} levels
 * @param {LookTerms} terms
 * @returns {Trend}
 */
function trendOf(holding, levels, terms) {
  const last = levels[levels.length - 1];
  // A batch that fills again after it was flushed is steady too, but stays under its earlier peak.
  const leaking = levels
    .map((_, start) => levels.slice(start))
    .find(
      (stretch, start) =>
        stretch.length > 2 &&
        last.look.at - stretch[0].look.at >= terms.minSpan &&
        levels.slice(0, start + 1).every(({ bytes }) => bytes + terms.floorBytes <= last.bytes) &&
        isLeak(stretch, readSamples(holding, stretch), terms),
    );
  const stretch = leaking ?? levels;
  const [first] = stretch;
  const { bornBytes = 0, isTurningOver = false } = readSamples(holding, stretch) ?? {};
  const grownBytes = last.bytes - first.bytes;
  const isFull = isTurningOver && grownBytes < HOLDER.turnover.countShare * bornBytes;
  return {
    holding,
    memberKeys: [],
    status: leaking ? 'leak' : !isFull && keepsRising(levels, terms) ? 'open' : 'bounded',
    turnsOver: isTurningOver && grownBytes < LOOKS.minNetShare * bornBytes,
    from: first.look,
    span: last.look.at - first.look.at,
    levels: stretch.map(({ bytes }) => bytes),
    grownBytes,
    externalGrownBytes: last.externalBytes - first.externalBytes,
    bornBytes,
  };
}

/**
 * Something has filled a heap that reached its limit, however unsteadily. What has levelled off
 * counts only if nothing else explains it.
 * @param {Trend[]} trends By their growth.
 * @param {Look} last
 * @returns {Trend[]}
 */
function withCauseOfDeath(trends, { totalBytes, externalBytes }) {
  /** @param {Trend} trend */
  const inHeap = ({ grownBytes, externalGrownBytes }) => grownBytes - externalGrownBytes;
  const large = trends.filter(
    (one) => inHeap(one) >= RUN.fatalShare * (totalBytes - externalBytes),
  );
  const growing = large.filter(({ status }) => status !== 'bounded');
  const isExplained = trends.some(({ status }) => status === 'leak');
  const causes =
    growing.length > 0 || isExplained ? growing : trends.slice(0, Math.max(1, large.length));
  return trends.map((one) => (causes.includes(one) ? { ...one, status: 'leak' } : one));
}

/**
 * By how many times `floorBytes` a holder has to grow. Under `heapline run` that floor is so high that
 * the stack needs no further margin.
 * @param {import('./looks').NamedHolding} holding
 * @param {LookTerms} terms
 */
function floorsFor(holding, { ending }) {
  if (ending) return isModuleCache(holding) ? RUN.warmUpFactor : 1;
  return isOnStack(holding) ? LOOKS.stackFloors : 1;
}

/**
 * @param {import('./looks').Looks} looks
 * @param {LookTerms} terms
 * @returns {Trend[]} Those of the holders that grew or turned over, by their growth.
 */
function judgeTrends(looks, terms) {
  if (looks.length < 2) return [];
  const byTrack = looks.map((look) => new Map(look.holdings.map((one) => [one.track, one])));
  const latest = /** @type {import('./looks').NamedHolding[]} */ (looks.at(-1)?.holdings);
  // A look leaves out only what is small.
  const absent = { bytes: 0, storeBytes: 0, externalBytes: 0, entries: 0 };
  const holders = latest.map((holding) => ({
    holding,
    levels: looks.map((look, at) => ({ ...(byTrack[at].get(holding.track) ?? absent), look })),
  }));
  /** @param {Tracked} tracked */
  const judge = ({ holding, levels }) =>
    trendOf(holding, levels, {
      ...terms,
      floorBytes: floorsFor(holding, terms) * terms.floorBytes,
    });
  const containers = withMembers(holders, (one) => judge(one).status === 'leak')
    .map(({ whole, memberKeys }) => ({ ...judge(whole), memberKeys }))
    .filter(({ status }) => status !== 'bounded');
  const judged = new Set(containers.flatMap((one) => [one.holding.key, ...one.memberKeys]));
  const trends = [
    ...containers,
    ...holders.filter(({ holding }) => !judged.has(holding.key)).map(judge),
  ]
    .filter(
      ({ status, grownBytes, turnsOver }) =>
        status !== 'bounded' || grownBytes >= terms.floorBytes || turnsOver,
    )
    .sort((a, b) => b.grownBytes - a.grownBytes);
  return terms.ending === 'limit' ? withCauseOfDeath(trends, looks[looks.length - 1]) : trends;
}

module.exports = { judgeTrends, isSteady };
