'use strict';
// Whose code a script is: the user's, an npm package's or Node's.
const fs = require('node:fs');
const path = require('node:path');
const { toFile } = require('./disk.js');

const PACKAGE_FOLDER = /^.*[\\/]node_modules[\\/]((?:@[^\\/]+[\\/])?[^\\/.][^\\/]*)(?=[\\/])/;

/**
 * Undefined for the program's own code.
 * @param {string} script
 * @returns {{ name: string, version: string } | undefined}
 */
function packageOf(script) {
  if (script.startsWith('node:')) return { name: 'node', version: process.versions.node };
  const [folder, name] = PACKAGE_FOLDER.exec(toFile(script)) ?? [];
  if (!folder) return undefined;
  let version = 'unknown';
  try {
    version = String(
      JSON.parse(fs.readFileSync(path.join(folder, 'package.json'), 'utf8')).version ?? version,
    );
  } catch {
    // A deploy can strip package.json, and the name is worth having without it.
  }
  return { name: name.replace('\\', '/'), version };
}

/**
 * True for the program and its packages, false for V8 and Node.
 * @param {import('../types').Frame} frame
 */
const isProgram = ({ file }) => file !== '' && !file.startsWith('node:');

/** @param {import('../types').Frame} frame */
const isUsersFrame = (frame) => isProgram(frame) && !PACKAGE_FOLDER.test(frame.file);

/**
 * The function to charge: `Array.prototype.push` or `Buffer.alloc` tells nobody where to look.
 * @param {import('../types').Frame[]} stack
 */
const makerOf = (stack) => stack.find(isProgram) ?? stack.find((frame) => frame.file);

module.exports = { packageOf, isProgram, isUsersFrame, makerOf };
