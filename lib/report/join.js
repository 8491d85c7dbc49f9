'use strict';
// One report for several threads or processes.
const { REPORT_VERSION } = require('./stored.js');
const { sum } = require('../groups.js');
const { inWordsOf } = require('../text/reason-text.js');

/** @typedef {import('../types').LeakReport} LeakReport */

const MOST_LARGEST = 5;
const SEVERITY = { clean: 0, inconclusive: 1, leak: 2 };

/**
 * Ranks reports with one verdict. Clean ones go by their heap, so that a launcher comes after the
 * process that did the work.
 * @param {Pick<LeakReport, 'verdict' | 'bytesPerRun' | 'curve'>} report
 */
const weightOf = ({ verdict, bytesPerRun, curve }) =>
  verdict === 'clean' ? Math.max(0, ...curve.map(({ bytes }) => bytes)) : bytesPerRun;

/**
 * The worst gives the verdict, its reason and the curve.
 * @param {Array<Omit<LeakReport, 'unit' | 'elapsedMs' > & { node?: string }>} reports Each with the version of Node that had its heap, if that is known.
 * @param {Pick<LeakReport, 'unit' | 'elapsedMs' | 'observed' | 'notes'> & Partial<LeakReport>} whole
 * @returns {LeakReport}
 */
function joinReports(reports, whole) {
  const [{ node: _, ...worst }] = reports.toSorted(
    (a, b) => SEVERITY[b.verdict] - SEVERITY[a.verdict] || weightOf(b) - weightOf(a),
  );
  const leaks = reports.flatMap((one) => one.leaks).sort((a, b) => b.bytesPerRun - a.bytesPerRun);
  // The Node that reads a heap need not be the one that had it.
  for (const { leaks: own, node } of whole.observed ? reports : [])
    for (const leak of own) {
      if (node) leak.nodeVersion = node;
      if (leak.package?.name === 'node') leak.package.version = node ?? 'unknown';
    }
  const untilLimit = reports.flatMap((one) => one.runsUntilHeapLimit ?? []);
  const growth = { ...worst.growth };
  for (const part of /** @type {(keyof typeof growth)[]} */ (Object.keys(growth)))
    growth[part] = sum(reports.map((one) => one.growth[part]));
  /** @type {<Row extends { bytes: number }>(rows: Row[]) => Row[]} */
  const largestFirst = (rows) => rows.sort((a, b) => b.bytes - a.bytes);
  const report = {
    ...worst,
    bytesPerRun: sum((leaks.length > 0 ? leaks : reports).map((one) => one.bytesPerRun)),
    detectableBytesPerRun: Math.max(...reports.map((one) => one.detectableBytesPerRun)),
    runsUntilHeapLimit: untilLimit.length > 0 ? Math.min(...untilLimit) : null,
    leaks,
    excused: largestFirst(reports.flatMap((one) => one.excused)),
    ...(whole.observed && {
      largest: largestFirst(reports.flatMap((one) => one.largest ?? [])).slice(0, MOST_LARGEST),
    }),
    growth,
    ...whole,
    notes: [...new Set([...whole.notes, ...reports.flatMap((one) => one.notes)])],
  };
  return inWordsOf(report, report.unit);
}

/** @returns {Omit<LeakReport, 'unit' | 'elapsedMs'>} On a program that ended before there was anything to look at. */
const emptyReport = () => ({
  version: REPORT_VERSION,
  verdict: 'clean',
  reason: '',
  because: { code: 'still', span: 0 },
  runs: 0,
  bytesPerRun: 0,
  detectableBytesPerRun: 0,
  runsUntilHeapLimit: null,
  leaks: [],
  excused: [],
  growth: { heap: 0, buffers: 0, native: 0, fragmentation: 0, unexplained: 0 },
  curve: [],
  notes: [],
});

module.exports = { SEVERITY, emptyReport, joinReports };
