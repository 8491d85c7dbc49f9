'use strict';
// Preloaded into every Node process and Worker under `heapline run`. After this file, all is
// native.
const fs = require('node:fs');
const path = require('node:path');
const { isMainThread, threadId } = require('node:worker_threads');
const { enter } = require('../preload/enter.js');
const { addEvent, addStart, follow, followSettings, stemFor } = require('./following.js');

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

/** @param {import('./following.js').RunSettings} settings */
function begin(settings) {
  const stem = `${stemFor(settings.folder, process.pid)}-${threadId}`;
  addStart(stem, { pid: process.pid, threadId, node: process.versions.node });
  try {
    follow(stem, {
      ...followSettings(settings),
      isAmongFirst: isAmongFirst(settings.folder),
      isPooled: process.send !== undefined,
    });
    // A Worker's end is not the process's, and a child that nobody waits for would stay a zombie.
    if (isMainThread) process.on('exit', require('../native/load.js').native.finishFollowing);
  } catch (error) {
    addEvent(stem, { kind: 'refusal', atMs: 0, message: require('../errors.js').messageOf(error) });
  }
}

try {
  const settings = enter(__filename);
  if (settings) begin(settings);
} catch {
  // The command has ended and removed its folder, or this is another user's process. It runs on.
}
