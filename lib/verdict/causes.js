'use strict';
// Joins the holders that have one cause, and follows the causes from window to window.
const { isDeepStrictEqual } = require('node:util');
const { boundOf, claimsOn, dueAt } = require('./claims.js');
const { isOvertaken, sum, until } = require('./curve.js');
const { judge } = require('./findings.js');
const { HOLDER, UNHELD } = require('./policy.js');
const { isRunnersRecord } = require('./structures.js');

/** @typedef {import('./findings.js').Finding} Finding */
/** @typedef {Finding & { others: Finding[], excuse?: 'ignored' | 'runner' }} Cause The rate includes the others'. */

/** @type {(a: Finding, b: Finding) => boolean} */
const keepTheSame = ({ row: a, window }, { row: b }) =>
  window.rows[a.sharesWith] === b || window.rows[b.sharesWith] === a;

/** @type {(first: Finding, second: Finding) => boolean} */
function haveOneCause(first, second) {
  if (keepTheSame(first, second)) return true;
  const [a, b] = [first.row, second.row];
  // Within a library, the user has one call to change, however many lists it fills.
  if (a.script !== b.script || !a.owner) return false;
  if (a.parentId === b.parentId) return true;
  return (
    first.pattern === 'regrown' &&
    second.pattern === 'regrown' &&
    a.path.at(-2)?.edge === b.path.at(-2)?.edge
  );
}

/**
 * @param {Finding} finding
 * @returns {Cause['excuse']}
 */
function excuseOf({ row, traced }) {
  if (row.isIgnored) return 'ignored';
  return isRunnersRecord({ ...row, stack: traced.stack }) ? 'runner' : undefined;
}

/** @type {(cause: Cause, finding: Finding) => boolean} */
function belongsTo(cause, finding) {
  const members = [cause, ...cause.others];
  if (finding.status === 'bounded') return false;
  if (cause.status !== 'leak' && !(cause.status === 'claimed' && finding.status === 'claimed'))
    return false;
  // A holder that is excused or has a bound goes only with those that keep the very same objects.
  const isAlike =
    cause.excuse === excuseOf(finding) &&
    (cause.status === 'claimed') === (finding.status === 'claimed');
  return members.some((one) => (isAlike ? haveOneCause : keepTheSame)(one, finding));
}

/**
 * Whether a holder is another part of the same store, which the code that evicts does not name: a
 * linked list beside a table, or an array of numbers with one slot for each of its entries.
 * @param {Finding} finding
 * @param {Finding} other
 * @param {import('./claims.js').Bound} bound The other's.
 */
const goesWith = (finding, other, bound) =>
  finding.row.isChain
    ? haveOneCause(finding, other)
    : finding.pattern === 'regrown' &&
      bound.state === 'untested' &&
      finding.row.holder.segments.length > 0 &&
      finding.row.parentId === other.row.parentId;

/**
 * Whether a library fills a holder together with one that was read: both are in one object, or the
 * function that fills the one goes on to fill the other.
 * @param {Finding} finding
 * @param {import('./observations').Row} other
 */
function isFilledWith({ row, traced }, other) {
  const filler = traced.stack.find(({ file }) => file === row.script);
  return (
    Boolean(row.owner) &&
    ((row.holder.segments.length > 0 && row.parentId === other.parentId) ||
      other.stack.some((frame) => isDeepStrictEqual(frame, filler)))
  );
}

/**
 * The bound of such a partner, until it has been tested. It holds only if entries can be dropped here
 * too. The partner need not have grown in this window, since storage grows in steps.
 * @param {import('./observations').Observations} seen
 * @param {Finding} finding
 */
function partnersBound(seen, finding) {
  if (!claimsOn(seen, finding.row).at(-1)?.mayDrop) return undefined;
  const bound = seen.claims
    .filter(({ row }) => isFilledWith(finding, row))
    .map(({ row }) => boundOf(seen, { ...finding, row }))
    .find((one) => one?.state === 'untested' || one?.state === 'passed');
  // A partner that has not grown is not read again, so the work alone tells that its limit is behind.
  const isPassed = bound?.spanLeft === 0 && !seen.limit;
  return isPassed ? { ...bound, state: /** @type {const} */ ('passed') } : bound;
}

/**
 * @param {import('./observations').Observations} seen
 * @param {Finding[]} findings Of one window.
 * @returns {Finding[]}
 */
function withBounds(seen, findings) {
  const bounds = findings.map((finding) => boundOf(seen, finding));
  return findings.map((finding, at) => {
    const bound =
      bounds[at] ??
      bounds.find((other, position) => other && goesWith(finding, findings[position], other)) ??
      partnersBound(seen, finding);
    if (!bound || finding.status === 'bounded') return finding;
    const isTooFar =
      bound.state === 'untested' && finding.rate * bound.spanLeft > seen.heapRoomBytes;
    if (bound.state === 'broken' || isTooFar) return { ...finding, bound };
    return { ...finding, bound, status: bound.state === 'passed' ? 'open' : 'claimed' };
  });
}

/**
 * @param {Finding[]} findings
 * @returns {Cause[]} Largest first.
 */
function joinCauses(findings) {
  /** @type {Cause[]} */
  const causes = [];
  const leaksFirst = [...findings].sort(
    (a, b) => Number(b.status === 'leak') - Number(a.status === 'leak') || b.rate - a.rate,
  );
  for (const finding of leaksFirst) {
    const excuse = excuseOf(finding);
    const cause = causes.find((other) => belongsTo(other, finding));
    if (cause) {
      cause.others.push(finding);
      cause.rate += finding.rate;
      cause.excuse ??= excuse;
    } else {
      causes.push({ ...finding, others: [], excuse });
    }
  }
  return causes.sort((a, b) => b.rate - a.rate);
}

/** @type {(causes: Cause[], status: Cause['status']) => Cause[]} Those that are not excused. */
const counted = (causes, status) =>
  causes.filter((cause) => cause.status === status && !cause.excuse);

/** @param {Cause[]} causes */
const leakedBytes = (causes) => sum(counted(causes, 'leak').map(({ row }) => row.bytesDelta));

/**
 * The causes in each window. Where much of what seemed to leak expired after a window, the wait was
 * too short, and where memory stopped growing after it, the work was: that window proves nothing.
 * The next starts afresh, as it does after a bound has been passed or waited out.
 * @param {import('./observations').Observations} seen
 * @returns {{ causes: Cause[], didExpire: boolean }[]}
 */
function historyOf(seen) {
  const { windows, curve } = seen;
  /** @type {Finding[]} */
  let findings = [];
  return windows.map((window, at) => {
    const pastLimit = seen.claims.filter((claim) => dueAt(claim) <= window.from);
    const judged = judge(window, findings, curve, pastLimit);
    const causes = joinCauses(withBounds(seen, judged));
    const next = windows[at + 1];
    const didExpire = Number(window.lateFallBytes) > leakedBytes(causes) * HOLDER.fallShare;
    const leaks = counted(causes, 'leak');
    const wasOvertaken = isOvertaken(
      { curve: until(curve, next?.from ?? Infinity).slice(0, next && -1), window },
      sum(leaks.map(({ rate }) => rate)),
    );
    for (const cause of didExpire ? causes : wasOvertaken ? leaks : [])
      if (cause.status !== 'claimed') cause.status = 'open';
    // A store that is emptied at its limit passes it again and again, and only the first time is news.
    const hasPassedLimit = seen.claims.some(
      (claim) =>
        claim.window <= at &&
        dueAt(claim) > window.from &&
        dueAt(claim) <= next?.from &&
        !pastLimit.some(({ limit }) => limit?.limit === claim.limit?.limit),
    );
    findings = didExpire || wasOvertaken || hasPassedLimit ? [] : judged;
    return { causes, didExpire };
  });
}

/** @param {import('./observations').Observations} seen */
const latestCauses = (seen) => historyOf(seen).at(-1)?.causes ?? [];

/**
 * The rate below which growth outside the heap is V8's own cost of the holders that are filling up.
 * @param {Cause[]} causes
 */
const overheadRate = (causes) =>
  UNHELD.overheadShare * sum(causes.map(({ status, rate }) => (status === 'claimed' ? rate : 0)));

/**
 * Whether a holder still grows, which explains the code and the native memory that its objects own.
 * @param {Cause[]} causes
 */
const ownsOtherParts = (causes) => causes.some(({ status, excuse }) => status === 'leak' || excuse);

module.exports = {
  joinCauses,
  ownsOtherParts,
  overheadRate,
  historyOf,
  latestCauses,
  counted,
  leakedBytes,
};
