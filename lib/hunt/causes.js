'use strict';
// Joins the holders that have one cause, and sets aside those that the user does not count.
const { matches } = require('../options.js');
const { packageOf } = require('../source/packages.js');
const { spellHolder } = require('../text/holder-text.js');
const { isRunnersRecord } = require('../verdict/structures.js');
const { originalHolder } = require('./original-holder.js');

/** @typedef {import('./judge.js').Finding} Finding */
/** @typedef {Finding & { others: Finding[], excuse?: string }} Cause The rate includes the others'. */

/**
 * @param {Finding} a
 * @param {Finding} b
 */
function haveOneCause(
  { evidence: a, pattern: patternOfA, window },
  { evidence: b, pattern: patternOfB },
) {
  if (window.evidence[a.sharesWith] === b || window.evidence[b.sharesWith] === a) return true;
  // Within a library, the user has one call to change, however many lists it fills.
  if (a.script !== b.script || !packageOf(a.script)) return false;
  if (a.parentId === b.parentId) return true;
  return (
    patternOfA === 'regrown' &&
    patternOfB === 'regrown' &&
    a.path.at(-2)?.edge === b.path.at(-2)?.edge
  );
}

/**
 * @param {{ holder: import('../types').HolderParts, script: string }} subject
 * @param {import('./options.js').Settings['ignore']} ignore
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
 * @param {import('./window.js').Evidence} evidence
 * @param {import('./options.js').Settings['ignore']} ignore
 * @param {import('../source/sources.js').Sources | undefined} sources
 */
function excuseOf(evidence, ignore, sources) {
  if (
    isIgnored(evidence, ignore) ||
    (sources && isIgnored(originalHolder(sources, evidence), ignore))
  )
    return 'it is on the ignore list';
  return isRunnersRecord(evidence) ? "it is the test runner's own bookkeeping" : undefined;
}

/**
 * @param {Finding[]} findings
 * @param {import('./options.js').Settings['ignore']} ignore
 * @param {import('../source/sources.js').Sources} [sources] To match the list with original names too.
 * @returns {Cause[]} Largest first.
 */
function findCauses(findings, ignore, sources) {
  /** @type {Cause[]} */
  const causes = [];
  const leaksFirst = [...findings].sort(
    (a, b) =>
      Number(b.status === 'leak') - Number(a.status === 'leak') || b.bytesPerRun - a.bytesPerRun,
  );
  for (const finding of leaksFirst) {
    const cause = causes.find(
      (other) =>
        other.status === 'leak' &&
        finding.status !== 'bounded' &&
        [other, ...other.others].some((one) => haveOneCause(one, finding)),
    );
    if (cause) {
      cause.others.push(finding);
      cause.bytesPerRun += finding.bytesPerRun;
    } else {
      causes.push({ ...finding, others: [] });
    }
  }
  for (const cause of causes)
    cause.excuse = [cause, ...cause.others]
      .map(({ evidence }) => excuseOf(evidence, ignore, sources))
      .find(Boolean);
  return causes.sort((a, b) => b.bytesPerRun - a.bytesPerRun);
}

module.exports = { findCauses, isIgnored };
