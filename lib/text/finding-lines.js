'use strict';
// The lines of code that explain a finding, the user's own first. The report page uses this file
// too.
const { PART_WORDS } = require('./parts.js');
const { rate } = require('./units.js');

/** @typedef {import('../types').CodePlace} CodePlace */
/** @typedef {{ role: 'callSite' | 'store' | 'site' | 'declaredAt', where: CodePlace, remark: string }} Line */

/**
 * Each line once, under the first role that it has.
 * @param {Pick<import('../types').Leak, 'callSite' | 'store' | 'site' | 'declaredAt'>} finding
 * @param {string} doubtOfSite What a site is, if it is not exact.
 * @returns {Line[]}
 */
function linesOf(finding, doubtOfSite) {
  const doubts = { callSite: 'the likeliest line: it could not be confirmed', site: doubtOfSite };
  /** @type {Line[]} */
  const lines = [];
  for (const role of /** @type {const} */ (['callSite', 'store', 'site', 'declaredAt'])) {
    const where = finding[role];
    if (
      !where ||
      lines.some((one) => one.where.file === where.file && one.where.line === where.line)
    )
      continue;
    const isInDoubt = (role === 'callSite' || role === 'site') && !finding[role]?.exact;
    lines.push({ role, where, remark: isInDoubt ? doubts[role] : '' });
  }
  return lines;
}

/** @param {Parameters<typeof linesOf>[0]} leak */
const linesOfLeak = (leak) => linesOf(leak, 'somewhere in this function');

/** @param {import('../types').HolderLines} row */
const linesOfHolder = (row) => linesOf(row, 'the likeliest line: a snapshot has no stacks');

const DRAGGED_THROUGH = {
  asyncContext: 'the async context that each entry was made in',
  sharedScope: 'a variable that the kept function does not use, in a scope that it shares',
};

/** @param {import('../types').Dragged} dragged */
const describeDragged = ({ through, share }) =>
  through === 'modules'
    ? 'Each entry keeps its own copy of the modules that were loaded with it, by this path.'
    : `About ${Math.round(share * 100)}% of the bytes hang from ${DRAGGED_THROUGH[through]}. The last step here is the reference to cut.`;

/** @param {{ name: string, version: string }} owner */
const describePackage = ({ name, version }) =>
  version === 'unknown' ? name : `${name}@${version}`;

/** @param {{ pid: number, threadId: number }} thread */
const describeThread = ({ pid, threadId }) =>
  threadId > 0 ? `thread ${threadId} of process ${pid}` : `process ${pid}`;

/**
 * @param {number} alike How many run the script that leaks.
 * @param {{ pid: number, threadId: number }} thread The one that was hunted.
 */
const noteOnSharedWork = (alike, { pid, threadId }) =>
  `${alike} ${threadId > 0 ? 'Workers' : 'processes'} run this script and share the work. The rate is that of ${threadId > 0 ? `thread ${threadId}` : `process ${pid}`} alone.`;

/**
 * @param {Pick<import('../types').LeakReport, 'growth' | 'verdict'>} report
 * @param {string} unit
 */
function describeGrowth({ growth, verdict }, unit) {
  const growing = /** @type {[import('../types').MemoryPart, number][]} */ (Object.entries(growth))
    .filter(([, value]) => value > 0)
    .map(([part, value]) => `${PART_WORDS[part].name}, by ${rate(value, unit)}`);
  if (growing.length === 0) return 'No part of memory grew steadily as a whole.';
  return verdict === 'clean'
    ? `What grew all the same, as while caches fill and V8 compiles: ${growing.join('; ')}.`
    : `The part of memory that grows: ${growing.join('; ')}.`;
}

module.exports = {
  describeDragged,
  describeGrowth,
  describePackage,
  describeThread,
  linesOfHolder,
  linesOfLeak,
  noteOnSharedWork,
};
