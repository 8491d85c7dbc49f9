'use strict';
// The private state of an open heap, which is hidden from users, and the call that queries the
// addon about a heap.
const { codedError } = require('../errors.js');
const { runJob } = require('../native/job.js');
const { native } = require('../native/load.js');
const { rule } = require('../options.js');
const { Words } = require('../privacy/words.js');

/**
 * @typedef {object} Inside
 * @property {import('../native/binding').Handle<'heap'>} handle
 * @property {import('../source/sources.js').Sources} sources
 * @property {string[] | false} sourceMaps
 * @property {(recorded: import('../types').Frame) => import('../types').Frame} toFrame For its
 *   stacks.
 * @property {boolean} [isClosed]
 */

/** @type {WeakMap<object, Inside>} */
const insides = new WeakMap();

/** @type {(heap: object, inside: Inside) => void} */
const setInside = (heap, inside) => void insides.set(heap, inside);
/** @param {object} heap */
const insideOf = (heap) => /** @type {Inside} */ (insides.get(heap));

/** @type {import('../options.js').Rule<import('./heap.js').Heap | undefined>} */
const isHeap = rule('a snapshot or a timeline from open()', (value) => insides.has(value));

/**
 * See src/binding/questions.cpp.
 * @param {object[]} heaps
 * @param {string} question
 * @param {import('../types').JobOptions & Record<string, unknown>} options
 * @returns {Promise<any>}
 */
async function ask(heaps, question, { signal, onProgress, ...args }) {
  if (Number(args.fromMs) > Number(args.toMs)) {
    throw codedError(
      'INVALID_OPTION',
      `fromMs must not be after toMs, but received ${args.fromMs} and ${args.toMs}.`,
    );
  }
  // JSON has no infinity.
  const json = JSON.stringify(args, (_, value) =>
    Math.abs(value) === Infinity ? Math.sign(value) * Number.MAX_SAFE_INTEGER : value,
  );
  const handles = heaps.map((heap) => insideOf(heap).handle);
  return JSON.parse(
    await runJob({ signal, onProgress }, (progress) =>
      native.ask(progress, handles, question, json),
    ),
  );
}

/**
 * @param {object} heap
 * @param {import('../types').JobOptions} [job]
 * @param {import('../source/sources.js').Sources} [sources] That which has named its objects.
 */
function wordsOf(heap, job, sources = insideOf(heap).sources) {
  return Words.of({ heaps: [insideOf(heap).handle], sources: [...sources.restoredNames] }, job);
}

module.exports = { wordsOf, ask, isHeap, insideOf, setInside };
