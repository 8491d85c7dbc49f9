'use strict';
// Weighs what was read in a holder's code against what the holder did. A bound is a promise: it
// stands while the work has not got that far, and falls if the holder grows beyond it.
const { slopeOf } = require('./curve.js');
const { BOUNDS, DRIVEN } = require('./policy.js');

/** @typedef {import('./looks').Claim} Claim */
/**
 * - promised: the holder has not been seen at the bound.
 * - kept, broken: what it did there.
 * - unsure: it may have a bound, and has not been seen long enough to tell.
 * - tooLarge: it allows so much that it makes no difference.
 * @typedef {'promised' | 'kept' | 'broken' | 'unsure' | 'tooLarge'} State
 */
/** @typedef {({ limit: number, spanLeft: number } | { ms: number, perSecond?: number }) & { ceilingBytes: number, state: State }} Bound */
/**
 * @typedef {object} Conduct
 * @property {import('./trend.js').Trend} trend
 * @property {number} rate The fastest at which it was seen to grow.
 * @property {number} grewUntil The latest `at` up to which it is known to have gone on growing.
 * @property {number} at Now.
 * @property {number} allGrownBytes By how much all memory has grown.
 * @property {number} waitedMs The longest that the program was left alone before a look.
 * @property {number} heapRoomBytes
 * @property {import('./looks').Terms['lifetimes']} lifetimes
 */

/** @param {Claim} claim Where the work reaches its limit. */
const dueAt = ({ at, limit }) => at + Number(limit?.spanLeft);

/**
 * A count that starts over, such as `id % 100`, is always on its way to its limit. It is no bound if
 * the holder has kept more than two laps would bring, or has dropped entries and kept some of each lap.
 * @param {import('./looks').CountLimit} limit
 * @param {Conduct['trend']} trend
 * @param {number} rate
 */
function hasOutgrown(
  { lapSpan = Infinity },
  { status, stretch, span, grownBytes, turnsOver, survivorRate },
  rate,
) {
  const laps = turnsOver
    ? span / lapSpan
    : grownBytes / (Math.max(rate, slopeOf(stretch.slice(-2))) * lapSpan);
  return (status === 'leak' || survivorRate > 0) && laps > DRIVEN.stretch;
}

/**
 * @param {Claim[]} claims
 * @param {Conduct} conduct
 * @returns {Bound | undefined}
 */
function limitOf(claims, { trend, rate, grewUntil, at, allGrownBytes, heapRoomBytes }) {
  const { status, stretch } = trend;
  const first = claims.find(({ limit }) => limit);
  if (!first?.limit) return undefined;
  const due = dueAt(first);
  const spanLeft = Math.max(0, due - at);
  // A level that is counted from a baseline lacks what came before that.
  const heldBytes =
    stretch[0].bytes > 0
      ? stretch[stretch.length - 1].bytes
      : Math.min(rate * Math.min(at, due), allGrownBytes);
  const bound = { limit: first.limit.limit, spanLeft, ceilingBytes: heldBytes + rate * spanLeft };
  const hasStopped = grewUntil < Math.min(due, at);
  // Memory falls at each lap of a count that starts over, whether or not all entries go.
  if (status !== 'bounded' && first.limit.wraps && grewUntil < at && due <= at) return undefined;
  if (status === 'bounded' || hasStopped)
    return { ...bound, state: due <= at ? 'kept' : 'promised' };
  if (hasOutgrown(first.limit, trend, rate)) return undefined;
  if (rate * spanLeft > heapRoomBytes) return { ...bound, state: 'tooLarge' };
  if (!(dueAt(claims[claims.length - 1]) > grewUntil))
    return { ...bound, state: grewUntil > BOUNDS.margin * due ? 'broken' : 'unsure' };
  // The count is on its way to the limit, perhaps not for the first time. A cache of two generations
  // gets there once without freeing anything.
  const lapSpan = Math.min(due, first.limit.lapSpan ?? due);
  const grownSpan = grewUntil - (stretch[0].at > due ? stretch[0].at : due - lapSpan);
  if (grownSpan > DRIVEN.stretch * lapSpan) return { ...bound, state: 'broken' };
  // A lap that has ended was a chance to keep the promise, so the next one is no excuse.
  return { ...bound, state: first.limit.wraps && due <= at ? 'unsure' : 'promised' };
}

/**
 * What a lifetime allows, whatever the holder has done.
 * @param {Claim[]} claims
 * @param {Pick<Conduct, 'rate' | 'heapRoomBytes' | 'lifetimes'>} conduct
 */
function promisedLifetime(claims, { rate, heapRoomBytes, lifetimes }) {
  const lifetime = claims.findLast((claim) => claim.lifetime)?.lifetime;
  if (!lifetime || !lifetimes) return undefined;
  const { ms, periodMs = ms, isSure } = lifetime;
  const { perSecond, mostBytes } = lifetimes;
  const ceilingBytes = (rate * (perSecond ?? 1) * ms) / 1000;
  const isLong = periodMs > BOUNDS.shortLifetimeMs;
  const isTooLarge =
    ceilingBytes > heapRoomBytes || (isLong && (!isSure || ceilingBytes > mostBytes));
  /** @type {State} */
  const state = isTooLarge ? 'tooLarge' : isSure ? 'promised' : 'unsure';
  return { ms, perSecond, ceilingBytes, state };
}

/**
 * @param {Claim[]} claims
 * @param {Conduct} conduct Its trend counts only entries that are older than the lifetime as survivors.
 * @returns {Bound | undefined}
 */
function lifetimeOf(claims, conduct) {
  const { trend, waitedMs } = conduct;
  const bound = promisedLifetime(claims, conduct);
  if (!bound || bound.state === 'tooLarge') return bound;
  const [isSure, hasWaited] = [bound.state === 'promised', waitedMs > bound.ms];
  const isOutlived =
    trend.lastedMs > bound.ms &&
    (trend.status === 'leak' || (trend.status === 'open' && trend.survivorRate > 0));
  if (!isOutlived) return hasWaited || trend.turnsOver ? { ...bound, state: 'kept' } : bound;
  if (trend.status === 'leak') return isSure ? { ...bound, state: 'broken' } : undefined;
  // Older entries that expire in a wait hide what the level has gained, so the survivors are enough.
  return { ...bound, state: isSure && hasWaited ? 'broken' : 'unsure' };
}

/** @type {State[]} Entries go by whichever bound comes first, so one that holds is enough. */
const BEST_FIRST = ['kept', 'promised', 'unsure', 'broken', 'tooLarge'];

/** @type {(claims: Claim[], conduct: Conduct) => Bound | undefined} */
const boundOf = (claims, conduct) =>
  [limitOf(claims, conduct), lifetimeOf(claims, conduct)]
    .flatMap((bound) => bound ?? [])
    .sort(
      (a, b) =>
        BEST_FIRST.indexOf(a.state) - BEST_FIRST.indexOf(b.state) ||
        a.ceilingBytes - b.ceilingBytes,
    )[0];

module.exports = { boundOf, dueAt, promisedLifetime };
