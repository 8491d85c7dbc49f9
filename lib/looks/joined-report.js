'use strict';
// One report for several threads or processes.
const { SEVERITY } = require('../hunt/report.js');
const { sum } = require('../verdict/curve.js');
const { inWordsOf } = require('../text/reason-text.js');

/** @typedef {import('../types').LeakReport} LeakReport */

const MOST_LARGEST = 5;

/**
 * The worst gives the verdict, its reason and the curve.
 * @param {Omit<LeakReport, 'unit' | 'elapsedMs'>[]} reports
 * @param {Pick<LeakReport, 'unit' | 'elapsedMs' | 'observed' | 'notes'> & Partial<LeakReport>} whole
 * @returns {LeakReport}
 */
function joinReports(reports, whole) {
  const [worst] = reports.toSorted(
    (a, b) => SEVERITY[b.verdict] - SEVERITY[a.verdict] || b.bytesPerRun - a.bytesPerRun,
  );
  const leaks = reports.flatMap((one) => one.leaks).sort((a, b) => b.bytesPerRun - a.bytesPerRun);
  // The Node that reads a heap need not be the one that had it.
  for (const leak of leaks) if (leak.package?.name === 'node') leak.package.version = 'unknown';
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
    largest: largestFirst(reports.flatMap((one) => one.largest ?? [])).slice(0, MOST_LARGEST),
    growth,
    ...whole,
    notes: [...new Set([...whole.notes, ...reports.flatMap((one) => one.notes)])],
  };
  return inWordsOf(report, report.unit);
}

module.exports = { joinReports };
