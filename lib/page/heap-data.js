'use strict';
// The aggregates of a snapshot or a timeline.
const { OWN_FOLDER } = require('../native/own-folder.js');
const { condense } = require('../text/intervals.js');
const { ask, insideOf } = require('../results/questions.js');
const { restorePath } = require('../source/path-names.js');
const { FrameTable } = require('./frame-table.js');

/** @typedef {import('../types').Frame} Frame */
/** @typedef {import('./page').BarShares} BarShares */
/**
 * See src/core/analysis/overview.h.
 * @typedef {object} Overview
 * @property {(Pick<import('./page').ClassData, 'paths' | 'bars'> & { stacks: (import('./page').Share & { stack: Frame[] })[], own: import('./page').HeapPage['own'] })[]} classes
 * @property {{ frame: Frame, bars: BarShares }[]} functions
 */

const MAX_BARS = 120;
const MAX_STACK_FRAMES = 64;

/** @param {{ bars: BarShares }} row */
const bytesOf = ({ bars }) => bars.reduce((total, share) => total + share[2], 0);

/**
 * @param {import('../types').Heap} heap
 * @param {number} maxRows
 * @param {import('../types').JobOptions} job
 * @returns {Promise<import('./page').HeapPage>}
 */
async function heapData(heap, maxRows, job) {
  const recording =
    heap.kind === 'timeline' ? /** @type {import('../types').Recording} */ (heap) : undefined;
  const { bars, barOfInterval } = condense(recording?.timeline() ?? [], MAX_BARS);
  const all = await heap.classes({ ...job, locations: true, fromMs: recording && 0 });
  // A class can matter for what it keeps alive, or for its own size.
  const bySelf = [...all].sort((a, b) => b.selfBytes - a.selfBytes).slice(0, maxRows / 2);
  const classes = [...new Set([...all.slice(0, maxRows / 2), ...bySelf, ...all])].slice(0, maxRows);
  /** @type {Overview} */
  const overview = await ask([heap], 'overview', {
    classKeys: classes.map((row) => row.key),
    barOfInterval,
    ownFolder: OWN_FOLDER,
    ...job,
  });
  const { sources, toFrame } = insideOf(heap);
  const table = new FrameTable();
  /** @param {Frame} frame */
  const positionOf = (frame) => table.positionOf(toFrame(frame));
  const listed = classes.flatMap(({ name, location, count, selfBytes, retainedBytes }, at) => {
    const { paths, stacks, bars, own } = overview.classes[at];
    if (own.count === count) return [];
    return {
      name,
      location,
      count: count - own.count,
      selfBytes: selfBytes - own.bytes,
      retainedBytes,
      bars,
      paths: paths.map((row) => ({ ...row, path: restorePath(sources, row.path) })),
      stacks: stacks.map((row) => ({
        ...row,
        stack: row.stack.slice(0, MAX_STACK_FRAMES).map(positionOf),
      })),
    };
  });
  /** @param {'count' | 'bytes'} field */
  const sumOfOwn = (field) => overview.classes.reduce((sum, { own }) => sum + own[field], 0);
  return {
    kind: 'heap',
    totalBytes: heap.totalBytes,
    nodeCount: heap.nodeCount,
    suspects: await heap.suspects(job),
    waste: await heap.waste(job),
    classCount: all.length - (classes.length - listed.length),
    classes: listed,
    own: { count: sumOfOwn('count'), bytes: sumOfOwn('bytes') },
    bars,
    hasGreyBars: recording?.hasGreyBars ?? false,
    hasSampledStacks: recording?.hasSampledStacks ?? false,
    functions: overview.functions
      .sort((a, b) => bytesOf(b) - bytesOf(a))
      .slice(0, maxRows)
      .map(({ frame, bars }) => ({ frame: positionOf(frame), bars })),
    frames: table.frames,
  };
}

module.exports = { heapData, bytesOf, MAX_BARS };
