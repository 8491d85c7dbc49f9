'use strict';
// One cause can have several stacks. V8 charges an inlined function to its caller, so a stack gets
// shorter once it is hot; and a function's callees make parts of the objects that it keeps.
const { frameKey } = require('../../source/sources.js');
const { isProgram } = require('../../source/packages.js');

/** @typedef {import('./ledger.js').Maker} Maker */
/** @typedef {import('../../types').Frame} Frame */

/** How many frames apart two makers may be, and still be one cause. */
const MAX_CALL_DISTANCE = 2;
const OWN_EARLY_SAMPLES = 3;

/**
 * The stack that most of the maker's samples have.
 * @param {Maker} maker
 */
function usualStack({ samples }) {
  /** @type {Map<string, { stack: Frame[], count: number }>} */
  const tally = new Map();
  for (const { stack } of [...samples].slice(0, 50)) {
    const key = stack.map(frameKey).join();
    tally.set(key, { stack, count: (tally.get(key)?.count ?? 0) + 1 });
  }
  return [...tally.values()].sort((a, b) => b.count - a.count)[0].stack;
}

/** @type {WeakMap<Frame[], string[]>} */
const keysOfStack = new WeakMap();

/**
 * How many frames outside a stack's maker the function is, or -1.
 * @param {string} key
 * @param {Frame[]} stack
 */
function distanceIn(key, stack) {
  const keys =
    keysOfStack.get(stack) ?? stack.slice(Math.max(0, stack.findIndex(isProgram))).map(frameKey);
  keysOfStack.set(stack, keys);
  return keys.indexOf(key);
}

/** @param {Maker} maker */
const birthsOf = ({ samples }) => [...samples].map((sample) => sample.bornMs);

/**
 * The functions that V8 has inlined into this one, innermost first. They are known by three signs:
 * it is in their stacks, their samples stopped when its own began, and their objects are of its sizes.
 * @param {Maker} maker
 * @param {Maker[]} makers
 * @param {number} intervalMs
 */
function lastInlined(maker, makers, intervalMs) {
  const births = birthsOf(maker);
  // A caller can have had a sample or two of its own before it swallowed its callee.
  const firstMs = births[Math.min(OWN_EARLY_SAMPLES, births.length - 1)];
  const middleMs = Math.max(firstMs, births[births.length >> 1]);
  const sizes = new Set([...maker.samples].map((sample) => sample.objectBytes));
  const stopped = makers.flatMap((other) => {
    const { frame, newest, samples } = other;
    if (!frame || !isProgram(frame) || !newest || newest.bornMs > middleMs) return [];
    const distance = distanceIn(maker.key, newest.stack);
    if (distance <= 0) return [];
    const isAlike = [...samples].some((sample) => sizes.has(sample.objectBytes));
    return [{ other, distance, isAlike, gapMs: firstMs - newest.bornMs }];
  });
  const alike = stopped.filter(({ isAlike }) => isAlike);
  // Optimized code can make several objects as one, so sizes may differ. Then a clean handover will do.
  const nearest = stopped
    .filter(({ gapMs }) => gapMs >= -intervalMs && gapMs <= 12 * intervalMs)
    .sort((a, b) => a.gapMs - b.gapMs);
  return (alike.length > 0 ? alike : nearest.slice(0, 1))
    .sort((a, b) => b.distance - a.distance)
    .map(({ other }) => other);
}

/**
 * V8 inlines in stages, so a function that was inlined can have had others inlined into it before.
 * @param {Maker} maker
 * @param {Iterable<Maker>} makers
 * @param {number} intervalMs
 */
function inlinedMakers(maker, makers, intervalMs) {
  /** @type {Maker[]} */
  const inlined = [];
  for (let rest = [...makers], at = maker; ; at = inlined[0]) {
    const found = lastInlined(at, rest, intervalMs);
    if (found.length === 0) return inlined;
    inlined.unshift(...found);
    rest = rest.filter((other) => other !== maker && !found.includes(other));
  }
}

/**
 * @param {{ key: string, stack: Frame[] }} a
 * @param {{ key: string, stack: Frame[] }} b
 */
const areCallerAndCallee = (a, b) =>
  [distanceIn(a.key, b.stack), distanceIn(b.key, a.stack)].some(
    (distance) => distance >= 0 && distance <= MAX_CALL_DISTANCE,
  );

module.exports = { usualStack, inlinedMakers, areCallerAndCallee };
