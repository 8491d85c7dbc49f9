'use strict';
// Preloaded into every Node process and Worker under `heapline run`. After this file, all is
// native.
const fs = require('node:fs');
const path = require('node:path');
const { isMainThread, threadId } = require('node:worker_threads');
const { FOLDER_VARIABLE, NATIVE_MARK } = require('./folder-variable.js');

/** Enough for two launchers, the program and its first workers. */
const FIRST_THREADS = 6;

/**
 * Whether this is one of the command's first threads. Each claims a slot by making a folder, for
 * which `mkdirSync` returns a path only to the thread that made it.
 * @param {string} folder
 */
const isAmongFirst = (folder) =>
  Array.from({ length: FIRST_THREADS }).some((_, slot) =>
    fs.mkdirSync(path.join(folder, `first-${slot}`), { recursive: true }),
  );

/**
 * @param {string} stem
 * @param {string} folder
 */
function follow(stem, folder) {
  const { heapLimitBytes } = require('../capture/memory.js');
  const { orderFrom } = require('../capture/snapshot.js');
  const { native } = require('../native/load.js');
  native.follow({
    ...orderFrom('heapline run', { engine: 'walker' }),
    stem,
    scriptFolder: folder,
    ownFolder: require('../native/own-folder.js').OWN_FOLDER,
    heapLimitBytes: heapLimitBytes(),
    isWorker: !isMainThread,
    isAmongFirst: isAmongFirst(folder),
    isPooled: !isMainThread || process.send !== undefined,
    samplesNative: fs.existsSync(path.join(folder, NATIVE_MARK)),
  });
  // A Worker's end is not the process's, and a child that nobody waits for would stay a zombie.
  if (isMainThread) process.on('exit', () => native.finishFollowing());
}

/** @param {string} folder */
function begin(folder) {
  // Ids of processes are used again, and Workers of one process start in no order.
  const stem = path.join(folder, `${process.hrtime.bigint()}-${process.pid}-${threadId}`);
  /** @param {import('./journal.js').Event} event */
  const write = (event) => fs.appendFileSync(`${stem}.journal`, `${JSON.stringify(event)}\n`);
  write({ kind: 'start', atMs: 0, pid: process.pid, threadId, node: process.versions.node });
  try {
    follow(stem, folder);
  } catch (error) {
    write({ kind: 'refusal', atMs: 0, message: require('../errors.js').messageOf(error) });
  }
}

const folder = process.env[FOLDER_VARIABLE];
try {
  if (folder) begin(folder);
} catch {
  // The command has ended and removed its folder, or this is another user's process. It runs on.
}
