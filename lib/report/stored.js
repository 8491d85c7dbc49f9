'use strict';
// A report as `--json` prints it, and as it is read back. Version 1 has each leak twice, under
// `leaks` and under its route. From version 2 on, a route has only a few of its leaks' fields.
const { codedError, isCoded } = require('../errors.js');
const { readJson } = require('../results/json-file.js');
const { isUsersFrame } = require('../text/whose-code.js');

/** @typedef {import('../types').LeakReport & { routes?: import('../types').RouteReport[] }} Report */
/** @typedef {import('../types').Leak} Leak */

const REPORT_VERSION = 2;
/** A stored stack has its innermost frames, and beyond those only the user's own. */
const FRAMES = { innermost: 8, most: 16 };

/** @param {Leak} leak */
const withShortStack = (leak) => ({
  ...leak,
  stack: leak.stack
    .filter((frame, at) => at < FRAMES.innermost || isUsersFrame(frame))
    .slice(0, FRAMES.most),
});

/** @type {(all: Leak[], leak: Leak) => Leak | undefined} */
const sameIn = (all, { holder, bytesPerRun }) =>
  all.find((one) => one.holder === holder && one.bytesPerRun === bytesPerRun);

/**
 * @param {Report} report
 * @returns {object}
 */
function toStored({ routes, ...report }) {
  /** @param {Leak} leak */
  const inBrief = (leak) => {
    const { holder, holderParts, kind, bytesPerRun } = leak;
    return sameIn(report.leaks, leak)
      ? { holder, holderParts, kind, bytesPerRun }
      : withShortStack(leak);
  };
  return {
    ...report,
    leaks: report.leaks.map(withShortStack),
    ...(routes && {
      routes: routes.map((route) => ({ ...route, leaks: route.leaks.map(inBrief) })),
    }),
  };
}

/**
 * Gives each route its whole leaks. Anything that is no stored report stays as it is.
 * @template Value
 * @param {Value} value
 * @returns {Value}
 */
function fromStored(value) {
  const { routes, leaks } = /** @type {Report} */ (value ?? {});
  if (!hasLists(value, 'routes', 'leaks') || !routes?.every((route) => hasLists(route, 'leaks')))
    return value;
  /** @param {Leak} leak */
  const whole = (leak) => (leak.path ? leak : (sameIn(leaks, leak) ?? leak));
  return { ...value, routes: routes.map((route) => ({ ...route, leaks: route.leaks.map(whole) })) };
}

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
    data = fromStored(readJson(file, "a hunt's report"));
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

module.exports = { REPORT_VERSION, fromStored, isWholeReport, readStoredReport, toStored };
