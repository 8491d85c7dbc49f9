'use strict';
// How much memory a function leaves behind.
const { delay, now } = require('../native/loop.js');
const { checkArgument, checkOptions, is, withDefault } = require('../options.js');
const { settleOrRehearse, usedBytes } = require('./memory.js');

const HEAP_DELTA_RULES = {
  warmup: withDefault(is.integer(0), 0),
  runs: withDefault(is.integer(1), 1),
  idleMs: withDefault(is.number(0, 2 ** 31), 0),
};

const RECOVERED_WITHIN = 0.02;
const RETAINED_OVER = 0.05;
/** V8 gives a function its type feedback after about eight calls. */
const REHEARSALS = 3;

/**
 * A function of its own, so that no frame still holds the last result while memory is read.
 * @param {(i: number) => unknown} fn
 * @param {number} first
 * @param {number} count
 */
async function repeat(fn, first, count) {
  for (let i = first; i < first + count; i++) await fn(i);
}

let isRehearsed = false;

/**
 * @param {() => Promise<void>} work
 */
async function measure(work) {
  const before = await settleOrRehearse(!isRehearsed);
  const startMs = now();
  await work();
  const after = await settleOrRehearse(!isRehearsed);
  return { before, after, elapsedMs: now() - startMs };
}

/** Compiles the measuring code, which would otherwise be counted as the first function's doing. */
async function rehearse() {
  for (let i = 0; i < REHEARSALS && !isRehearsed; i++) await measure(() => repeat(() => {}, 0, 1));
  isRehearsed = true;
}

/** @type {typeof import('../types').heapDelta} */
async function heapDelta(fn, options) {
  checkArgument('heapDelta', 'fn', fn, is.function);
  const { warmup, runs, idleMs } = checkOptions('heapDelta', options, HEAP_DELTA_RULES);
  await rehearse();
  await repeat(fn, 0, warmup);
  const idle = idleMs > 0 ? await measure(() => delay(idleMs)) : undefined;
  const busy = await measure(() => repeat(fn, warmup, runs));

  /** @param {keyof import('../types').Memory} field */
  const idleGrowth = (field) =>
    idle
      ? Math.round(((idle.after[field] - idle.before[field]) * busy.elapsedMs) / idle.elapsedMs)
      : 0;
  /** @param {keyof import('../types').Memory} field */
  const growth = (field) => busy.after[field] - busy.before[field] - idleGrowth(field);
  const bytes = growth('heapBytes') + growth('externalBytes');
  const baselineBytes = usedBytes(busy.before);
  const share = bytes / baselineBytes;
  return {
    bytes,
    bytesPerRun: bytes / runs,
    runs,
    heapBytes: growth('heapBytes'),
    externalBytes: growth('externalBytes'),
    rssBytes: busy.after.rssBytes - busy.before.rssBytes,
    idleBytes: idleGrowth('heapBytes') + idleGrowth('externalBytes'),
    baselineBytes,
    recovered: share <= RECOVERED_WITHIN ? true : share > RETAINED_OVER ? false : null,
  };
}

module.exports = { heapDelta, HEAP_DELTA_RULES };
