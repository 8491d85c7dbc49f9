'use strict';
// Heap snapshots.
const fs = require('node:fs');
const { native } = require('../native/load.js');
const { delay } = require('../native/loop.js');
const { checkOptions } = require('../options.js');
const { OUTPUT_RULES, resolveOutput } = require('./output.js');
const { SNAPSHOT_RULES, orderFor } = require('./snapshot-options.js');
const { whyUnproven } = require('./walker-proof.js');

const POLL_MS = 5;

const thisProcess = () => ({ canFork: native.canFork(), whyUnproven });

/** @type {(caller: string, options: import('../types').SnapshotOptions) => import('../native/binding').SnapshotOrder} */
const orderFrom = (caller, options) => orderFor(caller, options, thisProcess());

/**
 * Writes a snapshot, or a running tracker's timeline.
 * @param {import('../native/binding').Output | undefined} output Without one, a child writes to memory.
 * @param {import('../native/binding').SnapshotOrder} order
 */
async function writeHeap(output, order) {
  if (output) native.checkWritable({ file: output.file, gzip: false });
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
  const knownCode = settings.redact ? { scripts: [] } : undefined;
  const outcome = await writeHeap({ file, gzip, knownCode }, order);
  return { file, bytes: fs.statSync(file).size, ...outcome };
}

/** @type {typeof import('../types').releaseIds} */
function releaseIds() {
  native.releaseIds();
}

module.exports = { POLL_MS, writeSnapshot, releaseIds, writeHeap, orderFrom, thisProcess };
