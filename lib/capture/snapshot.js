'use strict';
// Heap snapshots.
const fs = require('node:fs');
const { codedError } = require('../errors.js');
const { native } = require('../native/load.js');
const { delay } = require('../native/loop.js');
const { checkOptions, is, withDefault } = require('../options.js');
const { OUTPUT_RULES, resolveOutput } = require('./output.js');

const POLL_MS = 10;

const MODE_RULES = {
  mode: withDefault(is.oneOf(['auto', 'fork', 'inline']), 'auto'),
  force: withDefault(is.boolean, false),
};
const SNAPSHOT_RULES = {
  redact: withDefault(is.boolean, false),
  keepIds: withDefault(is.boolean, false),
  ...MODE_RULES,
};

/** @param {string} mode */
function shouldFork(mode) {
  if (mode !== 'fork' || native.canFork()) return mode !== 'inline' && native.canFork();
  throw codedError(
    'UNSUPPORTED',
    `Forked snapshots need Linux, but this is ${process.platform}. Pass mode: 'auto' or 'inline'.`,
  );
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
  const { mode, force, redact, keepIds, ...fileOptions } = checkOptions('writeSnapshot', options, {
    ...SNAPSHOT_RULES,
    ...OUTPUT_RULES,
  });
  const forks = shouldFork(mode);
  const { file, gzip } = resolveOutput('snapshot', fileOptions);
  const { pauseMs, attempts } = await writeHeap(
    { file, gzip, knownCode: knownCodeIf(redact) },
    { forks, keepIds, force },
  );
  return {
    file,
    mode: forks ? 'fork' : 'inline',
    pauseMs,
    bytes: fs.statSync(file).size,
    attempts,
  };
}

/** @type {typeof import('../types').releaseIds} */
function releaseIds() {
  native.releaseIds();
}

module.exports = {
  writeSnapshot,
  releaseIds,
  writeHeap,
  shouldFork,
  knownCodeIf,
  MODE_RULES,
  SNAPSHOT_RULES,
};
