'use strict';
// The baseline file. docs/files.md has its format.
const path = require('node:path');
const { codedError } = require('../errors.js');
const { is } = require('../options.js');
const { readJson } = require('../results/json-file.js');
const { writeWhole } = require('../whole-file.js');

/** @typedef {import('./functions.js').Spendings & { recordings: number, fixed: string[] }} Baseline */

const FORMAT = 'heapline-budget';
const VERSION = 1;
const KEPT_FUNCTIONS = 10;

const isBytes = is.number(0, Number.MAX_SAFE_INTEGER).accepts;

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
  const { totalBytes, top, recordings, fixed = [], includeCollected = null } = data;
  const checks = {
    version: data.version === VERSION,
    totalBytes: isBytes(totalBytes) && totalBytes > 0,
    top:
      Array.isArray(top) &&
      top.every(
        (row) =>
          typeof row?.functionName === 'string' &&
          typeof row.file === 'string' &&
          isBytes(row.bytes),
      ),
    fixed: is.listOf(is.string).accepts(fixed),
  };
  const [wrong] = Object.entries(checks).find(([, isRight]) => !isRight) ?? [];
  if (wrong)
    throw codedError(
      'CORRUPT',
      `The "${wrong}" of the baseline ${file} is missing or wrong. Mend it, or delete the file and write it anew.`,
    );
  /** @type {Baseline['functions']} */
  const functions = top.map((/** @type {any} */ { functionName, file, bytes }) => ({
    functionName,
    file,
    bytes,
  }));
  return { totalBytes, includeCollected, recordings, fixed, functions };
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
 * @param {string} file
 * @param {Baseline} baseline
 */
function writeBaseline(file, { totalBytes, includeCollected, recordings, fixed, functions }) {
  const top = functions
    .slice(0, KEPT_FUNCTIONS)
    .map(({ functionName, file, bytes }) => ({ functionName, file: portable(file), bytes }));
  const data = {
    format: FORMAT,
    version: VERSION,
    recordings,
    includeCollected,
    totalBytes,
    top,
    fixed,
  };
  return writeWhole(file, `${JSON.stringify(data, null, 2)}\n`);
}

module.exports = { readBaseline, writeBaseline, KEPT_FUNCTIONS };
