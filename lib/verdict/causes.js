'use strict';
// Joins the holders that have one cause, and follows the causes from window to window.
const { dueAt } = require('./claims.js');
const { isOvertaken, sum, totalRate, until } = require('./curve.js');
const { judge } = require('./findings.js');
const { haveOneCause, keepTheSame, withBounds } = require('./partners.js');
const { HOLDER, UNHELD } = require('./policy.js');
const { isRunnersRecord } = require('./structures.js');

/** @typedef {import('./findings.js').Finding} Finding */
/** @typedef {Finding & { others: Finding[], excuse?: 'ignored' | 'runner' }} Cause The rate includes the others'. */

/**
 * @param {Finding} finding
 * @returns {Cause['excuse']}
 */
function excuseOf({ row, traced, given }) {
  if (row.isIgnored) return 'ignored';
  return isRunnersRecord({ ...row, stack: given ? [given] : traced.stack }) ? 'runner' : undefined;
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

/**
 * The causes with this status that count toward the verdict, which excused ones do not.
 * @template {Cause} Some
 * @param {Some[]} causes
 * @param {Cause['status']} status
 */
const countedAs = (causes, status) =>
  causes.filter((cause) => cause.status === status && !cause.excuse);

/** @param {Cause[]} causes */
const leakedBytes = (causes) => sum(countedAs(causes, 'leak').map(({ row }) => row.bytesDelta));

/**
 * The causes in each window. A window proves nothing if much of what seemed to leak expired after it
 * (the wait was too short), or if memory stopped growing after it (a cache had yet to fill). The next
 * window is then judged without regard to it, as is one that follows the passing of a bound.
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
    const leaks = countedAs(causes, 'leak');
    const wasOvertaken = isOvertaken(
      { curve: until(curve, next?.from ?? Infinity).slice(0, next && -1), window },
      totalRate(leaks),
    );
    for (const cause of didExpire ? causes : wasOvertaken ? leaks : [])
      if (cause.status !== 'claimed') cause.status = 'open';
    // A store that is emptied at its limit passes it again and again, and only the first time resets the findings.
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

/**
 * Whether no holder grows. Only then can a step of native memory be blamed on native code, since V8's
 * own tables for a growing heap grow in steps too.
 * @param {Cause[]} causes
 */
const isHeapQuiet = (causes) => !ownsOtherParts(causes) && overheadRate(causes) === 0;

module.exports = {
  isHeapQuiet,
  joinCauses,
  ownsOtherParts,
  overheadRate,
  historyOf,
  latestCauses,
  countedAs,
  leakedBytes,
};
