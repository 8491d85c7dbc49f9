'use strict';
// Tells which holder in one look is which in the next. Neither has ids, and the shortest path to a
// holder can change in between, and its name with that.
const { isDeepStrictEqual } = require('node:util');
const { LOOKS } = require('./policy.js');
const { isWaitingFunction } = require('./structures.js');

/** @typedef {import('./looks').NamedHolding} NamedHolding */
/** @typedef {Omit<NamedHolding, 'track'>} NewHolding */

/** @param {NewHolding} holding The keys and indexes on the way to it can change. */
const nameOf = ({ holder: { root, segments } }) => [
  root,
  segments.map(({ kind, name, isKey }) => (isKey || kind === 'index' ? '' : name)),
];

/** @type {(a: NewHolding, b: NewHolding) => number} */
const sizeRatio = (a, b) => Math.max(a.bytes, b.bytes) / Math.max(1, Math.min(a.bytes, b.bytes));

/**
 * A chain counts as part of its owner until it has enough links to be known for one.
 * @type {(chain: NewHolding, owner: NewHolding) => boolean}
 */
const isFieldOf = ({ holder }, owner) =>
  holder.segments.length > 0 &&
  isDeepStrictEqual(
    [holder.root, holder.segments.slice(0, -1)],
    [owner.holder.root, owner.holder.segments],
  );

/**
 * An async function's variable hangs from its generator while it waits, and has no owner while it runs.
 * @type {(a: NewHolding, b: NewHolding) => boolean}
 */
const isOfAsyncFunction = (a, b) =>
  [a, b].some(isWaitingFunction) &&
  [a, b].every(({ holder }) => holder.root.kind === 'object' && holder.segments.length === 0);

/** @type {((a: NewHolding, b: NewHolding) => boolean)[]} The surest first. */
const LIKENESSES = [
  (a, b) => a.key === b.key,
  (a, b) => a.script === b.script && isDeepStrictEqual(nameOf(a), nameOf(b)),
  (a, b) => isDeepStrictEqual(a.holder, b.holder),
  isFieldOf,
  (a, b) => a.holder.container === b.holder.container && sizeRatio(a, b) < LOOKS.maxRenamedRatio,
  isOfAsyncFunction,
];

/**
 * @param {NamedHolding[]} earlier
 * @param {NewHolding[]} later Largest first.
 * @param {() => number} newTrack
 * @returns {NamedHolding[]}
 */
function followTracks(earlier, later, newTrack) {
  const free = new Set(earlier);
  /** @type {Map<NewHolding, number>} */
  const tracks = new Map();
  for (const areAlike of LIKENESSES) {
    for (const holding of later.filter((one) => !tracks.has(one))) {
      const [nearest] = [...free]
        .filter((other) => areAlike(holding, other))
        .sort((a, b) => sizeRatio(a, holding) - sizeRatio(b, holding));
      if (free.delete(nearest)) tracks.set(holding, nearest.track);
    }
  }
  return later.map((holding) => ({ ...holding, track: tracks.get(holding) ?? newTrack() }));
}

module.exports = { followTracks };
