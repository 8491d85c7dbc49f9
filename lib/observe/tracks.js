'use strict';
// Tells which holder in one look is which in the next. Neither has ids, and the shortest path to a
// holder can change in between, and its name with that.
const { groupBy, sum } = require('../groups.js');
const { isWaitingFunction } = require('../source/structures.js');
const { JUDGE } = require('../verdict/policy.js');

/**
 * @typedef {{ key: string, holder: import('../types').HolderParts, script: string, bytes: number,
 *   storeBytes: number, externalBytes: number, samplesByAge: [age: number, count: number][] }} Named
 */

/** @param {Named} named The keys and indexes on the way to it can change. */
const nameOf = ({ script, holder: { root, segments } }) => [
  script,
  root,
  segments.map(({ kind, name, isKey }) => (isKey || kind === 'index' ? '' : name)),
];

/** @param {Named} named */
const isBareObject = ({ holder }) => holder.root.kind === 'object' && holder.segments.length === 0;

/** @type {(a: Named, b: Named) => number} */
const sizeRatio = (a, b) => Math.max(a.bytes, b.bytes) / Math.max(1, Math.min(a.bytes, b.bytes));

/** @param {Named} named */
const makeUpOf = ({ bytes, storeBytes, externalBytes }) => [
  storeBytes,
  externalBytes,
  bytes - storeBytes - externalBytes,
];

/** @type {(named: Named, looks: number) => number} */
const samplesOutliving = ({ samplesByAge }, looks) =>
  sum(samplesByAge.map(([age, count]) => (age >= looks ? count : 0)));

/**
 * Whether a holder of another name has what the earlier one had: about as much storage, Buffers and
 * entries, and old entries among them if the earlier one kept any for long.
 * @type {(later: Named, earlier: Named) => boolean}
 */
function hasContentsOf(later, earlier) {
  const had = makeUpOf(earlier);
  const changedBytes = sum(makeUpOf(later).map((bytes, at) => Math.abs(bytes - had[at])));
  return (
    changedBytes < JUDGE.partShare * Math.max(later.bytes, earlier.bytes) &&
    (samplesOutliving(earlier, 1) < JUDGE.minSamples || samplesOutliving(later, 2) > 0)
  );
}

/**
 * Two holders are alike if the earlier one's sign is the later one's, and they pass the test.
 * @typedef {{ sign: (named: Named) => unknown, laterSign?: (named: Named) => unknown, test?: (later: Named, earlier: Named) => boolean }} Likeness
 */

/** @type {Likeness[]} The surest first. */
const LIKENESSES = [
  { sign: ({ key }) => key },
  { sign: nameOf },
  { sign: ({ holder }) => holder },
  // A chain counts as part of its owner until it has enough links to be known for one.
  {
    sign: ({ holder }) => [holder.root, holder.segments],
    laterSign: ({ holder }) =>
      holder.segments.length > 0 && [holder.root, holder.segments.slice(0, -1)],
  },
  { sign: ({ holder }) => holder.container, test: hasContentsOf },
  // An async function's variable hangs from its generator while it waits, and has no owner while it runs.
  { sign: isBareObject, test: (a, b) => isBareObject(a) && [a, b].some(isWaitingFunction) },
];

/**
 * @template {Named} Later
 * @param {(Named & { id: number })[]} earlier
 * @param {Later[]} later Largest first.
 * @param {() => number} newId
 * @returns {(Later & { id: number })[]}
 */
function withIds(earlier, later, newId) {
  const free = new Set(earlier);
  /** @type {Map<Later, number>} */
  const ids = new Map();
  for (const { sign, laterSign = sign, test } of LIKENESSES) {
    const bySign = groupBy(free, (one) => JSON.stringify(sign(one)));
    for (const one of later.filter((named) => !ids.has(named))) {
      const [nearest] = (bySign.get(JSON.stringify(laterSign(one))) ?? [])
        .filter((other) => free.has(other) && (test?.(one, other) ?? true))
        .sort((a, b) => sizeRatio(a, one) - sizeRatio(b, one));
      if (free.delete(nearest)) ids.set(one, nearest.id);
    }
  }
  return later.map((one) => ({ ...one, id: ids.get(one) ?? newId() }));
}

module.exports = { withIds };
