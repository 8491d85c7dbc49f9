'use strict';
// Which holders belong together, and when the bound of one holds for another.
const { isDeepStrictEqual } = require('node:util');
const { boundOf, claimsOn } = require('./claims.js');

/** @typedef {import('./findings.js').Finding} Finding */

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
 * The untested bound of a holder that is filled together with this one. It applies only if some code
 * drops entries from this holder too. The partner need not have grown in this window, since storage grows in steps.
 * @param {import('./observations').Observations} seen
 * @param {Finding} finding
 */
function partnersBound(seen, finding) {
  if (!claimsOn(seen, finding.row).at(-1)?.mayDrop) return undefined;
  const bound = seen.claims
    .filter(({ row }) => isFilledWith(finding, row))
    .map(({ row }) => boundOf(seen, { ...finding, row }))
    .find((one) => one?.state === 'untested' || one?.state === 'passed');
  // A partner that has not grown is not read again, so only the amount of work shows that its limit
  // has been passed.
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

module.exports = { haveOneCause, keepTheSame, withBounds };
