'use strict';
// Finds each function of one profile in another, which may be of another checkout and version.
const { groupBy } = require('../groups.js');
const { alignFile } = require('./align.js');
const { namesakeKey } = require('./functions.js');

/** @typedef {import('./functions.js').Spending} Spending */

/** @param {string} file Its parts from the end. A bundler's hash does not count. */
const partsOf = (file) =>
  file
    .replace(/[.-](?=[\w-]*[\dA-Z])[\w-]{8,20}(?=\.[cm]?js$)/, '')
    .split(/[\\/]/)
    .reverse();

/** @type {(first: string[], second: string[]) => number} */
function countShared(first, second) {
  const differs = first.findIndex((part, at) => part !== second[at]);
  return differs < 0 ? first.length : differs;
}

/**
 * One group for each name in each file.
 * @template {Spending} Row
 * @param {Row[]} functions
 */
const groupNamesakes = (functions) =>
  [...groupBy(functions, namesakeKey).values()].map((members) => {
    const [{ functionName, file }] = members;
    const parts = partsOf(file);
    return { members, file, parts, key: namesakeKey({ functionName, file: parts[0] }) };
  });

/**
 * Pairs the groups of one name whose paths agree best. Where several agree equally, as a bundler's
 * chunks do, the files that have most names in common are taken for one file.
 * @template {Spending} Row
 * @param {Row[]} before
 * @param {Row[]} after
 */
function pairGroups(before, after) {
  const earlier = groupBy(groupNamesakes(before), ({ key }) => key);
  const candidates = groupNamesakes(after).flatMap((now) =>
    (earlier.get(now.key) ?? []).map((old) => ({
      old,
      now,
      files: `${old.file}\n${now.file}`,
      sharedParts: countShared(old.parts, now.parts),
    })),
  );
  const byFiles = groupBy(candidates, ({ files }) => files);
  /** @param {{ files: string }} pair */
  const sharedNames = ({ files }) => byFiles.get(files)?.length ?? 0;
  const taken = new Set();
  return candidates
    .sort((a, b) => b.sharedParts - a.sharedParts || sharedNames(b) - sharedNames(a))
    .filter(({ old, now }) => !taken.has(old) && !taken.has(now) && taken.add(old).add(now));
}

/**
 * @template {Spending} Row
 * @param {Row[]} before
 * @param {Row[]} after
 * @param {{ addsUpNamesakes?: boolean }} options Whether each name has only one row in each file.
 * @returns {Map<Row, Row>} From after to before.
 */
function matchFunctions(before, after, { addsUpNamesakes = false } = {}) {
  const pairs = pairGroups(before, after);
  if (addsUpNamesakes)
    return new Map(pairs.map(({ old, now }) => [now.members[0], old.members[0]]));
  return new Map(
    [...groupBy(pairs, ({ files }) => files).values()].flatMap((ofFile) => [
      ...alignFile(
        ofFile.flatMap(({ old }) => old.members),
        ofFile.flatMap(({ now }) => now.members),
      ),
    ]),
  );
}

module.exports = { matchFunctions };
