'use strict';
// Opens the files that a command was given.
const { codedError } = require('../errors.js');

/**
 * @param {string} file
 * @param {import('./command.js').Context} context
 */
const openAny = (file, context) => require('../results/open.js').open(file, context.job);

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

module.exports = { openAny, openHeap };
