'use strict';
// Turns a cause into a leak as the report has it.
const { packageOf } = require('../source/packages.js');
const { restoreClassName } = require('../source/path-names.js');
const { PART_WORDS } = require('../text/parts.js');
const { holderFields, memoryHolder, spellHolder } = require('../text/holder-text.js');
const { bytes, count, duration } = require('../text/units.js');
const { kindOf } = require('../verdict/structures.js');
const { originalHolder } = require('./original-holder.js');

/** @typedef {import('../types').LeakKind} LeakKind */

/** @type {Record<LeakKind, string>} */
const ADVICE = {
  listener:
    'A listener is added and never removed. Remove it when the work ends, or add it once at start-up.',
  timer:
    'A timer is started and never cleared. Clear it when the work ends: unref() does not free it.',
  promise:
    'A promise never settles, and keeps all that waits for it. Give each race or wait a promise of its own.',
  mock: 'A mock records its calls. Clear it inside the run, or use a plain function.',
  map: 'A Map gains entries and evicts none. Delete them on every path, errors included, or bound it.',
  set: 'A Set gains members and drops none. Delete or unsubscribe when the work ends, or bound it.',
  array: 'An array only grows. Remove entries once they are used, or keep just the latest.',
  string: 'A string is appended to without end. Keep only its tail, or write it out.',
  chain:
    'Each new object is linked to the ones before. Unlink or unsubscribe it when its work ends.',
  handle: 'Node holds these until they are closed. Close or destroy each one when the work ends.',
  native: PART_WORDS.native.advice,
  code: PART_WORDS.code.advice,
  object:
    'This object gains properties or contents and drops none. Delete them when the work ends, or bound it.',
};

/**
 * @param {import('../verdict/claims.js').Bound} bound One that is broken, or too far away.
 * @param {number} rate
 */
function adviceOnBound(bound, rate) {
  const what =
    'limit' in bound ? `a limit of ${count(bound.limit)}` : `a lifetime of ${duration(bound.ms)}`;
  return bound.state === 'broken'
    ? `Its code has ${what}, but it grew on beyond that. Check that eviction runs, and that it removes the very key that was stored.`
    : `Its code has ${what}, but that comes to about ${bytes(rate * bound.span)}, which the heap cannot hold. Lower it.`;
}

/**
 * @param {import('../verdict/causes.js').Cause} cause
 * @param {import('../source/sources.js').Sources} sources
 * @param {import('../types').Frame[]} tracedFrames
 * @returns {import('../types').Leak}
 */
function describeLeak(cause, sources, tracedFrames) {
  const { row, others, window, rate: bytesPerRun } = cause;
  const all = [cause, ...others];
  const { holder, path, script } = originalHolder(sources, row);
  const kind = kindOf({ ...row, holder, path });
  const { traced } = all.find((one) => one.traced.stack.length > 0) ?? cause;
  const { SiteFinder } = require('../source/site.js');
  const clues = { ...row, kind, stack: traced.stack, specimen: traced.specimen };
  const { code, ...lines } = new SiteFinder(sources, tracedFrames).find(clues);
  // The rate smooths out the steps in which storage grows, and the classes should add up to it.
  const scale = others.reduce((rate, other) => rate - other.rate, bytesPerRun) / row.bytesDelta;
  const owner = packageOf(script);
  const alsoHeldByParts = others.map((other) => originalHolder(sources, other.row).holder);
  const items = row.kept.find(({ name }) => name === row.itemClass)?.count;
  const itemRate = items ? items / window.span : bytesPerRun / 8;
  const leak = {
    bytesPerRun,
    externalBytesPerRun:
      Math.max(
        0,
        all.reduce((total, one) => total + one.row.externalBytesDelta, 0),
      ) / window.span,
    ...holderFields(holder),
    alsoHeldBy: alsoHeldByParts.map(spellHolder),
    alsoHeldByParts,
    kind,
    path,
    kept: row.kept.map((kept) => ({
      name: restoreClassName(sources, kept.name, kept.origin),
      countPerRun: kept.count / window.span,
      bytesPerRun: kept.bytes * scale,
    })),
    ...lines,
    ...(owner && { package: owner }),
    advice: cause.bound ? adviceOnBound(cause.bound, bytesPerRun) : ADVICE[kind],
  };
  return { leak, subject: { clues, code, script, itemRate } };
}

async function describeLeaks(causes, tracedFrames, means) {
  const read = causes.map((cause) => describeLeak(cause, means.sources, tracedFrames));
  const open = read.filter(({ leak }) => !leak.callSite?.exact);
  const { traceCallers } = require('./tracing/call-sites.js');
  const t = Date.now();
  const found = await traceCallers(
    open.map(({ subject }) => subject),
    means,
  );
  if (process.env.DBG)
    console.error(
      Date.now() - t,
      'ms',
      found.map((f) => f && { ...f, callSite: f.callSite?.line, store: f.store?.line }),
    );
  open.forEach(({ leak }, at) => {
    if (found[at]?.callSite) leak.callSite = found[at].callSite;
    leak.store ??= found[at]?.store;
  });
  return read.map(({ leak }) => leak);
}

/**
 * @param {import('../verdict/unheld.js').PartFinding} finding
 * @param {import('../source/sources.js').Sources} sources
 * @returns {import('../types').Leak}
 */
const describePartLeak = ({ part, rate, stack = [] }, sources) => ({
  bytesPerRun: rate,
  externalBytesPerRun: part === 'native' ? rate : 0,
  ...holderFields(memoryHolder(PART_WORDS[part].name)),
  alsoHeldBy: [],
  alsoHeldByParts: [],
  kind: part === 'native' ? 'native' : 'code',
  path: [],
  kept: [],
  stack: stack.map(sources.frame),
  advice: PART_WORDS[part].advice,
});

module.exports = { describeLeaks, describePartLeak };
