'use strict';
// Whose code a script is: the user's, an npm package's or Node's.
const path = require('node:path');
const { isProgram, isUsersFrame, packageInPath } = require('../text/whose-code.js');
const { readText, toFile } = require('./disk.js');

/** @typedef {import('../types').Frame} Frame */

/**
 * pnpm and Yarn keep each version in a folder of its own: `rxjs@7.8.1`,
 * `rxjs-npm-7.8.1-41c443a75b`.
 */
const VERSION_IN_FOLDER =
  /(?:@(\d+\.\d+\.\d+[^\\/_(]*)[^\\/]*|-npm-(\d+\.\d+\.\d+)[^\\/]*)[\\/]node_modules[\\/](?:@[^\\/]+[\\/])?[^\\/]+$/;

/** @param {string} file */
const packageFolderOf = (file) => packageInPath(file)?.folder;

/**
 * A deployed bundle has no package.json for the packages in it. The version then comes from the
 * folder's name, or is 'unknown'.
 * @param {string} folder
 */
function versionIn(folder) {
  try {
    return String(
      JSON.parse(readText(path.join(folder, 'package.json')) ?? '').version ?? 'unknown',
    );
  } catch {
    const [, ofPnpm, ofYarn] = VERSION_IN_FOLDER.exec(folder) ?? [];
    return ofPnpm ?? ofYarn ?? 'unknown';
  }
}

/**
 * Undefined for the program's own code.
 * @param {string} script
 * @returns {{ name: string, version: string } | undefined}
 */
function packageOf(script) {
  if (script.startsWith('node:')) return { name: 'node', version: process.versions.node };
  const found = packageInPath(toFile(script));
  return found && { name: found.name, version: versionIn(found.folder) };
}

/**
 * The function to charge: `Array.prototype.push` or `Buffer.alloc` tells nobody where to look.
 * @param {Frame[]} stack
 */
const makerOf = (stack) => stack.find(isProgram) ?? stack.find((frame) => frame.file);

module.exports = { packageOf, packageFolderOf, isProgram, isUsersFrame, makerOf };
