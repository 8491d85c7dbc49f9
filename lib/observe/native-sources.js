'use strict';
// Which native stacks keep gaining, from readings of the samples that have not been freed.
const { groupBy, sum } = require('../groups.js');
const { isProgram } = require('../text/whose-code.js');
const { totalRate, slopeOf } = require('../verdict/curve.js');
const { sustainedRate } = require('../verdict/gains.js');
const { JUDGE } = require('../verdict/policy.js');

/** @typedef {import('./native-history.js').NativeSeries} NativeSeries */
/** @typedef {NativeSeries['stacks'][number]} Stack */
/** @typedef {Pick<Stack, 'kind' | 'nativeStack' | 'stack'> & { rate: number }} Source */

/** The frames that only pass a request for memory on, and are left off the top of a stack. */
const ALLOCATOR = {
  modules: /\/lib(c|stdc\+\+|c\+\+|gcc_s)[.-][^/]*$/,
  symbols:
    /^(?:[\w:<>, *&]+ )?(?:operator new|std::|__gnu_cxx::|<?(?:alloc|core)::|__r(?:ust|dl)_|uv__\w*alloc|uprv_\w*alloc|CRYPTO_\w*alloc)/,
};
/** A Buffer's contents are counted with the object that has them. */
const BUFFER = /ArrayBufferAllocator::|BackingStore::(Try)?Allocate/;

/** @param {import('../types').NativeFrame} frame */
const isAllocator = ({ symbol, module }) =>
  ALLOCATOR.modules.test(module) || ALLOCATOR.symbols.test(symbol);

/** @param {Stack['nativeStack']} nativeStack */
const withoutAllocator = (nativeStack) =>
  nativeStack.slice(
    Math.max(
      0,
      nativeStack.findIndex((frame) => !isAllocator(frame)),
    ),
  );

/** @param {Stack['nativeStack']} nativeStack The function that an addon's author would look at. */
const addonFrameOf = (nativeStack) =>
  nativeStack.find((frame) => frame.module.endsWith('.node') && !isAllocator(frame));

/** @param {Pick<Stack, 'kind'>} stack */
const isMemory = ({ kind }) => kind === 'malloc' || kind === 'mapping';

/**
 * The stacks' total at three readings. The first is taken after some work, so that memory which is
 * only freed and taken again is in it already, and does not look like a gain.
 * @param {NativeSeries} series
 * @param {Stack[]} stacks
 * @returns {import('../verdict/curve.js').Point[]} At the first reading, the middle one and the last.
 */
const levelsOf = ({ at }, stacks) =>
  [0, Math.floor((at.length - 1) / 2), at.length - 1].map((reading) => ({
    at: at[reading],
    bytes: sum(stacks.map(({ levels }) => levels[reading])),
  }));

/** @param {NativeSeries} series Each stack that has gained, with its own rate. */
const gainsOf = (series) =>
  series.stacks
    .filter(({ nativeStack }) => !nativeStack.some(({ symbol }) => BUFFER.test(symbol)))
    .map((stack) => ({ ...stack, rate: slopeOf(levelsOf(series, [stack])) }));

/**
 * The stacks of one function of an addon, called from one function of the program, are one source.
 * @param {NativeSeries | undefined} series
 * @returns {Source[]} Those that gained in both halves of the time. Heaviest first.
 */
function nativeSources(series) {
  if (!series || series.at.length < 2) return [];
  const groups = groupBy(gainsOf(series), ({ kind, stack, nativeStack }) => {
    const caller = stack.find(isProgram);
    return JSON.stringify([kind, caller, addonFrameOf(nativeStack)?.symbol]);
  });
  const sources = [...groups.values()].map((stacks) => {
    const [{ kind, stack, nativeStack }] = stacks.sort((a, b) => b.rate - a.rate);
    const levels = levelsOf(series, stacks);
    const hasSamples = sum(stacks.map(({ samples }) => samples)) >= JUDGE.minSamples / 2;
    const halves = [1, 2].map((end) => ({
      span: levels[end].at - levels[end - 1].at,
      bytes: levels[end].bytes - levels[end - 1].bytes,
    }));
    // Samples are too few to show a slowdown, so the halves may come in either order.
    const isSteady =
      series.at.length === 2 ||
      [halves, halves.toReversed()].some((parts) => sustainedRate(parts) > 0);
    const rate = slopeOf(levels);
    return { kind, rate, stack, nativeStack: withoutAllocator(nativeStack), hasSamples, isSteady };
  });
  const steady = sources.filter(({ hasSamples, isSteady }) => hasSamples && isSteady);
  // A vector that doubles is one block, which gains in a single step.
  const [heaviest] = sources.filter(isMemory).sort((a, b) => b.rate - a.rate);
  const isStore = heaviest?.rate > totalRate(steady.filter(isMemory)) / JUDGE.partShare;
  return [...steady, ...(isStore && !steady.includes(heaviest) ? [heaviest] : [])]
    .filter(({ rate }) => rate > 0)
    .sort((a, b) => b.rate - a.rate);
}

/**
 * What the samples of some kinds stood for, at the first reading, the middle one and the last.
 * @param {NativeSeries | undefined} series
 * @param {Stack['kind'][]} kinds
 */
const sampledCurve = (series, kinds) =>
  series && series.at.length >= 3
    ? levelsOf(
        series,
        gainsOf(series).filter(({ kind }) => kinds.includes(kind)),
      )
    : [];

/** @param {NativeSeries | undefined} series What the samples of memory stood for, at each reading. */
function sampledTotals(series) {
  const stacks = series ? gainsOf(series).filter(isMemory) : [];
  return (series?.at ?? []).map((_, at) => ({
    bytes: sum(stacks.map(({ levels }) => levels[at])),
  }));
}

module.exports = { addonFrameOf, gainsOf, isMemory, nativeSources, sampledCurve, sampledTotals };
