'use strict';
// Turns a decision into the report that users get, for every command.
const { sum } = require('../groups.js');
const { native } = require('../native/load.js');
const { gainsOf, isMemory } = require('../observe/native-sources.js');
const { nameHolder } = require('../source/holder-names.js');
const { holderFields, memoryHolder } = require('../text/holder-text.js');
const { noteOnMissingStack } = require('../text/native-text.js');
const { PART_WORDS } = require('../text/parts.js');
const { REPORT_VERSION } = require('./stored.js');

/** @typedef {import('../source/sources.js').Sources} Sources */
/** @typedef {import('../verdict/verdict.js').Decision} Decision */
/** @typedef {import('../types').LeakReport} LeakReport */

/** The patterns in which nothing could be evicting entries. */
const NEVER_A_CACHE = new Set(['worker', 'asyncStorage', 'finalizationRegistry', 'prototypeChain']);
const MAX_NATIVE_SAMPLES = 100;

/** @type {(sources: Sources, row: import('../source/holder-names.js').Row) => import('../types').HolderParts} */
const nameOf = (sources, row) => nameHolder(sources, row, { readsCode: false }).holder;

/**
 * @param {'code' | 'cached'} part
 * @param {number} rate
 * @param {import('../types').Frame[]} stack
 * @returns {import('../types').Leak}
 */
const describeCodeLeak = (part, rate, stack) => ({
  bytesPerRun: rate,
  externalBytesPerRun: 0,
  nativeBytesPerRun: 0,
  ...holderFields(memoryHolder(PART_WORDS[part].name)),
  alsoHeldBy: [],
  alsoHeldByParts: [],
  kind: 'code',
  path: [],
  kept: [],
  stack,
  advice: PART_WORDS[part].advice,
});

/**
 * @param {import('../observe/native-history.js').NativeSeries} series
 * @param {Sources} sources
 */
const nativeSamplesOf = (series, sources) =>
  gainsOf(series)
    .filter((row) => (isMemory(row) || row.kind === 'wasm') && row.rate > 0)
    .sort((a, b) => b.rate - a.rate)
    .slice(0, MAX_NATIVE_SAMPLES)
    .map(({ levels, stack, nativeStack }) => ({
      bytes: Math.round(levels[levels.length - 1] - levels[0]),
      stack: stack.map(sources.frame),
      nativeStack,
    }));

/**
 * @param {Decision} decision
 * @param {import('../explain/symptoms.js').Described[]} described The leaks' rates stand in where work
 *   in flight keeps the totals from climbing steadily.
 * @returns {LeakReport['growth']}
 */
function growthOf({ growth }, described) {
  const rateOf = (/** @type {string} */ part) =>
    growth.find(({ name }) => name === part)?.rate ?? 0;
  const allRate = sum(described.map(({ leak }) => leak.bytesPerRun));
  const externalRate = sum(described.map(({ leak }) => leak.externalBytesPerRun));
  /** @param {number} rate The small objects of leaking Buffers are no leak in the heap. */
  const ifMost = (rate) => (rate > allRate / 2 ? rate : 0);
  // Where malloc gives no total, samples explain a part of what the readings cannot.
  const sampledRate = rateOf('native') ? 0 : rateOf('mapped');
  return {
    heap: rateOf('heap') || ifMost(allRate - externalRate),
    buffers: rateOf('buffers') || (rateOf('native') || sampledRate ? 0 : ifMost(externalRate)),
    native: rateOf('native') + sampledRate,
    fragmentation: rateOf('fragmentation'),
    unexplained: Math.max(0, rateOf('unexplained') - sampledRate),
  };
}

/**
 * @param {Decision['grounds']} grounds
 * @param {Facts} facts
 * @param {Sources} sources
 * @returns {LeakReport['because']}
 */
function becauseOf(grounds, { described, limit = 'time', isCutShort }, sources) {
  if (grounds.code === 'unsettled')
    return {
      code: grounds.code,
      limit,
      ...(grounds.row && { holderParts: nameOf(sources, grounds.row) }),
      ...(grounds.lifetimeMs && { lifetimeMs: grounds.lifetimeMs }),
    };
  if (grounds.code !== 'growing') return grounds;
  const isNeverCache =
    described.length > 0 && described.every(({ pattern }) => NEVER_A_CACHE.has(pattern));
  return {
    ...grounds,
    mayBeCache: grounds.mayBeCache && !isNeverCache,
    ...(isCutShort && { limit: limit === 'work' ? limit : 'time' }),
  };
}

/**
 * @typedef {object} Facts
 * @property {import('../explain/symptoms.js').Described[]} described The leaks on the heap.
 * @property {{ at: number, bytes: number }[]} curve
 * @property {number} heapRoomBytes
 * @property {import('../schedule/driven/steps').Limit} [limit] What ran out.
 * @property {boolean} [isCutShort] Before as much work as a leak should have had.
 * @property {Partial<import('../observe/driven/record.js').Record['native']>} [native]
 * @property {number} [uncollectedBytes]
 * @property {import('../types').Frame[]} [cacheStack] What fills the compilation cache.
 */

/**
 * @param {Decision} decision
 * @param {Facts} facts
 * @param {Sources} sources
 * @returns {Omit<LeakReport, 'unit' | 'runs' | 'elapsedMs'>} Its reasons have yet to be worded.
 */
function assembleReport(decision, facts, sources) {
  const {
    described,
    curve,
    heapRoomBytes,
    native: sampled,
    uncollectedBytes,
    cacheStack = [],
  } = facts;
  const because = becauseOf(decision.grounds, facts, sources);
  const leaks = [
    ...(decision.verdict === 'leak'
      ? require('../explain/native-leaks.js').withNativeLeaks(decision, described, sampled, sources)
      : []),
    ...decision.partLeaks.flatMap(({ name, rate }) =>
      name === 'code' || name === 'cached'
        ? describeCodeLeak(name, rate, name === 'code' ? [] : cacheStack.map(sources.frame))
        : [],
    ),
  ].sort((a, b) => b.bytesPerRun - a.bytesPerRun);
  const heapRate = sum(leaks.map((leak) => leak.bytesPerRun - leak.externalBytesPerRun));
  const series = sampled?.series;
  const lacksStack =
    leaks.some((leak) => leak.kind === 'native' && !leak.nativeStack) ||
    (because.code === 'unheld' && /^(native|unexplained)$/.test(String(because.part)) && series);
  return {
    version: REPORT_VERSION,
    verdict: decision.verdict,
    reason: '',
    because,
    bytesPerRun: leaks.length > 0 ? sum(leaks.map((leak) => leak.bytesPerRun)) : decision.rate,
    detectableBytesPerRun: decision.detectableRate,
    runsUntilHeapLimit:
      heapRate >= 1 && heapRoomBytes < Infinity ? Math.round(heapRoomBytes / heapRate) : null,
    leaks,
    excused: decision.excused.map(({ row, ...growth }) => ({
      ...holderFields(row ? nameOf(sources, row) : memoryHolder('warm-up and caches')),
      ...growth,
      ...('ceilingBytes' in growth.because && { ceilingBytes: growth.because.ceilingBytes }),
      reason: '',
    })),
    growth: growthOf(decision, described),
    ...(uncollectedBytes && { uncollectedNativeBytes: uncollectedBytes }),
    ...(series && { nativeSamples: nativeSamplesOf(series, sources) }),
    curve: curve.map(({ at, bytes }) => ({ runs: at, bytes })),
    notes: [
      ...sources.noteOn(
        leaks.flatMap(({ callSite, store, site, declaredAt, stack }) => [
          callSite,
          store,
          site,
          declaredAt,
          ...stack,
        ]),
      ),
      ...(lacksStack ? [noteOnMissingStack(series, native.canSampleNative())] : []),
    ],
  };
}

module.exports = { assembleReport, nameOf };
