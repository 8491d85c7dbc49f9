'use strict';
// Puts snapshots into the order in which they were taken, and tells when and by which process.
const fs = require('node:fs');
const path = require('node:path');
const { groupBy } = require('../groups.js');

/** @typedef {{ file: string, ms?: number, source?: string }} Dated `source` is the process and thread. */

/** As in Node's `Heap.20260131.140500.4242.0.001`, and in `2026-01-31T14-05-00`. */
const DATE =
  /(?<!\d)(20\d\d)-?(0\d|1[0-2])-?([0-3]\d)[.T_ -]?([0-2]\d)[:._-]?([0-5]\d)(?:[:._-]?([0-5]\d))?(?:\.?(\d{3})Z)?(?!\d)/;
/** `Date.now()`, or the same in seconds. */
const EPOCH = /(?<!\d)1[5-9]\d{8}(\d{3})?(?!\d)/;
/** The process and the thread, in Node's names and in those of heapline's triggers. */
const SOURCE = /^(?:Heap\.\d{8}\.\d{6}\.|heapline-\d{8}T[\d.]+Z-)(\d+[.-]\d+)[.-]/;
/** Closer times do not tell in which order files were taken, or how fast memory grew. */
const MIN_GAP_MS = { forOrder: 20, forRate: 1000 };

const naturally = new Intl.Collator('en', { numeric: true }).compare;

/** @param {string} name */
function timeInName(name) {
  const date = DATE.exec(name)
    ?.slice(1)
    .map((part) => Number(part ?? 0));
  if (date) return Date.UTC(date[0], date[1] - 1, ...date.slice(2));
  const [digits, ms] = EPOCH.exec(name) ?? [];
  return digits === undefined ? undefined : Number(digits) * (ms ? 1 : 1000);
}

/** @type {(dated: Dated[], gapMs: number) => boolean} */
const areApart = (dated, gapMs) =>
  dated.slice(1).every(({ ms }, at) => Number(ms) - Number(dated[at].ms) >= gapMs);

/**
 * Whether the paths differ only in numbers that count, as in `heap-9` and `heap-10`. Ids of processes
 * do not.
 * @param {string[]} files In their natural order.
 */
function areNumbered(files) {
  if (new Set(files.map((file) => file.replace(/\d+|\.gz$/g, ''))).size > 1) return false;
  const numbers = files.map((file) => (file.match(/\d+/g) ?? []).map(Number));
  const first = numbers[0].findIndex((number, at) => numbers.some((other) => other[at] !== number));
  const steps = numbers.slice(1).map((one, at) => one[first] - numbers[at][first]);
  return new Set(steps).size === 1 || numbers.every((one) => one[first] < 100);
}

/**
 * By the times in their names, or else by their numbers, or else by when they were written. If none
 * of that tells, they stay as given.
 * @param {string[]} files
 * @returns {Dated[]}
 */
function inOrder(files) {
  const sorted = files.toSorted(naturally);
  /** @type {(timeOf: (file: string) => number | undefined, some: string[]) => Dated[]} */
  const dated = (timeOf, some) =>
    some.map((file) => ({ file, ms: timeOf(file), source: SOURCE.exec(path.basename(file))?.[1] }));
  /** @param {Dated[]} some */
  const byTime = (some) => some.sort((a, b) => Number(a.ms) - Number(b.ms));
  const named = dated((file) => timeInName(path.basename(file)), sorted);
  if (named.every(({ ms }) => ms !== undefined)) return byTime(named);
  /** @param {string} file A file that is missing is reported when it is opened. */
  const writtenMs = (file) => fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs;
  if (areNumbered(sorted)) return dated(writtenMs, sorted);
  // A copy takes less time than a snapshot does.
  const written = byTime(dated(writtenMs, files));
  return areApart(written, MIN_GAP_MS.forOrder) ? written : dated(() => undefined, files);
}

/**
 * Each process that has three files or more is a series of its own. Otherwise all files are one.
 * @param {string[]} files
 * @returns {{ series: Dated[][], leftOut: string[], hasTimes: boolean }}
 */
function arrange(files) {
  const all = inOrder(files);
  const own = [...groupBy(all, ({ source }) => source)].flatMap(([source, some]) =>
    source && some.length >= 3 ? [some] : [],
  );
  const series = own.length > 0 ? own : [all];
  return {
    series,
    leftOut: all.filter((one) => !series.flat().includes(one)).map(({ file }) => file),
    hasTimes: series.every((some) => areApart(some, MIN_GAP_MS.forRate)),
  };
}

module.exports = { arrange };
