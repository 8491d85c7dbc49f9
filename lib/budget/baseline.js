'use strict';
// The baseline file. docs/recording.md has its format.
const path = require('node:path');
const { codedError } = require('../errors.js');
const { is } = require('../options.js');
const { readJson } = require('../results/json-file.js');
const { writeWhole } = require('../whole-file.js');
const { byPosition } = require('../results/align.js');

/** @typedef {import('../results/functions.js').Spendings & { recordings: number, fixed: string[], addsUpNamesakes?: boolean }} Baseline */
/** @typedef {import('../results/functions.js').Spending} Spending */

const FORMAT = 'heapline-budget';
const VERSION = 2;
const KEPT_FUNCTIONS = 10;
/** How many functions above and below each of those are kept as landmarks. */
const KEPT_NEIGHBOURS = 2;

const isBytes = is.number(0, Number.MAX_SAFE_INTEGER).accepts;
const isNames = is.listOf(is.string).accepts;

/** @param {any} row */
const isFunction = (row) =>
  typeof row?.functionName === 'string' &&
  typeof row.file === 'string' &&
  [row.line, row.column].every(is.integer(0).accepts) &&
  isNames(row.callers);

/**
 * Version 1 has one row for all the functions of one name in a file, and no lines. Its sums cannot
 * be taken apart, so what is held against it must be added up in the same way.
 * @param {any} data
 */
const fromVersion1 = (data) => ({
  ...data,
  version: VERSION,
  top: Array.isArray(data.top)
    ? data.top.map((/** @type {any} */ row) => ({ ...row, line: 0, column: 0, callers: [] }))
    : data.top,
  landmarks: [],
});

/** @param {Spending} row */
const recognitionOf = ({ functionName, file, line, column, callers }) => ({
  functionName,
  file,
  line,
  column,
  callers,
});

/**
 * @param {string} file
 * @returns {Baseline}
 */
function readBaseline(file) {
  const data = readJson(file, 'a budget baseline');
  if (data?.format !== FORMAT)
    throw codedError(
      'WRONG_FORMAT',
      `Expected a budget baseline, but ${file} lacks "format": "${FORMAT}". Name another file.`,
    );
  if (data.version > VERSION)
    throw codedError(
      'NEWER_FORMAT',
      `${file} has baseline format ${data.version}, and this release reads up to ${VERSION}. Upgrade heapline.`,
    );
  const addsUpNamesakes = data.version === 1;
  const current = addsUpNamesakes ? fromVersion1(data) : data;
  const { totalBytes, top, landmarks, recordings, fixed = [], includeCollected = null } = current;
  const checks = {
    version: current.version === VERSION,
    totalBytes: isBytes(totalBytes) && totalBytes > 0,
    top: Array.isArray(top) && top.every((row) => isFunction(row) && isBytes(row.bytes)),
    landmarks: Array.isArray(landmarks) && landmarks.every(isFunction),
    fixed: isNames(fixed),
  };
  const [wrong] = Object.entries(checks).find(([, isRight]) => !isRight) ?? [];
  if (wrong)
    throw codedError(
      'CORRUPT',
      `The "${wrong}" of the baseline ${file} is missing or wrong. Mend it, or delete the file and write it anew.`,
    );
  return {
    totalBytes,
    includeCollected,
    recordings,
    fixed,
    addsUpNamesakes,
    functions: top.map((/** @type {Spending} */ row) => ({
      ...recognitionOf(row),
      bytes: row.bytes,
    })),
    landmarks: landmarks.map((/** @type {Spending} */ row) => ({
      ...recognitionOf(row),
      bytes: 0,
    })),
  };
}

/**
 * A baseline is committed, so it should not say where one checkout was.
 * @param {string} file
 */
function portable(file) {
  if (!path.isAbsolute(file)) return file;
  const parts = file.split(/[\\/]/);
  const relative = path.relative(process.cwd(), file);
  if (parts.includes('node_modules'))
    return parts.slice(parts.lastIndexOf('node_modules')).join('/');
  return (relative.startsWith('..') ? parts.slice(-3) : relative.split(path.sep)).join('/');
}

/**
 * The functions around the kept ones, by which a later version of their files is lined up.
 * @param {Spending[]} kept
 * @param {Spending[]} all
 */
function neighboursOf(kept, all) {
  const near = kept.flatMap((row) => {
    const inFile = all.filter(({ file }) => file === row.file).sort(byPosition);
    const at = inFile.indexOf(row);
    return inFile.slice(Math.max(0, at - KEPT_NEIGHBOURS), at + KEPT_NEIGHBOURS + 1);
  });
  return [...new Set(near)].filter((row) => row.line > 0 && !kept.includes(row));
}

/**
 * @param {string} file
 * @param {Baseline} baseline
 */
function writeBaseline(file, baseline) {
  const { totalBytes, includeCollected, recordings, fixed, functions, landmarks } = baseline;
  const kept = functions.slice(0, KEPT_FUNCTIONS);
  /** @param {Spending} row */
  const stored = (row) => ({ ...recognitionOf(row), file: portable(row.file) });
  const data = {
    format: FORMAT,
    version: VERSION,
    recordings,
    includeCollected,
    totalBytes,
    top: kept.map((row) => ({ ...stored(row), bytes: row.bytes })),
    fixed,
    landmarks: neighboursOf(kept, [...functions, ...landmarks]).map(stored),
  };
  return writeWhole(file, `${JSON.stringify(data, null, 2)}\n`);
}

module.exports = { readBaseline, writeBaseline, KEPT_FUNCTIONS };
