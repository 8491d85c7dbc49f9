'use strict';
// Checks for any test runner. The matchers are built on them.
const { HEAP_DELTA_RULES, heapDelta } = require('../capture/heap-delta.js');
const { settle } = require('../capture/memory.js');
const { startTracking } = require('../capture/tracker.js');
const { codedError } = require('../errors.js');
const { checkArgument, checkOptions, is, rule, withDefault } = require('../options.js');
const { withoutData } = require('../privacy/without-data.js');
const { wordsOf } = require('../results/questions.js');
const { annotationsOf } = require('../text/annotations.js');
const { formatReport } = require('../text/leak-text.js');
const { formatPath } = require('../text/path-text.js');
const { clip } = require('../text/printable.js');
const { indent, palette } = require('../text/terminal.js');
const { bytes, count, counted } = require('../text/units.js');
const { findLeaks } = require('./find-leaks.js');
const { runInLanes } = require('./lanes.js');
const { withHuntLock } = require('./lock.js');

/** @typedef {import('../types').RetentionLimit} RetentionLimit */
/** @typedef {{ isWithin: boolean, message: string }} Retention */

const isLimit = is.either(
  is.number(0),
  rule('{ instancesOf: a named class or its name, count }', (value) => {
    const name = value?.instancesOf?.name ?? value?.instancesOf;
    return typeof name === 'string' && name !== '' && is.integer(0).accepts(value.count);
  }),
);

/** @param {import('../types').LeakReport} report */
const failureText = (report) => formatReport(report, { colour: false }) + annotationsOf(report);

/** @param {import('../types').LeakReport} report */
function failureOf(report) {
  const error = codedError(
    report.verdict === 'leak' ? 'LEAK' : 'INCONCLUSIVE',
    failureText(report),
  );
  // Hidden, or runners would print all of it below the message.
  return Object.defineProperty(error, 'report', { value: report });
}

/** @type {typeof import('../types').assertNoLeak} */
async function assertNoLeak(run, options) {
  const report = await findLeaks(run, options);
  if (report.verdict !== 'clean') throw failureOf(report);
}

/**
 * @param {import('../types').Run} fn
 * @param {number} limit
 * @param {Required<import('../types').RetentionOptions>} options
 * @returns {Promise<Retention>}
 */
async function checkBytes(fn, limit, { strings: _, ...options }) {
  const delta = await heapDelta(fn, options);
  const parts = `${bytes(delta.heapBytes)} on the heap, ${bytes(delta.externalBytes)} outside it`;
  return {
    isWithin: delta.bytes <= limit,
    message: `${counted(delta.runs, 'run')} retained ${counted(delta.bytes, 'byte')} (${parts}), and the limit is ${count(limit)}.`,
  };
}

/**
 * @param {import('../types').Run} fn
 * @param {Exclude<RetentionLimit, number>} limit
 * @param {Required<import('../types').RetentionOptions>} options
 * @returns {Promise<Retention>}
 */
async function checkInstances(fn, { instancesOf, count: most }, { warmup, runs, strings }) {
  const name = typeof instancesOf === 'string' ? instancesOf : instancesOf.name;
  await runInLanes(0, warmup, 1, fn);
  const tracker = startTracking({ stacks: false, intervalMs: 2 ** 31 });
  let recording;
  try {
    await runInLanes(warmup, runs, 1, fn);
    await settle();
    recording = await tracker.stop();
    const classes = (await recording.classes({ fromMs: 0 })).filter((row) => row.name === name);
    const survivors = classes.reduce((total, row) => total + row.count, 0);
    let message = `${counted(survivors, 'instance')} of ${clip(name, 80)} survived ${counted(runs, 'run')}, and the limit is ${count(most)}.`;
    if (survivors > 0) {
      const [{ id }] = await recording.instances({ classKey: classes[0].key, fromMs: 0, limit: 1 });
      const path = await recording.pathTo(id);
      const shown = strings ? path : withoutData(path, await wordsOf(recording));
      message += ` One is kept by:\n${indent(formatPath(shown, palette(false), false))}`;
    }
    return { isWithin: survivors <= most, message };
  } finally {
    tracker.discard();
    recording?.close();
  }
}

/**
 * @param {string} caller
 * @param {import('../types').Run} fn
 * @param {RetentionLimit} limit
 * @param {unknown} options
 */
function checkRetention(caller, fn, limit, options) {
  checkArgument(caller, 'fn', fn, is.function);
  checkArgument(caller, 'the limit', limit, isLimit);
  const checked = checkOptions(caller, options, {
    ...HEAP_DELTA_RULES,
    strings: withDefault(is.boolean, false),
  });
  return withHuntLock(undefined, () =>
    typeof limit === 'number' ? checkBytes(fn, limit, checked) : checkInstances(fn, limit, checked),
  );
}

/** @type {typeof import('../types').assertRetainsAtMost} */
async function assertRetainsAtMost(fn, limit, options) {
  const { isWithin, message } = await checkRetention('assertRetainsAtMost', fn, limit, options);
  if (!isWithin) throw codedError('RETAINED', message);
}

module.exports = { assertNoLeak, assertRetainsAtMost, checkRetention, failureOf, failureText };
