'use strict';
// A sampling profile that is also a timeline: its samples are numbered, and each interval has the
// number of its last sample.
const { checkOptions, is, withDefault } = require('../options.js');
const { countWhile } = require('../sorted.js');
const { chargedFrame, stackOf } = require('./call-tree.js');
const { RANGE_RULES } = require('./heap.js');
const { Profile, contentsOf } = require('./profile.js');

/** @typedef {import('../types').SampledRecording} PublicRecording */
/** @typedef {import('./call-tree.js').Call} Call */
/** @typedef {{ endMs: number, lastOrdinal: number, allocatedBytes: number, externalAllocatedBytes: number, label?: string }} SampledInterval */

/** @type {WeakMap<object, SampledInterval[]>} */
const intervalsOf = new WeakMap();

/**
 * Calls `visit` for each sample that has an interval.
 * @param {SampledInterval[]} intervals
 * @param {number[]} samples
 * @param {(interval: number, callId: number, bytes: number, objectBytes: number) => void} visit
 */
function eachDatedSample(intervals, samples, visit) {
  for (let at = 0; at < samples.length; at += 4) {
    const interval = countWhile(intervals, ({ lastOrdinal }) => lastOrdinal < samples[at + 2]);
    if (interval < intervals.length) visit(interval, samples[at], samples[at + 1], samples[at + 3]);
  }
}

/**
 * @param {SampledInterval[]} intervals
 * @param {number[]} samples
 * @returns {import('../types').Interval[]}
 */
function estimateTimeline(intervals, samples) {
  const live = intervals.map(() => 0);
  eachDatedSample(intervals, samples, (interval, _, bytes) => (live[interval] += bytes));
  return intervals.map(({ endMs, label, allocatedBytes, externalAllocatedBytes }, at) => ({
    startMs: intervals[at - 1]?.endMs ?? 0,
    endMs,
    ...(label !== undefined && { label }),
    allocatedBytes: Math.max(allocatedBytes, live[at]),
    liveBytes: live[at],
    externalAllocatedBytes,
    externalLiveBytes: 0,
    estimated: true,
  }));
}

/** @implements {PublicRecording} */
class SampledRecording extends Profile {
  #samples;

  /** @param {ConstructorParameters<typeof Profile>} args */
  constructor(...args) {
    super(...args);
    intervalsOf.set(this, args[0].notes?.intervals ?? []);
    this.#samples = args[0].samples;
  }

  get #intervals() {
    return /** @type {SampledInterval[]} */ (intervalsOf.get(this));
  }

  timeline() {
    return estimateTimeline(this.#intervals, this.#samples);
  }

  /**
   * @template Key
   * @param {{ fromMs?: number, toMs?: number, limit?: number }} options
   * @param {(call: Call) => Key} keyOf
   */
  #rank({ fromMs = -Infinity, toMs = Infinity, limit }, keyOf) {
    const intervals = this.#intervals;
    const calls = new Map(contentsOf(this).calls.map((call) => [call.id, call]));
    /** @type {Map<Key, import('../types').Survivors>} */
    const totals = new Map();
    eachDatedSample(intervals, this.#samples, (at, callId, bytes, objectBytes) => {
      const call = calls.get(callId);
      if (!call || intervals[at].endMs <= fromMs || (intervals[at - 1]?.endMs ?? 0) >= toMs) return;
      const total = totals.get(keyOf(call)) ?? { liveBytes: 0, liveCount: 0 };
      total.liveBytes += bytes;
      total.liveCount += objectBytes && bytes / objectBytes;
      totals.set(keyOf(call), total);
    });
    for (const total of totals.values()) total.liveCount = Math.round(total.liveCount);
    return [...totals].sort((a, b) => b[1].liveBytes - a[1].liveBytes).slice(0, limit);
  }

  /** @type {PublicRecording['allocations']} */
  async allocations(options) {
    const checked = checkOptions('recording.allocations', options, {
      limit: is.limit,
      ...RANGE_RULES,
    });
    return this.#rank(checked, chargedFrame).map(([frame, total]) => ({ ...frame, ...total }));
  }

  /** @type {PublicRecording['stacks']} */
  async stacks(options) {
    const checked = checkOptions('recording.stacks', options, {
      limit: withDefault(is.limit, 100),
      ...RANGE_RULES,
    });
    return this.#rank(checked, (call) => call).map(([call, total]) => ({
      stack: stackOf(call),
      ...total,
    }));
  }
}

/** @type {(...args: ConstructorParameters<typeof Profile>) => Profile} */
const toProfile = (...args) => new (args[0].notes?.intervals ? SampledRecording : Profile)(...args);

module.exports = { toProfile, estimateTimeline, eachDatedSample, intervalsOf };
