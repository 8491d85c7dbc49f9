'use strict';
// Weighs the bounds that were read beside a holder. Each is only a claim: it stands while the work
// has not got as far as the bound, and falls if the holder is seen to grow beyond it.
const { gainOf, until } = require('./curve.js');
const { findSame } = require('./findings.js');
const { BOUNDS } = require('./policy.js');
const { isNeverBounded } = require('./structures.js');
const { isFollowed, survivorsOf } = require('./window-growth.js');

/** @typedef {import('./observations').Observations} Observations */
/** @typedef {import('./observations').Claim} Claim */
/** @typedef {import('./findings.js').Finding} Finding */
/**
 * `span` is the work whose entries the holder has when it is fullest, and `spanLeft` what is yet to come.
 * - untested: the work has not got that far.
 * - passed: it has, but no window has looked since.
 * - kept, broken: what the holder did then.
 * @typedef {({ limit: number } | { ms: number }) & { span: number, spanLeft: number, state: 'untested' | 'passed' | 'kept' | 'broken' }} Bound
 */

/**
 * What was read about a holder up to a window, oldest first.
 * @param {Observations} seen
 * @param {import('./observations').Row} row
 */
const claimsOn = ({ claims }, row, window = Infinity) =>
  claims.filter((claim) => claim.window <= window && findSame([claim], row));

/** @param {Claim} claim Where the work reaches its limit. */
const dueAt = ({ at, limit }) => at + Number(limit?.spanLeft);

/** @param {import('./observations').Lifetime} lifetime */
const isShortLived = ({ ms, periodMs = ms }) => periodMs <= BOUNDS.maxLifetimeMs;

/**
 * A holder that is emptied at its limit grows again. It is bounded if memory is heading for the same
 * peak as in the lap before.
 * @param {Observations} seen
 * @param {Claim[]} laps
 */
function comesBack({ curve, windows }, laps) {
  return laps.slice(1).some((claim, at) => {
    const before = laps[at];
    const { rows, span } = windows[before.window];
    const rate = gainOf(rows) / span;
    /** @param {Claim} one */
    const peak = (one) => Number(until(curve, one.at).at(-1)?.bytes) + rate * (dueAt(one) - one.at);
    return peak(claim) - peak(before) < BOUNDS.maxPeakRise * rate * (dueAt(claim) - dueAt(before));
  });
}

/**
 * @param {Observations} seen
 * @param {Claim[]} claims
 * @param {Finding} finding
 * @returns {Bound | undefined}
 */
function countBound(seen, claims, { window, status, pattern }) {
  // A lap is one approach of a count to its limit. A count that is at its limit already makes one
  // only if the holder has just looked like a leak.
  const laps = claims.filter(
    ({ limit }, at) => limit && (limit.spanLeft > 0 || (at === 0 && status === 'leak')),
  );
  const last = laps.at(-1);
  if (!last?.limit) return undefined;
  const due = dueAt(last);
  const bound = {
    limit: last.limit.limit,
    span: dueAt(laps[0]),
    spanLeft: Math.max(0, due - seen.at),
  };
  if (comesBack(seen, laps)) return { ...bound, state: 'kept' };
  // The runs of a window or a trial can pass a limit too. That shows only once the count is read again.
  const isUnread = last === claims.at(-1) && due > last.at && window.from < due;
  if ((due > seen.at || isUnread) && laps.length < BOUNDS.laps)
    return { ...bound, state: 'untested' };
  if (window.from >= dueAt(laps[0])) return { ...bound, state: 'broken' };
  // It has stopped at its limit and begun to drop entries, and the budget allows no further look.
  if (seen.limit && claims.at(-1)?.limit?.spanLeft === 0 && pattern === 'uneven')
    return { ...bound, state: 'untested' };
  // If it had gone on growing in a later window, that window's finding would be the one that counts.
  return { ...bound, state: window === seen.windows.at(-1) ? 'passed' : 'kept' };
}

/**
 * @param {Observations} seen
 * @param {Claim[]} claims
 * @param {Finding} finding
 * @returns {Bound | undefined}
 */
function timeBound({ windows, at, elapsedMs }, claims, { row, window }) {
  const lifetime = claims.findLast((claim) => claim.lifetime)?.lifetime;
  const keys = [row.key, ...claims.map((claim) => claim.row.key)];
  const test = windows.findLast(
    ({ waited }) =>
      waited?.holders.some(({ key }) => keys.includes(key)) && waited.ms >= (lifetime?.ms ?? 0),
  );
  const ms = lifetime?.ms ?? test?.waited?.ms;
  if (ms === undefined || (lifetime && !isShortLived(lifetime))) return undefined;
  const span = (ms * at) / elapsedMs;
  const bound = { ms, span, spanLeft: span };
  if (!test) return lifetime?.isSure ? { ...bound, state: 'untested' } : undefined;
  const after = findSame(
    test.rows.map((one) => ({ row: one })),
    row,
  )?.row;
  if (!after || (isFollowed(after, test) && survivorsOf(after, test) <= BOUNDS.maxStragglers))
    return { ...bound, state: 'kept' };
  // Only a finding from the window with the long wait, or a later one, can break the bound.
  return lifetime?.isSure && window.from >= test.from ? { ...bound, state: 'broken' } : undefined;
}

/**
 * @param {Observations} seen
 * @param {Finding} finding
 * @returns {Bound | undefined} One that holds, if there is any.
 */
function boundOf(seen, finding) {
  const { row, window } = finding;
  const claims = claimsOn(seen, row, seen.windows.indexOf(window));
  const bounds = [countBound(seen, claims, finding), timeBound(seen, claims, finding)];
  const order = ['kept', 'passed', 'untested', 'broken'];
  return bounds
    .flatMap((bound) => bound ?? [])
    .sort((a, b) => order.indexOf(a.state) - order.indexOf(b.state) || a.span - b.span)[0];
}

/**
 * Whether more work could not turn a leak into a cache: its bound has failed, or it cannot have one.
 * @param {Observations} seen
 * @param {Finding} leak
 */
const isSurelyUnbounded = (seen, { bound, row }) =>
  Boolean(bound ?? (claimsOn(seen, row).at(-1)?.onlyGains || isNeverBounded(row)));

module.exports = { boundOf, claimsOn, dueAt, isShortLived, isSurelyUnbounded };
