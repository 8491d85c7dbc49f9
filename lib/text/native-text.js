'use strict';
// What a report says about native memory and other resources. The report page uses this file too.
const { PART_WORDS, RESOURCE_WORDS } = require('./parts.js');
const { bytes, bytesInPeriod, count, period, rate } = require('./units.js');

/** @typedef {import('../types').Leak} Leak */
/** @typedef {import('../types').NativeFrame} NativeFrame */
/** @typedef {keyof typeof RESOURCE_WORDS} Resource */

/** @param {Pick<NativeFrame, 'module'>} frame */
const moduleName = ({ module }) => module.slice(module.lastIndexOf('/') + 1);

const OWNS_NATIVE =
  'Each entry owns native memory, until it is collected, or until it is closed if it has close() or destroy().';

/** Node's and V8's way from JavaScript into a native function. */
const CALL_PLUMBING = /FunctionCallback(Wrapper|Arguments)|HandleApiCall/;

/** @param {Pick<NativeFrame, 'symbol'>} frame Without its result, its parameters and a template's arguments. */
function symbolName({ symbol }) {
  let name = symbol.replaceAll('(anonymous namespace)::', '');
  for (let before; before !== name;) [before, name] = [name, name.replace(/(?<=\w)<[^<>]*>/g, '')];
  return name
    .replace(/(?<!operator)\(.*|::h[\da-f]{16}$/, '')
    .replace(/^(?!<|operator ).* (?=[\w:~]+$)(?<!operator )/, '');
}

/** @param {NativeFrame[]} nativeStack */
const withoutPlumbing = (nativeStack) =>
  nativeStack.filter(({ symbol }, at) => at === 0 || !CALL_PLUMBING.test(symbol));

/**
 * @param {object} facts
 * @param {Resource} [facts.resource]
 * @param {NativeFrame} [facts.addon] The addon's function that took it.
 * @param {string} [facts.library] That addon's package.
 * @param {string} [facts.call] What the user's line calls.
 */
function nativeAdvice({ resource, addon, library, call }) {
  if (!addon) return (resource ? RESOURCE_WORDS[resource] : PART_WORDS.native).advice;
  const where = addon.symbol.startsWith('0x')
    ? `${moduleName(addon)}, at offset ${addon.symbol},`
    : `${symbolName(addon)} in ${moduleName(addon)}`;
  const what = resource ? `${RESOURCE_WORDS[resource].plural}` : 'memory';
  const remedy = library
    ? `Close or free what it returns if ${library} has a way to, or else try its latest version.`
    : 'Change that code, or call the function that closes what it returns.';
  return `${where} takes ${what}${call ? ` for ${call}` : ''} and nothing gives ${resource ? 'them' : 'it'} back. ${remedy}`;
}

/**
 * @param {Pick<Leak, 'resourcesPerRun'>[]} leaks
 * @param {string} unit
 * @returns {string[]} As in `1 Worker`, for the period that rates are told for.
 */
const resourceAmounts = (leaks, unit) =>
  /** @type {Resource[]} */ (Object.keys(RESOURCE_WORDS)).flatMap((resource) => {
    const perRun = leaks.reduce((all, leak) => all + (leak.resourcesPerRun?.[resource] ?? 0), 0);
    const amount = Number(((unit === 'hourly' ? 3600 : 1) * perRun).toPrecision(2));
    const { noun, plural } = RESOURCE_WORDS[resource];
    return amount > 0
      ? `${amount < 10 ? amount : count(amount)} ${amount === 1 ? noun : plural}`
      : [];
  });

/**
 * All that some leaks cost, as in `7.4 MB and 1 Worker per run`.
 * @param {number} bytesPerRun
 * @param {Pick<Leak, 'resourcesPerRun'>[]} leaks
 * @param {string} unit
 */
function describeCost(bytesPerRun, leaks, unit) {
  const resources = resourceAmounts(leaks, unit);
  if (resources.length === 0) return rate(bytesPerRun, unit);
  const amounts = [...(bytesPerRun > 0 ? [bytesInPeriod(bytesPerRun, unit)] : []), ...resources];
  return `${amounts.join(', ').replace(/, (?!.*, )/, ' and ')} ${period(unit)}`;
}

/**
 * @param {Leak} leak One that an earlier release stored has no `nativeBytesPerRun`.
 * @param {string} unit
 * @returns {string | undefined} Nothing unless its bytes are both on the heap and in native code.
 */
function describeParts({ bytesPerRun, externalBytesPerRun, nativeBytesPerRun, path }, unit) {
  if (!nativeBytesPerRun || path.length === 0) return undefined;
  /** @type {[number, string][]} */
  const parts = [
    [nativeBytesPerRun, 'of native memory that its objects own'],
    [externalBytesPerRun - nativeBytesPerRun, 'in Buffers'],
    [bytesPerRun - externalBytesPerRun, 'on the heap'],
  ];
  return parts
    .filter(([value]) => value >= 1)
    .map(([value, where]) => `${bytesInPeriod(value, unit)} ${where}`)
    .join(', ');
}

/** @param {Leak[]} leaks */
const isOfResourcesAlone = (leaks) =>
  leaks.length > 0 &&
  leaks.every(({ path, resourcesPerRun }) => resourcesPerRun && path.length === 0);

/** @param {number} uncollectedBytes */
const describeUncollected = (uncollectedBytes) =>
  `Up to ${bytes(uncollectedBytes)} of native memory was waiting for a garbage collection, which freed it. That is no leak, but it raises RSS: V8 does not count that memory, so it collects late. Make such objects once and use them again, as with an Intl formatter, or close each when its work ends.`;

/**
 * Why native growth has no stack.
 * @param {import('../observe/native-history.js').NativeSeries | undefined} series
 * @param {boolean} canSample
 */
function noteOnMissingStack(series, canSample) {
  if (!canSample)
    return 'There are no native stacks, since those can be sampled only on Linux, on x64 or arm64, and with musl only by the binaries of a release.';
  if (!series || series.at.length < 2)
    return 'There are no native stacks, since too little time or work was left to sample them.';
  const names = series.unseenModules.map((module) => moduleName({ module }));
  return names.length > 0
    ? `The samples of malloc and mmap do not explain the growth outside the heap. ${names.join(', ')} may have an allocator of its own, inside which heapline sees nothing.`
    : 'The samples of malloc and mmap do not explain the growth outside the heap. They miss memory that was mapped earlier and is filled now, and what an allocator of its own hands out inside a library. With musl, they also miss what the C library takes for its caller, as in strdup.';
}

module.exports = {
  OWNS_NATIVE,
  describeCost,
  describeParts,
  describeUncollected,
  isOfResourcesAlone,
  moduleName,
  nativeAdvice,
  noteOnMissingStack,
  symbolName,
  withoutPlumbing,
};
