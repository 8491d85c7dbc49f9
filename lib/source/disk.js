'use strict';
// Reads the files that a heap names. The heap may come from anywhere, so a name may be anything.
const { AsyncLocalStorage } = require('node:async_hooks');
const fs = require('node:fs');
const path = require('node:path');
const { fileURLToPath } = require('node:url');

const MAX_BYTES = 256 * 2 ** 20;

/** @type {AsyncLocalStorage<{ root: string, ownFolders: string[] }>} */
const elsewhere = new AsyncLocalStorage();

/**
 * While `work` runs, names are those of a process with its own root, as in another container.
 * @template T
 * @param {{ root: string, ownFolders: string[] }} where Names in `ownFolders` are ours all the same.
 * @param {() => Promise<T>} work
 */
async function readingUnder({ root, ownFolders }, work) {
  // The way there, through /proc, closes when that process ends, which may be before its report.
  const held = fs.openSync(root, 'r');
  try {
    return await elsewhere.run({ root: `/proc/self/fd/${held}`, ownFolders }, work);
  } finally {
    fs.closeSync(held);
  }
}

/** @param {string} file An absolute name from a heap, or from a map. */
function reach(file) {
  const { root = '', ownFolders = [] } = elsewhere.getStore() ?? {};
  return ownFolders.some((folder) => file.startsWith(path.join(folder, '/'))) ? file : root + file;
}

/** @param {string} script V8 names an ES module by its URL. */
function toFile(script) {
  if (!script.startsWith('file:')) return script;
  try {
    return fileURLToPath(script);
  } catch {
    return script; // From another kind of system.
  }
}

/**
 * False for a pipe or a device, which could block, and for a Windows share, which is the network.
 * @param {string} file
 */
function isLocalFile(file) {
  try {
    if (!path.isAbsolute(file) || /^[\\/]{2}/.test(file)) return false;
    const status = fs.statSync(reach(file), { throwIfNoEntry: false });
    return Boolean(status?.isFile() && status.size <= MAX_BYTES);
  } catch {
    return false;
  }
}

/** @param {string} file */
function readText(file) {
  try {
    return isLocalFile(file) ? String(fs.readFileSync(reach(file))) : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Looks for /app/dist/a.js as app/dist/a.js, dist/a.js and a.js in each folder.
 * @param {string[]} folders
 * @param {string} file
 */
function findCopy(folders, file) {
  const parts = file.split(/[\\/]/).filter((part) => part && part !== '..');
  return parts
    .flatMap((_, at) => folders.map((folder) => path.join(folder, ...parts.slice(at))))
    .find(isLocalFile);
}

module.exports = { toFile, isLocalFile, readText, findCopy, reach, readingUnder };
