'use strict';
// Opens the files that a command was given.
const { codedError, isCoded } = require('../errors.js');

/**
 * @param {string} file
 * @param {import('./command.js').Context} context
 */
async function openAny(
  file,
  { job, sourceMaps, opened, open = require('../results/open.js').open },
) {
  const result = await open(file, { ...job, sourceMaps });
  opened.push(result);
  return result;
}

/**
 * @param {string} file
 * @param {import('./command.js').Context} context
 * @returns {Promise<import('../types').Heap>}
 */
async function openHeap(file, context) {
  const opened = await openAny(file, context);
  if (opened.kind !== 'profile') return opened;
  throw codedError(
    'WRONG_FORMAT',
    `Expected a snapshot or a timeline, but ${file} is a sampling profile, which has no objects. Use \`heapline summary\` on it.`,
  );
}

/**
 * @param {string} file
 * @param {import('./command.js').Context} context
 */
async function openProfile(file, context) {
  const opened = await openAny(file, context);
  if (opened.kind === 'profile') return opened;
  throw codedError(
    'WRONG_FORMAT',
    `Expected a sampling profile, but ${file} is a ${opened.kind}. Record one with startSampling() or --heap-prof.`,
  );
}

/**
 * It may also be a report that was stored as JSON.
 * @param {string} file
 * @param {import('./command.js').Context} context
 * @returns {Promise<import('../types').Opened | import('../types').LeakReport>}
 */
const openOrRead = (file, context) =>
  openAny(file, context).catch((error) => {
    if (!isCoded(error, 'WRONG_FORMAT')) throw error;
    const stored = require('../report/stored.js').readStoredReport(file);
    if (stored && stored.hasStrings !== false && context.refusesData)
      throw codedError(
        'INVALID_OPTION',
        `${file} may have the program's data. Make it anew without --strings, or start heapline mcp with --strings.`,
      );
    return stored ?? Promise.reject(error);
  });

module.exports = { openAny, openHeap, openOrRead, openProfile };
