'use strict';
// What a budget knows of a profile: bytes by function, where a function is its name and its file.
// Lines are left out because they move.
const { codedError } = require('../errors.js');
const { chargedFrame } = require('../results/call-tree.js');
const { callsOf } = require('../results/profile.js');

/** @typedef {{ functionName: string, file: string }} Named */
/** @typedef {Named & { bytes: number, line?: number, column?: number }} Spending */
/** @typedef {{ totalBytes: number, includeCollected: boolean | string | null, functions: Spending[] }} Spendings Largest first. */

/** @param {number[]} values */
function median(values) {
  const sorted = [...values].sort((a, b) => a - b);
  return Math.round((sorted[sorted.length >> 1] + sorted[(sorted.length - 1) >> 1]) / 2);
}

/**
 * @param {Spendings['includeCollected']} a Null if the file does not say.
 * @param {Spendings['includeCollected']} b
 */
function checkAlike(a, b) {
  if (a === null || b === null || a === b) return;
  throw codedError(
    'NOT_COMPARABLE',
    `One profile was recorded with includeCollected: ${a} and another with ${b}, so they count different things. Record them alike.`,
  );
}

/**
 * The median over several recordings of the same work.
 * @param {import('../types').Profile[]} profiles
 * @returns {Spendings}
 */
function spendingsOf(profiles) {
  /** @type {Map<string, { first: import('../types').Frame, bytes: number[] }>} */
  const byFunction = new Map();
  const includeCollected = profiles[0].includeCollected ?? null;
  for (const [at, profile] of profiles.entries()) {
    checkAlike(includeCollected, profile.includeCollected ?? null);
    for (const call of callsOf(profile).filter(({ selfBytes }) => selfBytes > 0)) {
      const frame = chargedFrame(call);
      const key = `${frame.functionName}\n${frame.file}`;
      const row = byFunction.get(key) ?? { first: frame, bytes: profiles.map(() => 0) };
      row.bytes[at] += call.selfBytes;
      byFunction.set(key, row);
    }
  }
  const functions = [...byFunction.values()]
    .map(({ first: { functionName, file, line, column }, bytes }) => ({
      functionName,
      file,
      line,
      column,
      bytes: median(bytes),
    }))
    .filter(({ bytes }) => bytes > 0)
    .sort((a, b) => b.bytes - a.bytes);
  return {
    totalBytes: median(profiles.map((profile) => profile.totalBytes)),
    includeCollected,
    functions,
  };
}

/**
 * How many parts of their paths two files share, from the end. A bundler's hash does not count.
 * @param {string} a
 * @param {string} b
 */
function sharedParts(a, b) {
  const [first, second] = [a, b].map((file) =>
    file
      .replace(/[.-](?=[\w-]*[\dA-Z])[\w-]{8,20}(?=\.[cm]?js$)/, '')
      .split(/[\\/]/)
      .reverse(),
  );
  const differs = first.findIndex((part, at) => part !== second[at]);
  return differs < 0 ? first.length : differs;
}

/**
 * Pairs the functions of one name whose files agree best, so that checkouts may be anywhere.
 * @param {Spending[]} before
 * @param {Spending[]} after
 * @returns {Map<Spending, Spending>} From after to before.
 */
function matchFunctions(before, after) {
  /** @type {Map<string, Spending[]>} */
  const byName = new Map();
  for (const old of before)
    if (!byName.get(old.functionName)?.push(old)) byName.set(old.functionName, [old]);
  const pairs = after
    .flatMap((now) =>
      (byName.get(now.functionName) ?? []).map((old) => ({
        now,
        old,
        shared: sharedParts(old.file, now.file),
      })),
    )
    .filter(({ shared }) => shared > 0)
    .sort((a, b) => b.shared - a.shared);
  const [matches, taken] = [new Map(), new Set()];
  for (const { now, old } of pairs) {
    if (matches.has(now) || taken.has(old)) continue;
    matches.set(now, old);
    taken.add(old);
  }
  return matches;
}

module.exports = { spendingsOf, matchFunctions, checkAlike };
