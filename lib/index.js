'use strict';
// The public API. lib/types/index.d.ts describes it.
const { heapDelta } = require('./capture/heap-delta.js');
const { forceGC, settle } = require('./capture/memory.js');
const { startSampling } = require('./capture/sampler.js');
const { releaseIds, writeSnapshot } = require('./capture/snapshot.js');
const { startTracking } = require('./capture/tracker.js');
const { diff } = require('./results/diff.js');
const { open } = require('./results/open.js');

/** @type {typeof import('./types').formatTimeline} */
const formatTimeline = (...args) => require('./text/timeline-text.js').formatTimeline(...args);

/** @type {typeof import('./types').findLeaks} */
const findLeaks = (...args) => require('./hunt/find-leaks.js').findLeaks(...args);
/** @type {typeof import('./types').assertNoLeak} */
const assertNoLeak = (...args) => require('./hunt/assertions.js').assertNoLeak(...args);
/** @type {typeof import('./types').assertRetainsAtMost} */
const assertRetainsAtMost = (...args) =>
  require('./hunt/assertions.js').assertRetainsAtMost(...args);
/** @type {typeof import('./types').formatReport} */
const formatReport = (...args) => require('./text/leak-text.js').formatReport(...args);

/** @type {typeof import('./types').arm} */
const arm = (...args) => require('./capture/arm.js').arm(...args);
/** @type {typeof import('./types').redact} */
const redact = (...args) => require('./capture/redaction.js').redact(...args);

module.exports = {
  arm,
  redact,
  findLeaks,
  assertNoLeak,
  assertRetainsAtMost,
  formatReport,
  forceGC,
  settle,
  heapDelta,
  startSampling,
  startTracking,
  writeSnapshot,
  releaseIds,
  open,
  diff,
  formatTimeline,
};
