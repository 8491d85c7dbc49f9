'use strict';
// A hunt's options.
const { MAPPING_RULES, OUTPUT_RULES } = require('../capture/output.js');
const { engineFromEnvironment } = require('../capture/snapshot-options.js');
const { codedError } = require('../errors.js');
const { checkOptions, is, rule, withDefault } = require('../options.js');
const { mapFolders } = require('../source/sources.js');

/** @type {import('../options.js').Rule<string | RegExp | undefined>} */
const isName = rule(
  'a part of a holder or a name of a package, not a blank one that would match every leak',
  (value) => is.pattern.accepts(value) && (typeof value !== 'string' || value.trim() !== ''),
);

/** @type {import('../options.js').Rule<{ holder?: string | RegExp, package?: string } | undefined>} */
const isKnownLeak = rule('{ holder } or { package }', (value) => {
  const { holder, package: name, ...rest } = value ?? {};
  return (
    Object.keys(rest).length === 0 &&
    Boolean(holder || name) &&
    (!holder || isName.accepts(holder)) &&
    is.string.accepts(name ?? '')
  );
});

const USUAL_MAX_RUNS = 500_000;

const RULES = {
  warmup: withDefault(is.integer(0), 0),
  minRuns: is.integer(1),
  maxRuns: is.integer(1),
  maxMs: withDefault(is.number(1), 30_000),
  runTimeoutMs: withDefault(is.number(1), 10_000),
  expiryMs: withDefault(is.number(0, 2 ** 31), 1000),
  concurrency: withDefault(is.integer(1, 10_000), 1),
  toleratedBytesPerRun: withDefault(is.number(0), 0),
  ignore: withDefault(is.listOf(is.either(isName, isKnownLeak)), []),
  native: withDefault(is.boolean, false),
  strings: withDefault(is.boolean, false),
  signal: is.signal,
  onProgress: is.function,
  ...OUTPUT_RULES,
  ...MAPPING_RULES,
};

/**
 * @param {string} caller
 * @param {unknown} options
 */
function checkHuntOptions(caller, options) {
  const checked = checkOptions(caller, options, RULES);
  const needed = checked.warmup + (checked.minRuns ?? 0);
  const { maxRuns = Math.max(USUAL_MAX_RUNS, 2 * needed) } = checked;
  if (needed >= maxRuns) {
    throw codedError(
      'INVALID_OPTION',
      `${caller}: maxRuns must be more than warmup and minRuns together (${needed}), but is ${maxRuns}.`,
    );
  }
  return {
    ...checked,
    maxRuns,
    engine: engineFromEnvironment(caller).engine,
    sourceMaps: mapFolders(checked.sourceMaps),
  };
}

/** @typedef {ReturnType<typeof checkHuntOptions>} Settings */

module.exports = { checkHuntOptions };
