'use strict';
// Holds recordings against a baseline, or writes one from them.
const fs = require('node:fs');
const path = require('node:path');
const { startSampling } = require('../capture/sampler.js');
const { codedError } = require('../errors.js');
const { withHuntLock } = require('../hunt/lock.js');
const { checkArgument, checkOptions, is, rule, toPath, withDefault } = require('../options.js');
const { isProfile } = require('../results/profile.js');
const { SOURCE_RULES } = require('../source/sources.js');
const { bytes } = require('../text/units.js');
const { KEPT_FUNCTIONS, readBaseline, writeBaseline } = require('./baseline.js');
const { NOISE_RULES, compare } = require('./compare.js');
const { spendingsOf } = require('../results/functions.js');

/** @typedef {import('../types').Profile} Profile */

const RULES = {
  baseline: is.path,
  update: withDefault(is.boolean, false),
  maxGrowthPercent: withDefault(is.number(0), 25),
  fixed: withDefault(is.listOf(is.string), []),
  fixedRank: withDefault(is.integer(1), 3),
  recordings: withDefault(is.integer(1, 100), 3),
  interval: withDefault(is.integer(1, 2 ** 31 - 1), 4096),
  ...NOISE_RULES,
  ...SOURCE_RULES,
};
const isWork = is.either(
  is.either(is.function, isProfile),
  rule('an array of profiles', (value) => is.listOf(isProfile).accepts(value) && value.length > 0),
);

/**
 * The first call is not recorded, since it loads and compiles. Taking a turn keeps other tests'
 * recordings out, and turns inlining off, under which a function's bytes would move to its caller.
 * @param {() => unknown} work
 * @param {{ recordings: number, interval: number, sourceMaps: import('../types').SourceOptions['sourceMaps'] }} options
 */
const record = (work, { recordings, interval, sourceMaps }) =>
  withHuntLock(undefined, async () => {
    await work();
    const profiles = [];
    while (profiles.length < recordings) {
      const sampler = startSampling({ interval, includeCollected: true, sourceMaps });
      try {
        await work();
        profiles.push(await sampler.stop());
      } finally {
        sampler.discard();
      }
    }
    return profiles;
  });

/**
 * @param {import('../types').Comparison} comparison
 * @param {import('../results/functions.js').Spendings} now
 * @param {{ maxGrowthPercent: number, fixed: string[], fixedRank: number }} limits
 * @returns {import('../types').BudgetResult['failures']}
 */
function findFailures({ total }, now, { maxGrowthPercent, fixed, fixedRank }) {
  const percent = 100 * (total.afterBytes / total.beforeBytes - 1);
  const growth = `Allocation grew by ${percent.toFixed(1)}%, from ${bytes(total.beforeBytes)} to ${bytes(total.afterBytes)}, and the limit is ${maxGrowthPercent}%.`;
  return [
    ...(percent > maxGrowthPercent
      ? [{ rule: /** @type {const} */ ('total'), message: growth }]
      : []),
    ...now.functions.slice(0, fixedRank).flatMap(({ functionName }, at) =>
      fixed.includes(functionName) || fixed.includes(functionName.replace(/.*\./, ''))
        ? [
            {
              rule: /** @type {const} */ ('fixed'),
              message: `${functionName} is listed as fixed, but is number ${at + 1} among the allocators again.`,
            },
          ]
        : [],
    ),
  ];
}

/** @type {typeof import('../types').checkBudget} */
async function checkBudget(work, options) {
  checkArgument('checkBudget', 'the first argument', work, isWork);
  const settings = checkOptions('checkBudget', options, RULES);
  const file = path.resolve(
    toPath(checkArgument('checkBudget', 'baseline', settings.baseline, is.path)),
  );
  const old = fs.existsSync(file) ? readBaseline(file) : undefined;
  if (!old && !settings.update && !['', '0', 'false'].includes(process.env.CI ?? '')) {
    throw codedError(
      'NO_BASELINE',
      `There is no baseline at ${file}, and one that is written in CI would check nothing. Write it with --update (update: true), and commit it.`,
    );
  }
  const profiles = typeof work === 'function' ? await record(work, settings) : [work].flat();
  const addsUpNamesakes = old?.addsUpNamesakes && !settings.update;
  const now = spendingsOf(profiles, { addsUpNamesakes });
  if (now.totalBytes === 0)
    throw codedError(
      'NOT_COMPARABLE',
      'The profile has no samples, so it would pass any budget. Record more work, or lower the interval.',
    );
  const fixed = [...new Set([...(old?.fixed ?? []), ...settings.fixed])];
  const facts = {
    baseline: file,
    recordings: profiles.length,
    notes: [...new Set(profiles.flatMap((profile) => profile.notes))],
  };
  const limits = { noisePercent: settings.noisePercent, interval: profiles[0].interval };
  if (!old || settings.update) {
    await writeBaseline(file, { ...now, recordings: profiles.length, fixed });
    const kept = { ...now, functions: now.functions.slice(0, KEPT_FUNCTIONS) };
    return { status: 'written', failures: [], ...compare(kept, kept, limits), ...facts };
  }
  const unlistedBytes =
    old.functions.length < KEPT_FUNCTIONS ? 0 : Math.min(...old.functions.map((row) => row.bytes));
  const comparison = compare(old, now, { ...limits, unlistedBytes, addsUpNamesakes });
  const failures = findFailures(comparison, now, { ...settings, fixed });
  return { status: failures.length > 0 ? 'exceeded' : 'within', failures, ...comparison, ...facts };
}

/** @type {typeof import('../types').assertBudget} */
async function assertBudget(work, options) {
  const result = await checkBudget(work, options);
  if (result.status !== 'exceeded') return;
  const message = require('../text/budget-text.js').formatBudget(result, { colour: false });
  throw Object.defineProperty(codedError('BUDGET', message), 'result', { value: result });
}

module.exports = { checkBudget, assertBudget };
