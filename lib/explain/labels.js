'use strict';
// What the judge is told about each holder beside its figures: whose code it is, whether it can own
// native memory, and whether it is on the list of known leaks.
const { matches } = require('../options.js');
const { isProgram, packageOf } = require('../source/packages.js');
const { restoreHolder } = require('../source/path-names.js');
const { memoryHolder, spellHolder } = require('../text/holder-text.js');
const { PART_WORDS, RESOURCE_WORDS } = require('../text/parts.js');
const { addonFrameOf, isMemory, nativeSources } = require('../observe/native-sources.js');
const { JUDGE } = require('../verdict/policy.js');
const { isRegistry, isRunnersRecord, keepsForOthers } = require('../source/structures.js');
const { isOwnedBy } = require('./native-owners.js');
const { originalHolder } = require('./original-holder.js');

/** @typedef {import('../verdict/looks').Row} Row */
/** @typedef {import('../hunt/options.js').Settings} Settings */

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
 * A pattern may match the whole name in the report, or its main part alone.
 * @param {import('../source/sources.js').Sources} sources
 * @param {Row} row
 */
function spellingsOf(sources, row) {
  const original = originalHolder(sources, row);
  return [original, { ...original, ...restoreHolder(sources, row) }];
}

/**
 * @param {Row[]} rows
 * @param {object} means
 * @param {Settings['ignore']} means.ignore
 * @param {import('../source/sources.js').Sources} [means.sources] Needed only for `ignore`.
 * @param {boolean} [means.isInTest] The hunt is for a function, so a test runner around it is not its subject.
 * @returns {import('../observe/driven/record.js').Labelled[]}
 */
const labelRows = (rows, { ignore, sources, isInTest }) =>
  rows.map((recorded) => {
    const row = { ...recorded, script: responsibleScript(recorded) };
    const isKnown =
      sources &&
      ignore.length > 0 &&
      spellingsOf(sources, row).some((one) => isIgnored(one, ignore));
    return {
      row,
      owner: packageOf(row.script)?.name,
      excuse: isKnown ? 'ignored' : isInTest && isRunnersRecord(row) ? 'runner' : undefined,
      ownsNative: isOwnedBy(row, undefined),
    };
  });

/**
 * Native memory is ignored by its name, or if all the addons that take it are in ignored packages.
 * @param {Pick<import('../verdict/looks').Part, 'name'>} part
 * @param {Settings['ignore']} ignore
 * @param {import('../observe/native-history.js').NativeSeries | undefined} series
 */
function isIgnoredPart({ name }, ignore, series) {
  const part = name === 'mapped' ? 'native' : name;
  const holder = memoryHolder({ ...PART_WORDS, ...RESOURCE_WORDS }[part].name);
  const sources =
    part === 'native' && ignore.length > 0 ? nativeSources(series).filter(isMemory) : [];
  const addons = sources
    .filter(({ rate }) => rate >= JUDGE.outsideShare * sources[0].rate)
    .map(({ nativeStack }) => addonFrameOf(nativeStack)?.module ?? '');
  return (addons.length > 0 ? addons : ['']).every((script) =>
    isIgnored({ holder, script }, ignore),
  );
}

module.exports = { isIgnoredPart, labelRows };
