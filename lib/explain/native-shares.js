'use strict';
// Shares out the measured growth of native memory and resources among the stacks that took them,
// and among the leaks on the heap whose objects own them.
const { isProgram } = require('../text/whose-code.js');
const { totalRate } = require('../verdict/curve.js');
const { isOwnedBy, isWorkerStart } = require('./native-owners.js');
const { isMemory } = require('../observe/native-sources.js');
const { isResource } = require('../verdict/parts.js');
const { JUDGE } = require('../verdict/policy.js');

/** @typedef {import('../observe/native-sources.js').Source} Source */
/** @typedef {{ row: import('../verdict/looks').Row, pattern: string, reportedRate: number }} Holder `reportedRate` is native memory that V8 has been told of, and so is in the holder's rate already. */
/**
 * @typedef {object} Share Its figures are rates.
 * @property {number} bytes
 * @property {NonNullable<import('../types').Leak['resourcesPerRun']>} resources
 * @property {Source} [source] Missing if no sample explains it.
 * @property {Holder} [owner]
 */

/**
 * Divides a measured rate as the samples do. A source that is too small to tell goes with the largest.
 * @param {number} rate
 * @param {Source[]} sources Heaviest first.
 * @param {Holder[]} holders
 * @returns {({ rate: number } & Pick<Share, 'source' | 'owner'>)[]}
 */
function divide(rate, sources, holders) {
  const ownerOf = (/** @type {Source | undefined} */ source) =>
    holders.find(({ row, reportedRate }) => isOwnedBy(row, source, reportedRate > 0)) ??
    holders.find(
      ({ reportedRate }) =>
        source && isMemory(source) && reportedRate >= JUDGE.partShare * source.rate,
    );
  const sampled = totalRate(sources);
  if (sampled < JUDGE.partShare * rate) return [{ rate, owner: ownerOf(undefined) }];
  const [largest, ...others] = sources
    .map((source) => ({ rate: (rate * source.rate) / sampled, source, owner: ownerOf(source) }))
    .filter((one, at) => at === 0 || one.owner || one.rate >= JUDGE.outsideShare * rate);
  return [{ ...largest, rate: rate - totalRate(others) }, ...others];
}

/**
 * @param {Pick<import('../verdict/verdict.js').Decision, 'partLeaks'>} decision
 * @param {Source[]} sources
 * @param {Holder[]} holders Of several that could own something, the first does.
 * @returns {Share[]} Those of resources first.
 */
function shareOut({ partLeaks }, sources, holders) {
  const [nativeRate, threadsRate] = [['native', 'mapped', 'buffers'], ['unexplained']].map(
    (names) => totalRate(partLeaks.filter(({ name }) => names.includes(name))),
  );
  const ofResources = partLeaks.filter(isResource).flatMap(({ name: resource, rate: all }) => {
    const own = sources.filter(({ kind }) => kind === resource);
    return divide(all, own, holders).map(({ rate, source, owner }) => {
      const isThread = resource === 'threads';
      const isWorker = isThread && (isWorkerStart(source) || owner?.pattern === 'worker');
      const bytes = isThread ? (threadsRate * rate) / all : 0;
      return { bytes, resources: { [isWorker ? 'workers' : resource]: rate }, source, owner };
    });
  });
  const ofMemory = nativeRate > 0 ? divide(nativeRate, sources.filter(isMemory), holders) : [];
  /** @type {Share[]} */
  const shares = [
    ...ofResources,
    ...ofMemory.map(({ rate, ...share }) => ({ ...share, bytes: rate, resources: {} })),
  ];
  // If threads leak, they are the likeliest takers of whatever has none of the program on its stack.
  const threads = shares.find(({ resources }) => resources.threads ?? resources.workers);
  return shares.map((share) =>
    threads && !share.source?.stack.some(isProgram)
      ? { ...share, source: threads.source, owner: threads.owner }
      : share,
  );
}

module.exports = { shareOut };
