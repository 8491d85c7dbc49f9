'use strict';
// Before and after, for the total and for each function.
const { checkArgument, checkOptions, is, withDefault } = require('../options.js');
const { isProfile } = require('../results/profile.js');
const { checkAlike, matchFunctions, spendingsOf } = require('./functions.js');

/** @typedef {import('./functions.js').Spendings} Spendings */
/** @typedef {import('../types').Change} Change */

const NOISE_RULES = { noisePercent: withDefault(is.number(0), 15) };
const DEFAULT_INTERVAL = 32768;

/**
 * @param {Spendings} before
 * @param {Spendings} after
 * @param {{ noisePercent: number, interval?: number, unlistedBytes?: number }} limits
 *   A function that `before` lacks had at most `unlistedBytes`.
 * @returns {import('../types').Comparison}
 */
function compare(before, after, { noisePercent, interval = DEFAULT_INTERVAL, unlistedBytes = 0 }) {
  checkAlike(before.includeCollected, after.includeCollected);
  /** @type {(old: number, now: number) => Change['change']} */
  const judge = (old, now) => {
    // With few samples, chance alone moves a figure by more than the percentage.
    const chance = 2 * Math.sqrt((old + now) * interval);
    if (Math.abs(now - old) <= Math.max((old * noisePercent) / 100, chance)) return 'noise';
    return now > old ? 'grew' : 'shrank';
  };
  /** @type {(beforeBytes: number, afterBytes: number) => Change} */
  const change = (beforeBytes, afterBytes) => ({
    beforeBytes,
    afterBytes,
    change: judge(beforeBytes, afterBytes),
  });
  const matches = matchFunctions(before.functions, after.functions);
  const matched = new Set(matches.values());
  const present = after.functions.flatMap((now) => {
    const { bytes, line = 0, column = 0, ...name } = now;
    const old = matches.get(now);
    if (old || unlistedBytes === 0)
      return [{ ...name, line, column, ...change(old?.bytes ?? 0, bytes) }];
    const atMost = change(unlistedBytes, bytes);
    return bytes > unlistedBytes
      ? [{ ...name, line, column, ...atMost, isBeforeAtMost: true }]
      : [];
  });
  const gone = before.functions
    .filter((old) => !matched.has(old))
    .map(({ bytes, line = 0, column = 0, ...name }) => ({
      ...name,
      line,
      column,
      ...change(bytes, 0),
    }));
  return {
    total: change(before.totalBytes, after.totalBytes),
    functions: [...present, ...gone].sort(
      (a, b) => b.afterBytes - b.beforeBytes - (a.afterBytes - a.beforeBytes),
    ),
  };
}

/** @type {typeof import('../types').compareProfiles} */
function compareProfiles(before, after, options) {
  checkArgument('compareProfiles', 'before', before, isProfile);
  checkArgument('compareProfiles', 'after', after, isProfile);
  const { noisePercent } = checkOptions('compareProfiles', options, NOISE_RULES);
  return compare(spendingsOf([before]), spendingsOf([after]), {
    noisePercent,
    interval: after.interval,
  });
}

module.exports = { compare, compareProfiles, NOISE_RULES };
