'use strict';
// Joins the holders that have one cause.

/** @typedef {import('./looks').Holder} Holder */
/**
 * @template {Holder} [Some=Holder]
 * @typedef {import('./findings.js').Finding<Some>} Finding
 */
/**
 * @template {Holder} [Some=Holder]
 * @typedef {Finding<Some> & { others: Finding<Some>[] }} Cause The rate includes the others'.
 */

/** @type {(a: Holder, b: Holder) => boolean} */
const keepTheSame = (a, b) => Boolean(a.sharesWith?.includes(b.id) || b.sharesWith?.includes(a.id));

/** @type {(first: Holder, second: Holder) => boolean} */
function haveOneCause(first, second) {
  if (keepTheSame(first, second)) return true;
  const [a, b] = [first.row, second.row];
  // Within a library, the user has one call to change, however many lists it fills.
  if (a.script !== b.script || !first.owner) return false;
  if (a.parentId === b.parentId) return true;
  return !a.itemClass && !b.itemClass && a.path.at(-2)?.edge === b.path.at(-2)?.edge;
}

/** @type {(cause: Cause, finding: Finding) => boolean} */
function belongsTo(cause, finding) {
  if (finding.status === 'bounded' || finding.isOutdated) return false;
  const arePromised = [cause, finding].map(({ status }) => status === 'promised');
  if (cause.status !== 'leak' && arePromised.includes(false)) return false;
  // One that has entries of its own would keep them without the other, so they share no excuse.
  if (cause.excuse !== finding.excuse && cause.row.itemClass && finding.row.itemClass) return false;
  // A holder that is excused or has a bound goes only with those that keep the very same objects.
  const isAlike = cause.excuse === finding.excuse && arePromised[0] === arePromised[1];
  return [cause, ...cause.others].some((one) =>
    (isAlike ? haveOneCause : keepTheSame)(one, finding),
  );
}

/**
 * @template {Holder} Some
 * @param {Finding<Some>[]} findings
 * @returns {Cause<Some>[]} Largest first.
 */
function joinCauses(findings) {
  /** @type {Cause<Some>[]} */
  const causes = [];
  const leaksFirst = findings.toSorted(
    (a, b) => Number(b.status === 'leak') - Number(a.status === 'leak') || b.rate - a.rate,
  );
  for (const finding of leaksFirst) {
    const cause = causes.find((other) => belongsTo(other, finding));
    if (cause) {
      cause.others.push(finding);
      cause.rate += finding.rate;
      cause.excuse ??= finding.excuse;
    } else {
      causes.push({ ...finding, others: [] });
    }
  }
  return causes.sort((a, b) => b.rate - a.rate);
}

module.exports = { joinCauses, keepTheSame };
