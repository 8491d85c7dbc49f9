'use strict';
// Whose code a file is, from its name alone. The report page uses this file too.

/** A folder such as `node_modules/.cache` has the user's own code, compiled. */
const PACKAGE_FOLDER = /^(?:.*[\\/])?node_modules[\\/]((?:@[^\\/]+[\\/])?[^\\/.][^\\/]*)(?=[\\/])/;

/**
 * @param {string} file Absolute, or from a project's root.
 * @returns {{ name: string, folder: string } | undefined}
 */
function packageInPath(file) {
  const [folder, name] = PACKAGE_FOLDER.exec(file) ?? [];
  return folder ? { name: name.replace('\\', '/'), folder } : undefined;
}

/**
 * True for the program and its packages, false for V8 and Node.
 * @param {{ file: string }} frame
 */
const isProgram = ({ file }) => file !== '' && !file.startsWith('node:');

/** @param {{ file: string, isThirdParty?: boolean }} frame */
const isUsersFrame = (frame) =>
  isProgram(frame) &&
  !frame.isThirdParty &&
  !frame.file.startsWith('wasm://') &&
  !PACKAGE_FOLDER.test(frame.file);

module.exports = { packageInPath, isProgram, isUsersFrame };
