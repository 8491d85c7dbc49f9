'use strict';
// Heap snapshots.
const fs = require('node:fs');
const { codedError } = require('../errors.js');
const { native } = require('../native/load.js');
const { delay } = require('../native/loop.js');
const { checkOptions, is, withDefault } = require('../options.js');
const { parseBytes, parseDuration } = require('../text/amounts.js');
const { optionsFromEnvironment } = require('./environment.js');
const { makeKnownObjects } = require('./known-objects.js');
const { OUTPUT_RULES, resolveOutput } = require('./output.js');

const POLL_MS = 5;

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
  redact: withDefault(is.boolean, false),
  keepIds: withDefault(is.boolean, false),
  ...MODE_RULES,
  ...ENGINE_RULES,
};

/** @param {string} caller */
const engineFromEnvironment = (caller) =>
  optionsFromEnvironment(caller, ENGINE_VARIABLES, ENGINE_RULES);

/** @param {string} mode */
function shouldFork(mode) {
  if (mode !== 'fork' || native.canFork()) return mode !== 'inline' && native.canFork();
  throw codedError(
    'UNSUPPORTED',
    `Forked snapshots need Linux, but this is ${process.platform}. Pass mode: 'auto' or 'inline'.`,
  );
}

/**
 * What the addon needs to know of a caller's options.
 * @param {string} caller
 * @param {import('../types').SnapshotOptions} options They have been checked.
 * @returns {import('../native/binding').SnapshotOrder}
 */
function orderFrom(caller, options) {
  const defaults = engineFromEnvironment(caller);
  const { mode = 'auto', keepIds, force } = options;
  // The variable gives way to options that need V8's generator.
  if (defaults.engine === 'walker' && (keepIds || mode === 'inline')) defaults.engine = 'auto';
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
  const forks = shouldFork(mode);
  const mayWalk = engine === 'walker' || (engine === 'auto' && forks);
  return {
    forks,
    engine,
    keepIds,
    force,
    maxPauseMs: Math.min(maxPauseMs, 2 ** 31),
    memoryLimitBytes,
    knownObjects: mayWalk ? makeKnownObjects() : undefined,
  };
}

/** @param {boolean} redact */
const knownCodeIf = (redact) => (redact ? require('./redaction.js').knownCode([]) : undefined);

/**
 * Writes a snapshot, or a running tracker's timeline.
 * @param {import('../native/binding').Output} output
 * @param {import('../native/binding').SnapshotOrder} order
 */
async function writeHeap(output, order) {
  native.checkWritable({ file: output.file, gzip: false });
  const pending = native.startSnapshot(output, order);
  for (; ; await delay(POLL_MS)) {
    const outcome = native.pollSnapshot(pending);
    if (outcome) return outcome;
  }
}

/** @type {typeof import('../types').writeSnapshot} */
async function writeSnapshot(options) {
  const settings = checkOptions('writeSnapshot', options, { ...SNAPSHOT_RULES, ...OUTPUT_RULES });
  const order = orderFrom('writeSnapshot', settings);
  const { file, gzip } = resolveOutput('snapshot', settings);
  const outcome = await writeHeap({ file, gzip, knownCode: knownCodeIf(settings.redact) }, order);
  return { file, mode: order.forks ? 'fork' : 'inline', bytes: fs.statSync(file).size, ...outcome };
}

/** @type {typeof import('../types').releaseIds} */
function releaseIds() {
  native.releaseIds();
}

module.exports = {
  writeSnapshot,
  releaseIds,
  writeHeap,
  orderFrom,
  engineFromEnvironment,
  knownCodeIf,
  MODE_RULES,
  SNAPSHOT_RULES,
};
