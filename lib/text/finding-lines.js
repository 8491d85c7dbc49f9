'use strict';
// The lines of code that explain a finding, the user's own first. The report page uses this file
// too.
const { PART_WORDS } = require('./parts.js');
const { clip } = require('./printable.js');
const { bytes, rate } = require('./units.js');

/** @typedef {import('../types').CodePlace} CodePlace */
/** @typedef {{ role: 'callSite' | 'store' | 'site' | 'declaredAt', label: string, where: CodePlace, remark: string }} Line */

const LABELS = { callSite: 'Your line', store: 'Stored', site: 'Made', declaredAt: 'Declared' };
const UNCONFIRMED = 'the likeliest line: it could not be confirmed';

/**
 * Each line once, under the first role that it has.
 * @param {Pick<import('../types').Leak, 'callSite' | 'store' | 'site' | 'declaredAt'>} finding
 * @param {string} doubtOfSite What a site is, if it is not exact.
 * @returns {Line[]}
 */
function linesOf(finding, doubtOfSite) {
  const doubts = { callSite: UNCONFIRMED, store: UNCONFIRMED, site: doubtOfSite };
  /** @type {Line[]} */
  const lines = [];
  for (const role of /** @type {const} */ (['callSite', 'store', 'site', 'declaredAt'])) {
    const where = finding[role];
    if (
      !where ||
      lines.some((one) => one.where.file === where.file && one.where.line === where.line)
    )
      continue;
    const isInDoubt = role !== 'declaredAt' && finding[role]?.exact === false;
    // A bundle has the framework's code too.
    const label = role === 'callSite' && where.isBuilt ? 'In bundle' : LABELS[role];
    lines.push({ role, label, where, remark: isInDoubt ? doubts[role] : '' });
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

const DRAGGED_REMEDY = {
  asyncContext: 'make the entries outside that context, as with asyncLocalStorage.exit()',
  sharedScope: 'make that function in a scope of its own',
};

/** @param {import('../types').Dragged} dragged */
function describeDragged({ through, share, isTried }) {
  if (through === 'modules')
    return 'Each entry keeps its own copy of the modules that were loaded with it, by this path.';
  const what = `About ${Math.round(share * 100)}% of the bytes hang from ${DRAGGED_THROUGH[through]}.`;
  return isTried
    ? `${what} Cutting the last step here frees them: ${DRAGGED_REMEDY[through]}.`
    : `${what} Other references may keep them too: that was not tried.`;
}

/**
 * What emptying a holder frees, and with which others it would free more.
 * @param {Partial<import('../types').Frees> & { holderParts?: import('../types').HolderParts, heldBytes?: number, bytes?: number, curve?: { bytes: number }[] }} row
 */
function describeFrees({ freesBytes, sharedWith = [], ...row }) {
  if (freesBytes === undefined) return '';
  const alone = `Emptying it frees ${bytes(freesBytes)}.`;
  const last = sharedWith.at(-1);
  const wholeBytes = row.heldBytes ?? row.bytes ?? row.curve?.at(-1)?.bytes ?? 0;
  const isMostKept = (last?.freesTogetherBytes ?? freesBytes) < wholeBytes / 2;
  if (isMostKept && row.holderParts?.segments.at(-1)?.kind === 'chain')
    return `Letting go of it here frees only ${bytes(freesBytes)}, since something else keeps its links too. What helps is not to add them.`;
  if (!last) return alone;
  if (isMostKept)
    return `Emptying it frees only ${bytes(freesBytes)}, since many other holders keep its objects too.`;
  const names = new Intl.ListFormat('en-GB').format(
    sharedWith.map(({ holder }) => clip(holder, 60)),
  );
  return `${alone} Together with ${names}, which ${sharedWith.length > 1 ? 'share' : 'shares'} its objects, that is ${bytes(last.freesTogetherBytes)}.`;
}

/** @param {import('../types').Leak} leak Without those that `describeFrees` names. */
const otherHolders = (leak) =>
  leak.alsoHeldBy.filter((name) => !describeFrees(leak).includes(` ${clip(name, 60)}`));

/**
 * How long it takes until the heap is full, unless other memory runs out first.
 * @param {Pick<import('../types').LeakReport, 'runsUntilHeapLimit' | 'leaks' | 'bytesPerRun'>} report
 * @returns {number | undefined} In the report's unit.
 */
function spanUntilFull({ runsUntilHeapLimit, leaks, bytesPerRun }) {
  const isMostlyOutside = leaks[0]?.externalBytesPerRun > bytesPerRun / 2;
  return runsUntilHeapLimit && !isMostlyOutside
    ? Number(runsUntilHeapLimit.toPrecision(2))
    : undefined;
}

/**
 * Whose heap a large holder is in, where the report has several.
 * @type {(row: import('../types').LargeHolder, all: import('../types').LargeHolder[]) => string}
 */
const heapOf = ({ thread }, all) =>
  thread ? describeThread(thread) : all.some((one) => one.thread) ? 'main thread' : '';

/** @type {(owner: { name: string, version: string }, nodeVersion?: string) => string} */
const describePackage = ({ name, version }, nodeVersion) =>
  (version === 'unknown' ? name : `${name}@${version}`) +
  (nodeVersion && name !== 'node' ? `, on Node ${nodeVersion}` : '');

/** @param {{ pid: number, threadId: number }} thread */
const describeThread = ({ pid, threadId }) =>
  threadId > 0 ? `thread ${threadId} of process ${pid}` : `process ${pid}`;

/**
 * @param {number} alike How many run the script that leaks.
 * @param {{ pid: number, threadId: number }} thread The one that was hunted.
 */
const noteOnSharedWork = (alike, { pid, threadId }) =>
  `${alike} ${threadId > 0 ? 'Workers' : 'processes'} run this script and share the work. The rate is that of ${threadId > 0 ? `thread ${threadId}` : `process ${pid}`} alone.`;

/** @param {Error} error */
const noteOnNoSnapshot = ({ message }) => `No snapshot was kept. ${message}`;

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
  describeFrees,
  describeGrowth,
  describePackage,
  describeThread,
  heapOf,
  linesOfHolder,
  linesOfLeak,
  noteOnNoSnapshot,
  noteOnSharedWork,
  otherHolders,
  spanUntilFull,
};
