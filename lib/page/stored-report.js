'use strict';
// A hunt's report that was stored as JSON.
const { codedError, isCoded } = require('../errors.js');
const { REPORT_VERSION } = require('../report/assemble.js');
const { readJson } = require('../results/json-file.js');

/** @type {(value: any, ...names: string[]) => boolean} */
const hasLists = (value, ...names) =>
  names.every(
    (name) =>
      Array.isArray(value?.[name]) &&
      value[name].every((/** @type {unknown} */ row) => row !== null),
  );

/**
 * @param {any} value
 * @returns {value is import('../types').LeakReport}
 */
const isWholeReport = (value) =>
  ['leak', 'clean', 'inconclusive'].includes(value?.verdict) &&
  typeof value.reason === 'string' &&
  hasLists(value, 'leaks', 'excused', 'curve') &&
  value.leaks.every(
    (/** @type {any} */ leak) =>
      typeof leak.holder === 'string' && hasLists(leak, 'path', 'stack', 'kept', 'alsoHeldBy'),
  ) &&
  (value.nativeSamples === undefined ||
    (hasLists(value, 'nativeSamples') &&
      value.nativeSamples.every((/** @type {unknown} */ row) =>
        hasLists(row, 'stack', 'nativeStack'),
      ))) &&
  (value.routes === undefined ||
    (hasLists(value, 'routes') && value.routes.length > 0 && value.routes.every(isWholeReport)));

/**
 * Undefined if the file is something else. A report without a version is of version 1.
 * @param {string} file
 */
function readStoredReport(file) {
  let data;
  try {
    data = readJson(file, "a hunt's report");
  } catch (error) {
    if (isCoded(error)) return undefined;
    throw error;
  }
  if (data?.verdict === undefined) return undefined;
  if (data.version > REPORT_VERSION)
    throw codedError(
      'NEWER_FORMAT',
      `${file} has report format ${data.version}, and this release reads up to ${REPORT_VERSION}. Upgrade heapline.`,
    );
  if (isWholeReport(data)) return data;
  throw codedError(
    'CORRUPT',
    `${file} is not a whole report of a hunt. Save the output of \`heapline hunt --json\` again.`,
  );
}

module.exports = { readStoredReport, isWholeReport };
