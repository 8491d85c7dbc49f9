'use strict';
// Joins the holders that have one cause, and follows the causes from window to window.
const { sum } = require('./curve.js');
const { judge } = require('./findings.js');
const { HOLDER } = require('./policy.js');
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
    const cause = causes.find(
      (other) =>
        other.status === 'leak' &&
        // A holder that is excused takes along only those that keep the very same objects.
        (other.excuse === excuse || [other, ...other.others].some((one) => keepTheSame(one, finding))) &&
        finding.status !== 'bounded' &&
        [other, ...other.others].some((one) => haveOneCause(one, finding)),
    );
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
 * too short: that window proves nothing, and the next starts afresh.
 * @param {import('./observations').Observations} seen
 * @returns {{ causes: Cause[], didExpire: boolean }[]}
 */
function historyOf({ windows, curve }) {
  /** @type {Finding[]} */
  let findings = [];
  return windows.map((window) => {
    findings = judge(window, findings, curve);
    const causes = joinCauses(findings);
    const didExpire = Number(window.lateFallBytes) > leakedBytes(causes) * HOLDER.fallShare;
    if (didExpire) {
      for (const cause of causes) cause.status = 'open';
      findings = [];
    }
    return { causes, didExpire };
  });
}

/** @param {import('./observations').Observations} seen */
const latestCauses = (seen) => historyOf(seen).at(-1)?.causes ?? [];

module.exports = { historyOf, latestCauses, counted, leakedBytes };
