'use strict';
// The walker has been run only on Linux. Elsewhere it is trusted with a program's heap only once it
// has read a known one, in a process that nobody needs. This file is also that process's script.
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { binaryPath } = require('../native/binary-path.js');
const { native } = require('../native/load.js');
const { makeKnownObjects } = require('./known-objects.js');

const TIMEOUT_MS = 30_000;
const COUNT = 5000;
const order = () => ({ forks: false, engine: 'walker', knownObjects: makeKnownObjects() });

/** Keeps objects in several ways, loses as many, and throws unless a walk finds just the first. */
async function readKnownHeap() {
  class Kept {}
  class Lost {}
  /** @type {(() => object)[]} */
  const keepers = [
    () => new Kept(),
    () => new Map([[1, new Kept()]]),
    () => new WeakMap([[globalThis, new Kept()]]),
    () =>
      (
        (kept) => () =>
          kept
      )(new Kept()),
  ];
  const all = Array.from({ length: COUNT }, (_, at) => keepers[at % keepers.length]());
  Array.from(all, () => new Lost());
  await require('node:timers/promises').setImmediate();
  const pending = native.startSnapshot(undefined, order());
  const heap = /** @type {import('../types').Heap} */ (
    await require('../results/open.js').load(
      /** @type {any} */ (native.pollSnapshot(pending)).pipe,
      {},
    )
  );
  const rows = await heap.classes({ filter: /^(Kept|Lost)$/ });
  const countOf = (/** @type {string} */ name) => rows.find((row) => row.name === name)?.count ?? 0;
  // A class's prototype can count as one more.
  if (countOf('Kept') < all.length || countOf('Kept') + countOf('Lost') > all.length + 2)
    throw new Error(`Of ${all.length} objects, the walker has found ${JSON.stringify(rows)}.`);
}

/** An empty file, whose name changes with Node, our binary and the system. */
function markOfProof() {
  const files = [process.execPath, binaryPath].map((file) => [
    file,
    fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs,
  ]);
  const name = require('node:crypto').hash('sha1', String([files, os.release()]));
  return path.join(os.tmpdir(), `heapline-proof-${name}`);
}

/** @returns {string} Empty if all is well. */
function prove() {
  const mark = markOfProof();
  if (!native.canWalk(order()) || fs.existsSync(mark)) return '';
  const { status, signal, error } = require('node:child_process').spawnSync(
    process.execPath,
    [__filename],
    { env: { ...process.env, NODE_OPTIONS: '' }, stdio: 'ignore', timeout: TIMEOUT_MS },
  );
  if (status !== 0)
    return `the walker has failed its trial on this system (${error?.message ?? signal ?? `status ${status}`}), as \`node ${__filename}\` shows`;
  // Without the mark, the next process has its own trial.
  fs.writeFile(mark, '', { flag: 'wx' }, () => {});
  return '';
}

/** @type {string | undefined} */
let failure;

/** @returns {string | undefined} Why the walker must not be used here, if so. */
const whyUnproven = () => (native.canFork() ? undefined : (failure ??= prove()) || undefined);

if (require.main === module) void readKnownHeap();
module.exports = { whyUnproven };
