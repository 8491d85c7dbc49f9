'use strict';
// The aggregates of a timeline that has no heap: a watcher's, a sampled one, or a running
// tracker's.
const { OWN_FOLDER } = require('../native/own-folder.js');
const { condense } = require('../text/intervals.js');
const { contentsOf } = require('../results/profile.js');
const { chargedFrame } = require('../results/call-tree.js');
const { eachDatedSample, intervalsOf } = require('../results/sampled-recording.js');
const { makerOf } = require('../source/packages.js');
const { FrameTable } = require('./frame-table.js');
const { MAX_BARS, bytesOf } = require('./heap-data.js');

/** @typedef {{ interval: number, frame: import('../types').Frame, bytes: number }} Share */

/**
 * @param {import('../types').Interval[]} intervals
 * @param {Share[]} shares
 * @param {number} maxRows
 * @returns {import('./page').IntervalsPage}
 */
function gather(intervals, shares, maxRows) {
  const { bars, barOfInterval } = condense(
    intervals.map((interval) => ({ ...interval, stacks: undefined })),
    MAX_BARS,
  );
  const table = new FrameTable();
  /** @type {Map<number, number>[]} By frame, then by bar. */
  const totals = [];
  for (const { interval, frame, bytes } of shares) {
    if (frame.file.startsWith(OWN_FOLDER)) continue;
    const own = (totals[table.positionOf(frame)] ??= new Map());
    own.set(barOfInterval[interval], (own.get(barOfInterval[interval]) ?? 0) + bytes);
  }
  /** @type {import('./page').FunctionData[]} */
  const functions = totals.map((own, frame) => ({
    frame,
    bars: [...own].map(([bar, bytes]) => [bar, 0, bytes]),
  }));
  return {
    kind: 'intervals',
    bars,
    frames: table.frames,
    functions: functions.sort((a, b) => bytesOf(b) - bytesOf(a)).slice(0, maxRows),
  };
}

/**
 * @param {import('../types').Interval[]} intervals
 * @param {number} maxRows
 */
function intervalsData(intervals, maxRows) {
  const shares = intervals.flatMap(({ stacks = [] }, interval) =>
    stacks
      .filter(({ stack }) => stack.length > 0)
      .map(({ stack, liveBytes }) => ({
        interval,
        frame: makerOf(stack) ?? stack[0],
        bytes: liveBytes,
      })),
  );
  return gather(intervals, shares, maxRows);
}

/**
 * Undefined for a profile that is no timeline.
 * @param {import('../types').Profile & Partial<import('../types').SampledRecording>} profile
 * @param {number} maxRows
 */
function sampledTimelineData(profile, maxRows) {
  if (!profile.timeline) return undefined;
  const { calls, samples } = contentsOf(profile);
  const frames = new Map(calls.map((call) => [call.id, chargedFrame(call)]));
  /** @type {Share[]} */
  const shares = [];
  eachDatedSample(intervalsOf.get(profile) ?? [], samples, (interval, callId, bytes) => {
    const frame = frames.get(callId);
    if (frame) shares.push({ interval, frame, bytes });
  });
  return gather(profile.timeline(), shares, maxRows);
}

module.exports = { intervalsData, sampledTimelineData };
