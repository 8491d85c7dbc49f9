'use strict';
// Whose code each holder is, and whether the user has put it on the list of known leaks.
const { matches } = require('../options.js');
const { isProgram, packageOf } = require('../source/packages.js');
const { restoreHolder } = require('../source/path-names.js');
const { memoryHolder, spellHolder } = require('../text/holder-text.js');
const { PART_WORDS, RESOURCE_WORDS } = require('../text/parts.js');
const { addonFrameOf, isMemory, nativeSources } = require('../verdict/native-sources.js');
const { NATIVE } = require('../verdict/policy.js');
const { RESOURCE_NAMES } = require('../verdict/resources.js');
const { isRegistry, keepsForOthers } = require('../verdict/structures.js');
const { originalHolder } = require('./original-holder.js');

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
 * Node's emitters and timers keep what they are given, so their growth is that of the code which
 * gave it: the listener's own script, or else the caller's.
 * @param {Row} row
 */
function responsibleScript(row) {
  const { script, stack, specimen } = row;
  if (!script.startsWith('node:') || !keepsForOthers(row)) return script;
  const callers = stack.filter(({ file }) => file && !isRegistry(file));
  const giver = specimen?.type === 'closure' ? (specimen.origin ?? callers[0]) : callers[0];
  return giver && isProgram(giver) ? giver.file : script;
}

/**
 * The spellings of a holder that `ignore` may match: as the code ran, with the original source's
 * names, and as the report names it.
 * @param {import('../source/sources.js').Sources} sources
 * @param {Row} row
 */
function spellingsOf(sources, row) {
  const original = originalHolder(sources, row);
  return [row, { ...original, ...restoreHolder(sources, row) }, original];
}

/**
 * @param {Row[]} rows
 * @param {Settings['ignore']} ignore
 * @param {() => Promise<import('../source/sources.js').Sources>} readSources
 * @returns {Promise<Row[]>}
 */
async function labelRows(rows, ignore, readSources) {
  const sources = ignore.length > 0 && (await readSources());
  return rows.map((recorded) => {
    const row = { ...recorded, script: responsibleScript(recorded) };
    return {
      ...row,
      owner: packageOf(row.script)?.name,
      isIgnored: sources && spellingsOf(sources, row).some((one) => isIgnored(one, ignore)),
    };
  });
}

/**
 * Whether the addons that take native memory are all in packages that are ignored.
 * @param {Settings['ignore']} ignore
 * @param {import('../verdict/observations').NativeSeries | undefined} series
 */
function isOfIgnoredAddons(ignore, series) {
  const sources = nativeSources(series).filter(isMemory);
  const notable = sources.filter(({ rate }) => rate >= NATIVE.shareOfFinding * sources[0].rate);
  const scripts = notable.map(({ nativeStack }) => addonFrameOf(nativeStack)?.module ?? '');
  const holder = memoryHolder(PART_WORDS.native.name);
  return scripts.length > 0 && scripts.every((script) => isIgnored({ holder, script }, ignore));
}

/**
 * @param {Settings['ignore']} ignore
 * @param {import('../verdict/observations').NativeSeries | undefined} series
 */
const ignoredPartsOf = (ignore, series) =>
  /** @type {const} */ (['native', 'code', 'cached', 'unexplained', ...RESOURCE_NAMES]).filter(
    (part) =>
      isIgnored(
        { holder: memoryHolder({ ...PART_WORDS, ...RESOURCE_WORDS }[part].name), script: '' },
        ignore,
      ) ||
      (part === 'native' && isOfIgnoredAddons(ignore, series)),
  );

module.exports = { ignoredPartsOf, labelRows };
