'use strict';
// What grows outside the heap of a program that nobody drives. Its readings have garbage in them.
const { totalRate } = require('./curve.js');
const { climbOf } = require('./floors.js');
const { sampledRate } = require('./native-sources.js');
const { LOOKS, NATIVE, RESOURCES, RUN, UNHELD } = require('./policy.js');
const { RESOURCE_NAMES, countsOf, speaksForResources } = require('./resources.js');

/** @typedef {import('./looks').LookTerms} LookTerms */
/** @typedef {import('./looks').OutsideReading} Reading */
/** @typedef {import('./look-verdict.js').Seen} Seen */
/** @typedef {import('./look-verdict.js').Decision} Decision */
/** @typedef {keyof typeof LOOKS.outsideBytes} Part */

/** @param {LookTerms} terms A program that is seen from its start must grow by more, since its warm-up is in the readings. */
const allowanceOf = ({ ending }) => (ending ? RUN.warmUpFactor : 1);

/** @type {(readings: Reading[], part: Part, factor: number) => ReturnType<typeof climbOf>} */
const climbIn = (readings, part, factor) =>
  climbOf(
    readings.map((reading) => ({ at: reading.at, bytes: reading[part] })),
    LOOKS.outsideBytes[part] * factor,
  );

/**
 * Whether it is time to sample native memory, which has to begin well before a verdict.
 * @param {Reading[]} readings
 */
const isSuspected = (readings) =>
  climbIn(readings, 'native', LOOKS.suspicionShare).rate > 0 ||
  climbIn(readings, 'unexplained', LOOKS.suspicionShare).rate > 0 ||
  RESOURCE_NAMES.some(
    (name) =>
      climbOf(countsOf(readings, name), LOOKS.suspicionShare * RESOURCES.minLiveCount).rate > 0,
  );

/**
 * The most native memory that one collection freed, or 0 if that was little.
 * @param {Reading[]} readings
 */
function uncollectedIn(readings) {
  const falls = readings
    .slice(1)
    .map((after, at) =>
      after.collections === readings[at].collections ? 0 : readings[at].native - after.native,
    );
  const most = falls.reduce((a, b) => Math.max(a, b), 0);
  return most >= LOOKS.uncollectedBytes ? most : 0;
}

/**
 * @param {Seen} seen
 * @param {LookTerms} terms
 * @returns {Record<Part, number>}
 */
function ratesOutside({ outside: readings, hasUnseenThreads }, terms) {
  const rateOf = (/** @type {Part} */ part) =>
    hasUnseenThreads ? 0 : climbIn(readings, part, allowanceOf(terms)).rate;
  const freeBytes = Number(readings.at(-1)?.fragmentation) - readings[0]?.fragmentation;
  const isFreedByCollections = NATIVE.freedFactor * uncollectedIn(readings) > freeBytes;
  return {
    native: rateOf('native'),
    fragmentation: isFreedByCollections ? 0 : rateOf('fragmentation'),
    unexplained: rateOf('unexplained'),
  };
}

/**
 * @param {Seen} seen
 * @param {LookTerms} terms
 * @param {boolean} hasThreadLeak
 * @returns {Decision['partLeaks']} What climbed steadily, and is not just waiting for a collection.
 */
function lastingGrowth({ outside: readings, series, hasUnseenThreads }, terms, hasThreadLeak) {
  const [middle, last] = [readings[Math.floor(readings.length / 2)], readings.at(-1)];
  if (!last || (hasUnseenThreads && !hasThreadLeak)) return [];
  const span = last.at - readings[0].at;
  const [native, rest] = /** @type {const} */ (['native', 'unexplained']).map((part) => {
    const { rate, isSteady } = climbIn(readings, part, allowanceOf(terms));
    return isSteady ? rate : 0;
  });
  const inMalloc = sampledRate(series, ['malloc'], 0);
  const inRest = sampledRate(series, last.isMallocSilent ? ['malloc', 'mapping'] : ['mapping'], 0);
  const isSure = native * span >= LOOKS.sureNativeBytes || inMalloc >= native / 2;
  const isCollected = last.collections !== middle.collections;
  const sampledRest = rest > 0 && inRest >= NATIVE.explainedShare * rest ? inRest : 0;
  const rate = isCollected ? (isSure ? native : 0) + (hasThreadLeak ? 0 : sampledRest) : 0;
  /** @type {Decision['partLeaks']} */
  const findings = [
    { part: 'native', rate, status: 'leak' },
    { part: 'unexplained', rate: hasThreadLeak ? rest : 0, status: 'leak' },
  ];
  return findings.filter((finding) => finding.rate > 0);
}

/**
 * @param {Reading[]} readings
 * @param {string[]} ignored
 */
function climbingResources(readings, ignored) {
  /** @param {number} minCount */
  const climbing = (minCount) =>
    RESOURCE_NAMES.filter((name) => !ignored.includes(name))
      .map((resource) => ({ resource, ...climbOf(countsOf(readings, resource), minCount) }))
      .filter(({ rate }) => rate > 0);
  // Once one count surely climbs, slower ones are reported too, since they may be the cause: each
  // leaked Worker is one thread, but four descriptors.
  const plain = climbing(RESOURCES.minLiveCount);
  return plain.some(({ isSteady }) => isSteady) ? climbing(RESOURCES.minLaterCount) : plain;
}

/**
 * @param {Seen} seen
 * @param {Decision['causes']} causes Those on the heap.
 * @param {LookTerms} terms
 * @returns {Pick<Decision, 'partLeaks' | 'resourceLeaks'> & { doubt?: Decision['grounds'] }}
 */
function judgeOutside(seen, causes, terms) {
  const { ignoredParts = [] } = terms;
  const heldRate = totalRate(causes);
  const hasLeak = causes.some(({ status, excuse }) => status === 'leak' && !excuse);
  const isOpen = !hasLeak && causes.some(({ status, excuse }) => status === 'open' && !excuse);
  const isSpokenFor = isOpen || (!hasLeak && causes.some(speaksForResources));
  const resources = isSpokenFor ? [] : climbingResources(seen.outside, ignoredParts);
  /** @type {Decision['resourceLeaks']} */
  const resourceLeaks = resources
    .filter(({ isSteady }) => isSteady)
    .map(({ resource, rate }) => ({ resource, rate, status: 'leak' }));
  const hasThreadLeak = resourceLeaks.some(({ resource }) => resource === 'threads');
  const leastRate = (hasLeak ? NATIVE.shareOfLeak : UNHELD.overheadShare) * heldRate;
  const partLeaks = lastingGrowth(seen, terms, hasThreadLeak).filter(
    ({ part, rate }) => !isOpen && rate > leastRate && !ignoredParts.includes(part),
  );
  const rates = ratesOutside(seen, terms);
  const part = /** @type {const} */ (['native', 'unexplained']).find(
    (one) => rates[one] > leastRate && !ignoredParts.includes(one),
  );
  /** @type {Decision['grounds'] | undefined} */
  const doubt = part
    ? { code: 'unheld', rate: rates[part], part }
    : resources[0] && { code: 'resource', resource: resources[0].resource };
  return { partLeaks, resourceLeaks, doubt };
}

module.exports = { allowanceOf, isSuspected, judgeOutside, ratesOutside, uncollectedIn };
