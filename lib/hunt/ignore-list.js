'use strict';
// Whose code each holder is, and whether the user has put it on the list of known leaks.
const { matches } = require('../options.js');
const { packageOf } = require('../source/packages.js');
const { spellHolder } = require('../text/holder-text.js');
const { originalHolder } = require('./original-holder.js');
const { runningSources } = require('./running-code.js');

/** @typedef {import('../verdict/observations').Row} Row */
/** @typedef {import('./options.js').Settings} Settings */

/**
 * @param {{ holder: import('../types').HolderParts, script: string }} subject
 * @param {Settings['ignore']} ignore
 */
function isIgnored({ holder, script }, ignore) {
  const packageName = packageOf(script)?.name;
  return ignore.some((known) => {
    if (typeof known === 'string' || 'exec' in known)
      return known === packageName || matches(known, spellHolder(holder));
    return (
      (!known.holder || matches(known.holder, spellHolder(holder))) &&
      (!known.package || known.package === packageName)
    );
  });
}

/**
 * @param {Row[]} rows
 * @param {import('../types').Heap | undefined} heap The one that they are from.
 * @param {Settings} settings
 * @returns {Promise<Row[]>}
 */
async function labelRows(rows, heap, { ignore, sourceMaps }) {
  // Maps and syntax trees are on the heap under test, so they are read only if need be, and dropped.
  const sources = ignore.length > 0 && (await runningSources(heap, sourceMaps));
  return rows.map((row) => ({
    ...row,
    owner: packageOf(row.script)?.name,
    isIgnored:
      sources && (isIgnored(row, ignore) || isIgnored(originalHolder(sources, row), ignore)),
  }));
}

module.exports = { isIgnored, labelRows };
