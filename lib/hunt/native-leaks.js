'use strict';
// Shares out native memory and resources among the leaks on the heap whose objects own them. What
// none of them owns is a leak of its own.
const { groupBy } = require('../groups.js');
const { attempt } = require('../source/attempt.js');
const { readNativeCall } = require('../source/native-call.js');
const { isProgram, packageOf } = require('../source/packages.js');
const { holderFields, memoryHolder } = require('../text/holder-text.js');
const { nativeAdvice } = require('../text/native-text.js');
const { PART_WORDS, RESOURCE_WORDS } = require('../text/parts.js');
const { sum } = require('../verdict/curve.js');
const { addonFrameOf, isMemory, nativeSources } = require('../verdict/native-sources.js');
const { NATIVE } = require('../verdict/policy.js');
const { isOwnedBy, isWorkerStart } = require('../verdict/native-owners.js');
const { lineOfOpenings } = require('./tracing/callers.js');

/** @typedef {import('../types').Leak} Leak */
/** @typedef {import('./symptoms.js').Described} Described */
/** @typedef {import('../verdict/native-sources.js').Source} Source */
/** @typedef {import('../source/sources.js').Sources} Sources */
/** @typedef {{ bytes: number, resources: NonNullable<Leak['resourcesPerRun']>, source?: Source, owner?: Described }} Share Its figures are rates. */

/**
 * Divides a measured rate as the samples do. A source that is too small to tell goes with the largest.
 * @param {number} rate
 * @param {Source[]} sources Heaviest first.
 * @param {Described[]} described
 * @returns {{ rate: number, source?: Source, owner?: Described }[]}
 */
function divide(rate, sources, described) {
  const ownerOf = (/** @type {Source | undefined} */ source) =>
    described.find(({ row }) => isOwnedBy(row, source));
  const sampled = sum(sources.map((source) => source.rate));
  if (sampled < NATIVE.explainedShare * rate) return [{ rate, owner: ownerOf(undefined) }];
  const [largest, ...others] = sources
    .map((source) => ({ rate: (rate * source.rate) / sampled, source, owner: ownerOf(source) }))
    .filter((one, at) => at === 0 || one.owner || one.rate >= NATIVE.shareOfFinding * rate);
  return [{ ...largest, rate: rate - sum(others.map((one) => one.rate)) }, ...others];
}

/**
 * @param {import('../verdict/verdict.js').Decision} decision
 * @param {Source[]} sources
 * @param {Described[]} described
 * @returns {Share[]}
 */
function sharesOf({ partLeaks, resourceLeaks }, sources, described) {
  const rateOf = (/** @type {string} */ wanted) =>
    sum(partLeaks.filter(({ part }) => part === wanted).map(({ rate }) => rate));
  const ofResources = resourceLeaks.flatMap(({ resource, rate: all }) =>
    divide(
      all,
      sources.filter(({ kind }) => kind === resource),
      described,
    ).map(({ rate, source, owner }) => {
      const isThread = resource === 'threads';
      const isWorker = isThread && (isWorkerStart(source) || owner?.pattern === 'worker');
      const bytes = isThread ? (rateOf('unexplained') * rate) / all : 0;
      return { bytes, resources: { [isWorker ? 'workers' : resource]: rate }, source, owner };
    }),
  );
  const ofMemory =
    rateOf('native') > 0 ? divide(rateOf('native'), sources.filter(isMemory), described) : [];
  const threads = ofResources.find(({ resources }) => resources.threads ?? resources.workers);
  return [
    ...ofResources,
    ...ofMemory.map(({ rate, ...share }) => {
      // What is taken with no JavaScript on the stack is most likely taken by the threads that stay.
      const isOfThreads = threads && !share.source?.stack.some(isProgram);
      return { ...(isOfThreads ? threads : share), bytes: rate, resources: {} };
    }),
  ];
}

/** @param {Share[]} shares */
function totalOf(shares) {
  const entries = shares.flatMap(({ resources }) => Object.entries(resources));
  const resources = [...groupBy(entries, ([name]) => name)].map(([name, some]) => [
    name,
    sum(some.map(([, rate]) => rate)),
  ]);
  const { source } = shares.toSorted((a, b) => b.bytes - a.bytes).find((one) => one.source) ?? {};
  return {
    nativeBytesPerRun: sum(shares.map(({ bytes }) => bytes)),
    ...(source && { nativeStack: source.nativeStack }),
    ...(resources.length > 0 && { resourcesPerRun: Object.fromEntries(resources) }),
  };
}

/**
 * @param {Leak} leak
 * @param {Share[]} shares
 * @param {number} reportedShare Of its bytes outside the heap: those that native code has told V8 about.
 * @returns {Leak}
 */
function charge(leak, shares, reportedShare) {
  const total = totalOf(shares);
  const added = Math.max(0, total.nativeBytesPerRun - reportedShare * leak.externalBytesPerRun);
  return {
    ...leak,
    ...total,
    bytesPerRun: leak.bytesPerRun + added,
    externalBytesPerRun: leak.externalBytesPerRun + added,
  };
}

/**
 * @param {Share[]} shares Of one caller.
 * @param {Sources} sources
 * @param {import('./tracing/files.js').Opening[]} openings
 * @returns {Leak}
 */
function describeAlone(shares, sources, openings) {
  const total = totalOf(shares);
  const [{ source }] = shares;
  const resource = /** @type {keyof typeof RESOURCE_WORDS | undefined} */ (
    Object.keys(total.resourcesPerRun ?? {})[0]
  );
  const { callSite, call, inlined, stack } = attempt(
    () => ({
      stack: source?.stack ?? [],
      ...(source && readNativeCall(sources, source)),
      ...(resource === 'files' &&
        !addonFrameOf(source?.nativeStack ?? []) &&
        lineOfOpenings(sources, openings)),
    }),
    () => ({
      stack: source?.stack ?? [],
      callSite: undefined,
      call: undefined,
      inlined: undefined,
    }),
  );
  const addon = source && addonFrameOf(source.nativeStack);
  const owner = addon && packageOf(addon.module);
  return {
    bytesPerRun: total.nativeBytesPerRun,
    externalBytesPerRun: total.nativeBytesPerRun,
    ...holderFields(memoryHolder((resource ? RESOURCE_WORDS[resource] : PART_WORDS.native).name)),
    alsoHeldBy: [],
    alsoHeldByParts: [],
    kind: resource ? 'handle' : 'native',
    path: [],
    kept: [],
    stack: [...(inlined ? [inlined] : []), ...stack].map(sources.frame),
    ...total,
    ...(callSite && { callSite }),
    ...(owner && { package: owner }),
    advice: nativeAdvice({ resource, addon, library: owner?.name, call }),
  };
}

/**
 * @param {import('../verdict/verdict.js').Decision} decision
 * @param {Described[]} described The leaks on the heap.
 * @param {Partial<import('../verdict/observations').Observations['native']>} sampled
 * @param {Sources} sources
 * @returns {Leak[]}
 */
function withNativeLeaks(decision, described, { series, openings = [] } = {}, sources) {
  const shares = sharesOf(decision, nativeSources(series), described);
  const external = sum(described.map(({ leak }) => leak.externalBytesPerRun));
  const reportedShare = decision.reportedNativeRate / external || 0;
  const alone = groupBy(
    shares.filter(({ owner }) => !owner),
    ({ source, resources }) =>
      JSON.stringify([
        source?.stack.find(isProgram),
        source && addonFrameOf(source.nativeStack)?.symbol,
        // Without any JavaScript, nothing says that memory and a descriptor have one cause.
        !source?.stack.some(isProgram) && source?.kind !== 'threads' && Object.keys(resources),
      ]),
  );
  return [
    ...described.map((one) =>
      charge(
        one.leak,
        shares.filter(({ owner }) => owner === one),
        reportedShare,
      ),
    ),
    ...[...alone.values()].map((some) => describeAlone(some, sources, openings)),
  ];
}

module.exports = { withNativeLeaks };
