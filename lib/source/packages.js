'use strict';
// Which npm package a script belongs to.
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

/** @param {import('../types').Frame} frame */
const isUsersFrame = ({ file }) =>
  file !== '' && !file.startsWith('node:') && !PACKAGE_FOLDER.test(file);

module.exports = { packageOf, isUsersFrame };
