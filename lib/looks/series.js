'use strict';
// A verdict on stored snapshots. Only one of them is open at a time.
const { counted } = require('../text/units.js');
const { Sources, mapFolders } = require('../source/sources.js');
const { LOOKS } = require('../verdict/policy.js');
const { conclude, writeUp } = require('./conclusion.js');
const { arrange } = require('./file-order.js');
const { History } = require('./history.js');
const { joinReports } = require('./joined-report.js');
const { findLargest } = require('./largest.js');

/**
 * @typedef {object} Means
 * @property {(file: string) => Promise<import('../types').Heap>} open
 * @property {import('../types').JobOptions} job
 * @property {string[] | false | undefined} sourceMaps
 * @property {string[]} ignore
 */

/**
 * @param {import('./file-order.js').Dated[]} files
 * @param {boolean} hasTimes
 * @param {Means & { sources: Sources }} means
 */
async function judgeOne(files, hasTimes, { open, job, sources, ignore }) {
  const history = new History();
  const ats = files.map(({ ms }, at) =>
    hasTimes ? (Number(ms) - Number(files[0].ms)) / 1000 : at,
  );
  const terms = {
    floorBytes: 0,
    minSpan: ats[ats.length - 1] - ats[(ats.length - 1) >> 1],
    areStored: true,
  };
  /** @type {import('./largest.js').Pile[]} */
  let largest = [];
  for (const [position, { file }] of files.entries()) {
    const heap = await open(file);
    try {
      // Snapshots are often taken after equal amounts of work, however long each took.
      await history.add(heap, { at: ats[position], work: position }, job);
      if (position < files.length - 1) continue;
      terms.floorBytes = Math.max(LOOKS.floor.storedBytes, history.floorBytes);
      await history.explain(heap, terms, job);
      largest = await findLargest(heap, job);
    } finally {
      heap.close();
    }
  }
  // A snapshot does not say how large its heap may get.
  const seen = {
    looks: history.looks,
    evidence: history.evidence,
    outside: [],
    heapRoomBytes: Infinity,
  };
  const report = await writeUp(await conclude(seen, terms, { sources, ignore }), seen, {
    sources,
    largest,
  });
  const [pid, threadId] = files[0].source?.split(/[.-]/).map(Number) ?? [];
  if (pid && files.every(({ source }) => source === files[0].source))
    for (const leak of report.leaks) leak.thread = { pid, threadId };
  return report;
}

/**
 * @param {string[]} files Three or more, in any order.
 * @param {Means} means
 * @returns {Promise<import('../types').LeakReport>}
 */
async function judgeSeries(files, means) {
  const { series, leftOut, hasTimes } = arrange(files);
  const sources = new Sources(mapFolders(means.sourceMaps));
  const reports = [];
  for (const some of series) reports.push(await judgeOne(some, hasTimes, { ...means, sources }));
  const leftOutNote = `${counted(leftOut.length, 'file')} of other processes or threads cannot count, since a verdict takes three of each: ${leftOut.join(', ')}.`;
  return joinReports(reports, {
    unit: hasTimes ? 'second' : 'run',
    elapsedMs: hasTimes ? 1000 * Math.max(...reports.map(({ runs }) => runs)) : 0,
    observed: { kind: 'series', files: series.flat().map(({ file }) => file) },
    notes: leftOut.length > 0 ? [leftOutNote] : [],
  });
}

module.exports = { judgeSeries };
