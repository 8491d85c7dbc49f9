'use strict';
// Turns a cause into a leak as the report has it.
const { packageOf } = require('../source/packages.js');
const { restoreClassName } = require('../source/path-names.js');
const { PART_WORDS } = require('../text/parts.js');
const { holderFields, spellHolder } = require('../text/holder-text.js');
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
  object:
    'This object gains properties or contents and drops none. Delete them when the work ends, or bound it.',
};

/** @type {(owner: string, holder: string) => string} */
const boundedAdvice = (owner, holder) =>
  `This looks like an LRU cache of ${owner}'s that is not full yet. Check its bound, and then ignore it by its holder, '${holder}'.`;

/**
 * @param {import('./causes.js').Cause} cause
 * @param {import('../source/sources.js').Sources} sources
 * @param {import('../types').Frame[]} tracedFrames
 * @returns {import('../types').Leak}
 */
function describeLeak({ evidence, others, window, bytesPerRun }, sources, tracedFrames) {
  const all = [evidence, ...others.map((other) => other.evidence)];
  const { holder, path, script } = originalHolder(sources, evidence);
  const kind = kindOf({ ...evidence, holder, path });
  const traced = all.find((one) => one.stack.length > 0) ?? evidence;
  const { SiteFinder } = require('../source/site.js');
  const code = new SiteFinder(sources, tracedFrames).find({
    ...evidence,
    kind,
    stack: traced.stack,
    specimen: traced.specimen,
  });
  // The rate smooths out the steps in which storage grows, and the classes should add up to it.
  const scale =
    others.reduce((rate, other) => rate - other.bytesPerRun, bytesPerRun) / evidence.bytesDelta;
  const owner = packageOf(script);
  const mayBeBounded = path
    .slice(-4)
    .some((step) => step.type === 'object' && /LRU|Lru/.test(step.name));
  return {
    bytesPerRun,
    externalBytesPerRun:
      Math.max(
        0,
        all.reduce((total, one) => total + one.externalBytesDelta, 0),
      ) / window.runs,
    ...holderFields(holder),
    alsoHeldBy: others.map((other) => spellHolder(originalHolder(sources, other.evidence).holder)),
    kind,
    path,
    kept: evidence.kept.map(({ name, count, bytes, origin }) => ({
      name: restoreClassName(sources, name, origin),
      countPerRun: count / window.runs,
      bytesPerRun: bytes * scale,
    })),
    ...code,
    ...(owner && { package: owner }),
    advice:
      owner && owner.name !== 'node' && mayBeBounded
        ? boundedAdvice(owner.name, spellHolder(holder))
        : ADVICE[kind],
  };
}

/**
 * @param {number} bytesPerRun
 * @returns {import('../types').Leak}
 */
const describeNativeLeak = (bytesPerRun) => ({
  bytesPerRun,
  externalBytesPerRun: bytesPerRun,
  ...holderFields({ root: { kind: 'memory', name: 'native code' }, segments: [], container: '' }),
  alsoHeldBy: [],
  kind: 'native',
  path: [],
  kept: [],
  stack: [],
  advice: ADVICE.native,
});

module.exports = { describeLeak, describeNativeLeak };
