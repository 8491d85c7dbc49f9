'use strict';
// Adds to each leak on the heap the native memory and the resources that its objects own. What none
// of them owns becomes a leak of its own.
const { groupBy, sum } = require('../groups.js');
const { attempt } = require('../source/attempt.js');
const { readNativeCall } = require('../source/native-call.js');
const { isProgram, packageOf } = require('../source/packages.js');
const { adviceText } = require('../text/advice-text.js');
const { holderFields, memoryHolder } = require('../text/holder-text.js');
const { OWNS_NATIVE, moduleName, nativeAdvice } = require('../text/native-text.js');
const { PART_WORDS, RESOURCE_WORDS } = require('../text/parts.js');
const { shareOut } = require('./native-shares.js');
const { addonFrameOf, nativeSources } = require('../observe/native-sources.js');
const { lineOfOpenings } = require('./tracing/callers.js');

/** @typedef {import('../types').Leak} Leak */
/** @typedef {import('../observe/native-sources.js').Source} Source */
/** @typedef {import('./native-shares.js').Share} Share */
/** @typedef {import('../source/sources.js').Sources} Sources */
/** @typedef {ReturnType<typeof readNativeCall>} Caller */

const PINS =
  /^(?:napi_create_reference|v8impl::Reference|v8::.*(?:GlobalizeReference|GlobalHandles))/;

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
 * @param {number} reportedRate The part of its rate that native code has told V8 about.
 * @returns {Leak}
 */
function charge(leak, shares, reportedRate) {
  const total = totalOf(shares);
  const added = Math.max(0, total.nativeBytesPerRun - reportedRate);
  const isMostlyNative =
    total.nativeBytesPerRun > (leak.bytesPerRun + added) / 2 && !total.resourcesPerRun;
  return {
    ...leak,
    ...total,
    bytesPerRun: leak.bytesPerRun + added,
    externalBytesPerRun: leak.externalBytesPerRun + added,
    ...(isMostlyNative && !leak.advice && { advice: OWNS_NATIVE }),
  };
}

/** @type {(sources: Sources, source: Source | undefined) => Caller} */
const callerOf = (sources, source = { kind: 'malloc', rate: 0, stack: [], nativeStack: [] }) =>
  attempt(
    () => readNativeCall(sources, source),
    () => ({ stack: source.stack }),
  );

/**
 * Gives a leak of WebAssembly memory the call that made it grow. The stack that V8 records is only that
 * of the code which next asked for the memory's buffer.
 * @param {Leak} leak
 * @param {Source | undefined} growth
 * @param {Sources} sources
 * @returns {Leak}
 */
function withCallThatGrows(leak, growth, sources) {
  const { callSite, call, stack } = callerOf(sources, growth);
  if (!callSite) return leak;
  const isBetter = call !== undefined || !leak.callSite;
  return { ...leak, stack: stack.map(sources.frame), ...(isBetter && { callSite }) };
}

/**
 * Names the addon that pins a leak's objects. Each strong reference takes a little memory, and so
 * has native samples.
 * @param {Leak} leak
 * @param {Source[]} found
 * @param {Sources} sources
 * @returns {Leak}
 */
function withAddonThatPins(leak, found, sources) {
  const source = found.find(
    ({ nativeStack }) =>
      addonFrameOf(nativeStack) && nativeStack.some(({ symbol }) => PINS.test(symbol)),
  );
  const addon = source && addonFrameOf(source.nativeStack);
  if (!addon) return leak;
  const { callSite, call } = callerOf(sources, source);
  const [owner, name] = [packageOf(addon.module), moduleName(addon)];
  return {
    ...leak,
    ...holderFields({ ...leak.holderParts, segments: [{ kind: 'pinnedBy', name }] }),
    nativeStack: source.nativeStack,
    ...(callSite && { callSite }),
    ...(owner && { package: owner }),
    advice: adviceText({ pattern: 'pinned', library: owner?.name ?? name, call }),
  };
}

/**
 * @param {(Share & { caller: Caller })[]} shares Of one line.
 * @param {Sources} sources
 * @returns {Leak}
 */
function describeAlone(shares, sources) {
  const total = totalOf(shares);
  const [{ source, caller }] = shares;
  const resource = /** @type {keyof typeof RESOURCE_WORDS | undefined} */ (
    Object.keys(total.resourcesPerRun ?? {})[0]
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
    stack: caller.stack.map(sources.frame),
    ...total,
    ...(caller.callSite && { callSite: caller.callSite }),
    ...(owner && { package: owner }),
    advice: nativeAdvice({ resource, addon, library: owner?.name, call: caller.call }),
  };
}

/**
 * @param {Share[]} shares Those without an owner.
 * @param {Sources} sources
 * @param {import('../threads/tracing/files.js').Opening[]} openings
 */
function leaksWithoutHolder(shares, sources, openings) {
  const traced = attempt(
    () => lineOfOpenings(sources, openings),
    () => undefined,
  );
  const placed = shares.map((share) => {
    const { source, resources } = share;
    const addon = source && addonFrameOf(source.nativeStack);
    const isTraced = resources.files && !addon && source?.kind !== 'threads';
    const caller = (isTraced && traced) || callerOf(sources, source);
    const { file, line, column } = caller.callSite ?? caller.stack.find(isProgram) ?? {};
    // Without any JavaScript, all that one addon takes is most likely for one kind of work.
    const cause = file
      ? [file, line, column, addon?.module]
      : (addon?.module ?? source?.kind ?? Object.keys(resources));
    return { ...share, caller, key: JSON.stringify(cause) };
  });
  return [...groupBy(placed, ({ key }) => key).values()].map((some) =>
    describeAlone(some, sources),
  );
}

/**
 * @param {import('../verdict/verdict.js').Decision} decision
 * @param {import('./symptoms.js').Described[]} described The leaks on the heap.
 * @param {Partial<import('../observe/driven/record.js').Record['native']>} sampled
 * @param {Sources} sources
 * @returns {Leak[]}
 */
function withNativeLeaks(decision, described, { series, openings = [] } = {}, sources) {
  const found = nativeSources(series);
  const wasm = found.find(({ kind }) => kind === 'wasm');
  const external = sum(described.map(({ leak }) => leak.externalBytesPerRun));
  const reportedShare = external > 0 ? decision.reportedNativeRate / external : 0;
  const holders = described.map((one) => ({
    ...one,
    reportedRate: reportedShare * one.leak.externalBytesPerRun,
  }));
  const byOwner = groupBy(
    shareOut(
      decision,
      found,
      holders.toSorted((a, b) => Number(!a.leak.callSite) - Number(!b.leak.callSite)),
    ),
    ({ owner }) => owner,
  );
  return [
    ...holders.map((one) => {
      const leak = charge(one.leak, byOwner.get(one) ?? [], one.reportedRate);
      if (one.pattern === 'pinned') return withAddonThatPins(leak, found, sources);
      return one.pattern === 'wasm' ? withCallThatGrows(leak, wasm, sources) : leak;
    }),
    ...leaksWithoutHolder(byOwner.get(undefined) ?? [], sources, openings),
  ];
}

module.exports = { withNativeLeaks };
