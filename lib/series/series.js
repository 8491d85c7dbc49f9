'use strict';
// A verdict on stored snapshots. Only one of them is open at a time.
const { counted } = require('../text/units.js');
const { IdCheck } = require('../results/id-check.js');
const { Sources, mapFolders } = require('../source/sources.js');
const { storedTerms } = require('../schedule/stored.js');
const { conclude } = require('../explain/conclusion.js');
const { heapParts } = require('../observe/readings.js');
const { reportOnObserved } = require('../report/observed.js');
const { arrange } = require('./file-order.js');
const { History } = require('../observe/history.js');
const { joinReports } = require('../report/join.js');
const { findLargest } = require('../observe/largest.js');

/**
 * @typedef {object} Means
 * @property {(file: string) => Promise<import('../types').Heap>} open
 * @property {import('../types').JobOptions} job
 * @property {string[] | false | undefined} sourceMaps
 * @property {string[]} ignore
 * @property {(heap: import('../types').Heap, sources: Sources) => Promise<void>} [onLastHeap] After
 *   its report has been written, and before it is closed.
 */

/**
 * @param {import('./file-order.js').Dated[]} files
 * @param {boolean} hasTimes
 * @param {Means & { sources: Sources }} means
 */
async function judgeOne(files, hasTimes, { open, job, sources, ignore, onLastHeap }) {
  const [history, ids] = [new History(), new IdCheck()];
  const ats = files.map(({ ms }, at) =>
    hasTimes ? (Number(ms) - Number(files[0].ms)) / 1000 : at,
  );
  /**
   * @template Result
   * @param {number} position
   * @param {(heap: import('../types').Heap) => Promise<Result> | void} [use]
   */
  async function add(position, use) {
    const heap = await open(files[position].file);
    try {
      await ids.add(files[position].file, heap, job);
      const sharesIds =
        position > 0 && ids.areShared([files[position - 1].file, files[position].file]);
      // Snapshots are often taken after equal amounts of work, however long each took.
      await history.add(heap, { at: ats[position], work: position, sharesIds }, job);
      return /** @type {Result} */ (await use?.(heap));
    } finally {
      heap.close();
    }
  }
  for (let position = 0; position < files.length - 1; position++) await add(position);
  const report = await add(files.length - 1, async (heap) => {
    const terms = storedTerms(history.looks, history.minBytes);
    await history.explain(heap, terms, job);
    const largest = await findLargest(heap, job);
    const { looks, holders, unseenRate } = history;
    // A snapshot does not say how large its heap may get.
    const seen = {
      looks,
      holders,
      parts: heapParts(looks, terms.minBytes),
      heapRoomBytes: Infinity,
    };
    const decision = await conclude(seen, { ...terms, unseenRate }, { sources, ignore });
    const written = await reportOnObserved(decision, seen, { sources, largest });
    await onLastHeap?.(heap, sources);
    return written;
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
