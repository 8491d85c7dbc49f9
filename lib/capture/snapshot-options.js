'use strict';
// The options of a snapshot. This loads no addon, since they may be for another process's Node.
const { codedError } = require('../errors.js');
const { is, withDefault } = require('../options.js');
const { parseBytes, parseDuration } = require('../text/amounts.js');
const { optionsFromEnvironment } = require('./environment.js');
const { makeKnownObjects } = require('./known-objects.js');

const MODE_RULES = {
  mode: withDefault(is.oneOf(['auto', 'fork', 'inline']), 'auto'),
  force: withDefault(is.boolean, false),
};
/** These describe the deployment, so their variables also count for calls from code. */
const ENGINE_RULES = {
  engine: is.oneOf(['auto', 'walker', 'v8']),
  maxPauseMs: is.number(0),
  memoryLimitBytes: is.number(1, 2 ** 53),
};
/** @type {import('./environment.js').Variables} */
const ENGINE_VARIABLES = {
  HEAPLINE_ENGINE: ['engine', (text) => text.toLowerCase()],
  HEAPLINE_MAX_PAUSE: ['maxPauseMs', parseDuration],
  HEAPLINE_MEMORY_LIMIT: ['memoryLimitBytes', parseBytes],
};
const SNAPSHOT_RULES = {
  redact: is.boolean,
  keepIds: withDefault(is.boolean, false),
  ...MODE_RULES,
  ...ENGINE_RULES,
};

/** @type {(caller: string, env?: NodeJS.ProcessEnv) => Record<string, any>} */
const engineFromEnvironment = (caller, env) =>
  optionsFromEnvironment(caller, ENGINE_VARIABLES, ENGINE_RULES, env);

/** @type {(mode: string, canFork: boolean) => boolean} */
function shouldFork(mode, canFork) {
  if (mode !== 'fork' || canFork) return mode !== 'inline' && canFork;
  throw codedError(
    'UNSUPPORTED',
    `Forked snapshots need Linux, but this is ${process.platform}. Pass mode: 'auto' or 'inline'.`,
  );
}

/**
 * What the addon needs to know of a caller's options.
 * @param {string} caller
 * @param {import('../types').SnapshotOptions} options They have been checked.
 * @param {{ canFork: boolean, whyUnproven?: () => string | undefined, env?: NodeJS.ProcessEnv }} process
 *   The one that is to be captured.
 * @returns {import('../native/binding').SnapshotOrder}
 */
function orderFor(caller, options, { canFork, whyUnproven, env }) {
  const defaults = engineFromEnvironment(caller, env);
  const { mode = 'auto', keepIds, force } = options;
  // The variable gives way to the option that needs V8's generator.
  if (defaults.engine === 'walker' && keepIds) defaults.engine = 'auto';
  const {
    engine = defaults.engine ?? 'auto',
    maxPauseMs = defaults.maxPauseMs ?? 0,
    memoryLimitBytes = defaults.memoryLimitBytes,
  } = options;
  if (engine === 'walker' && keepIds) {
    throw codedError(
      'INVALID_OPTION',
      `${caller}: keepIds needs V8's object ids, which the walker does not have. Pass engine: 'auto' or 'v8'.`,
    );
  }
  const mayWalk = engine !== 'v8';
  return {
    forks: shouldFork(mode, canFork),
    mayStop: mode !== 'fork',
    engine,
    keepIds,
    force,
    maxPauseMs: Math.min(maxPauseMs, 2 ** 31),
    memoryLimitBytes,
    knownObjects: mayWalk ? makeKnownObjects() : undefined,
    whyUnproven: mayWalk ? whyUnproven?.() : undefined,
  };
}

module.exports = {
  ENGINE_RULES,
  ENGINE_VARIABLES,
  MODE_RULES,
  SNAPSHOT_RULES,
  engineFromEnvironment,
  orderFor,
};
