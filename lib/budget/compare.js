'use strict';
// Before and after, for the total and for each function.
const { checkArgument, checkOptions, is, withDefault } = require('../options.js');
const { isProfile } = require('../results/profile.js');
const { checkAlike, spendingsOf } = require('../results/functions.js');
const { matchFunctions } = require('../results/match.js');

/** @typedef {import('../results/functions.js').Spendings} Spendings */
/** @typedef {import('../results/functions.js').Spending} Spending */
/** @typedef {import('../types').Change} Change */

const NOISE_RULES = { noisePercent: withDefault(is.number(0), 15) };
const DEFAULT_INTERVAL = 32768;

/** @param {Spending} spending */
const identify = ({ functionName, file, line, column, namesakes }) => ({
  functionName,
  file,
  line,
  column,
  ...(namesakes && { namesakes }),
});

/**
 * @param {Spendings} before
 * @param {Spendings} after
 * @param {{ noisePercent: number, interval?: number, unlistedBytes?: number, addsUpNamesakes?: boolean }} options
 *   A function for which `before` has no bytes had at most `unlistedBytes`.
 * @returns {import('../types').Comparison}
 */
function compare(before, after, options) {
  const { noisePercent, interval = DEFAULT_INTERVAL, unlistedBytes = 0, addsUpNamesakes } = options;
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
  const [earlier, later] = [before, after].map((side) => [...side.functions, ...side.landmarks]);
  const matches = matchFunctions(earlier, later, { addsUpNamesakes });
  const matched = new Set(matches.values());
  const present = later.flatMap((now) => {
    const oldBytes = matches.get(now)?.bytes ?? 0;
    if (oldBytes > 0) return [{ ...identify(now), ...change(oldBytes, now.bytes) }];
    if (now.bytes <= unlistedBytes) return [];
    const bound = unlistedBytes > 0 && { isBeforeAtMost: true };
    return [{ ...identify(now), ...change(unlistedBytes, now.bytes), ...bound }];
  });
  const gone = before.functions
    .filter((old) => !matched.has(old))
    .map((old) => ({ ...identify(old), ...change(old.bytes, 0) }));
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
