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
  formatTimeline,
};
