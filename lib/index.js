'use strict';
// The public API. lib/types describes it.
const { arm } = require('./capture/arm.js');
const { heapDelta } = require('./capture/heap-delta.js');
const { forceGC, settle } = require('./capture/memory.js');
const { startSampling } = require('./capture/sampler.js');
const { releaseIds, writeSnapshot } = require('./capture/snapshot.js');
const { startTracking } = require('./capture/tracker.js');
const { diff } = require('./results/diff.js');
const { open } = require('./results/open.js');

/** @typedef {typeof import('./types')} Api */

/**
 * A function whose code is loaded when it is first called.
 * @template {keyof Api} Name
 * @param {Name} name
 * @param {() => Pick<Api, Name>} load
 * @returns {Api[Name]}
 */
const lazy = (name, load) =>
  /** @type {any} */ (
    (/** @type {unknown[]} */ ...args) => /** @type {any} */ (load()[name])(...args)
  );

const findLeaks = lazy('findLeaks', () => require('./hunt/find-leaks.js'));
const assertNoLeak = lazy('assertNoLeak', () => require('./hunt/assertions.js'));
const assertRetainsAtMost = lazy('assertRetainsAtMost', () => require('./hunt/assertions.js'));
const measurePeak = lazy('measurePeak', () => require('./hunt/measure-peak.js'));
const assertPeakAtMost = lazy('assertPeakAtMost', () => require('./hunt/measure-peak.js'));
const checkBudget = lazy('checkBudget', () => require('./budget/check.js'));
const assertBudget = lazy('assertBudget', () => require('./budget/check.js'));
const compareProfiles = lazy('compareProfiles', () => require('./budget/compare.js'));
const watch = lazy('watch', () => require('./watch/watcher.js'));
const memoryBreakdown = lazy('memoryBreakdown', () => require('./capture/breakdown.js'));
const redact = lazy('redact', () => require('./capture/redaction.js'));
const exportFile = lazy('exportFile', () => require('./results/export.js'));
const writeReport = lazy('writeReport', () => require('./page/write-report.js'));
const formatReport = lazy('formatReport', () => require('./text/leak-text.js'));
const formatWatchedLeak = lazy('formatWatchedLeak', () => require('./text/watch-text.js'));
const formatBudget = lazy('formatBudget', () => require('./text/budget-text.js'));
const formatTimeline = lazy('formatTimeline', () => require('./text/timeline-text.js'));

// Plain names, so that Node can list them for `import`.
module.exports = {
  forceGC,
  settle,
  heapDelta,
  startSampling,
  startTracking,
  writeSnapshot,
  releaseIds,
  open,
  diff,
  findLeaks,
  assertNoLeak,
  assertRetainsAtMost,
  measurePeak,
  assertPeakAtMost,
  checkBudget,
  assertBudget,
  compareProfiles,
  watch,
  memoryBreakdown,
  arm,
  redact,
  exportFile,
  writeReport,
  formatReport,
  formatWatchedLeak,
  formatBudget,
  formatTimeline,
};
