'use strict';
const fs = require('node:fs');
const { codedError } = require('../errors.js');
const { mapFolders } = require('../source/sources.js');
const { formatRecords } = require('../text/peak-text.js');
const { formatHeapSummary } = require('../text/heap-text.js');
const { formatProfile } = require('../text/profile-text.js');
const { formatTimeline } = require('../text/timeline-text.js');
const { act, parse, withSourceMaps } = require('./command.js');
const { openAny } = require('./inputs.js');

/** @typedef {{ filter?: string, from?: number, to?: number, top?: number, objects?: boolean }} Options */

const DEFAULT_ROWS = 15;
const BREAKDOWN_ROWS = 5;

/**
 * @param {import('../types').Heap} heap
 * @param {import('../types').Suspect} suspect
 * @param {import('../types').JobOptions} job
 */
const breakdownOf = (heap, { id }, job) =>
  heap.select(`@${id}`).breakdown({ limit: BREAKDOWN_ROWS, ...job });

/**
 * @param {import('../types').Profile & Partial<import('../types').SampledRecording>} profile
 * @param {Options} options
 * @returns {import('./command.js').Outcome}
 */
function summarizeProfile(profile, { filter = '', from, to, top = 10 }) {
  if (from !== undefined || to !== undefined) {
    throw codedError(
      'NO_TIMELINE',
      'A time range needs a timeline, but this is a sampling profile. Leave out --from and --to.',
    );
  }
  const costs = profile
    .top(Infinity)
    .filter((cost) => cost.functionName.toLowerCase().includes(filter.toLowerCase()))
    .slice(0, top);
  const { file: _, ...facts } = profile;
  const timeline = profile.timeline?.();
  return {
    data: { ...facts, top: costs, timeline },
    text: () => (timeline ? `${formatTimeline(timeline)}\n\n` : '') + formatProfile(profile, costs),
  };
}

/**
 * @param {import('../types').Heap} heap
 * @param {string} file
 * @param {Options} options
 * @param {import('./command.js').Context} context
 * @returns {Promise<import('./command.js').Outcome>}
 */
async function summarizeHeap(heap, file, { filter, from, to, top, objects }, { job, paint }) {
  const range = { fromMs: from, toMs: to, ...job };
  const { kind, nodeCount, edgeCount, totalBytes } = heap;
  const all = await heap.classes({ filter, locations: true, ...range });
  const located = all.slice(0, top ?? DEFAULT_ROWS);
  const classes = located.map(({ location, ...row }) => row);
  const isNarrowed = filter !== undefined || from !== undefined || to !== undefined;
  /** @type {import('../text/heap-text.js').HeapSummary} */
  const data = {
    kind,
    nodeCount,
    edgeCount,
    totalBytes,
    suspects: await heap.suspects(job),
    waste: await heap.waste({ limit: top, ...job }),
    classCount: all.length,
    classes,
  };
  const [first] = data.suspects;
  if (first) data.breakdown = await breakdownOf(heap, first, job);
  if (objects || filter !== undefined) {
    const lists = await Promise.all(
      classes.slice(0, 3).map(({ key }) => heap.instances({ classKey: key, limit: 5, ...range })),
    );
    data.objects = lists.flat();
  }
  if (kind === 'timeline') {
    const recording = /** @type {import('../types').Recording} */ (heap);
    data.timeline = recording
      .timeline()
      .filter(({ startMs, endMs }) => endMs > (from ?? 0) && startMs < (to ?? Infinity));
    data.hasGreyBars = recording.hasGreyBars;
    if (heap.hasStacks)
      data.allocations = await recording.allocations({ ...range, limit: top ?? DEFAULT_ROWS });
  }
  const shown = { ...data, classes: located };
  return {
    data,
    text: () =>
      formatHeapSummary(isNarrowed ? { ...shown, suspects: [], waste: [] } : shown, file, paint),
  };
}

/** @type {(args: string[], options: Options, context: import('./command.js').Context) => Promise<import('./command.js').Outcome>} */
async function summarize([file], options, context) {
  if (fs.statSync(file, { throwIfNoEntry: false })?.isDirectory()) {
    const how = { sourceMaps: mapFolders(context.sourceMaps), signal: context.signal };
    const records = await require('../run/read-records.js').readRecords(file, how);
    return {
      data: { kind: 'records', peak: records[0].peak, records },
      text: () => formatRecords(records, context.paint),
    };
  }
  const opened = await openAny(file, context);
  return opened.kind === 'profile'
    ? summarizeProfile(opened, options)
    : summarizeHeap(opened, file, options, context);
}

/** @param {import('commander').Command} program */
function addTo(program) {
  const command = program
    .command('summary')
    .description(
      'where memory piles up, what is wasted, the classes, the timeline and the top allocators',
    )
    .argument('<file>', 'a .heapsnapshot, .heaptimeline or .heapprofile, or the folder of a record')
    .option('--filter <text>', 'only classes or functions with this in their name')
    .option(
      '--from <time>',
      'only objects born from this time of a timeline, such as 1.5s',
      parse.duration,
    )
    .option('--to <time>', 'only objects born until this time', parse.duration)
    .option('--top <count>', 'how many rows to show (default: 15)', parse.count)
    .option('--objects', 'also list the largest objects of the first classes, with their ids');
  act(withSourceMaps(command), summarize);
}

module.exports = { addTo, summarize };
