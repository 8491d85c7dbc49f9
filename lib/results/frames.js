'use strict';
// Frames as V8 records them, and as users read them.
const path = require('node:path');
const { fileURLToPath } = require('node:url');

/** @typedef {import('../types').Frame} Frame */

/** What scripts in this folder allocate is the profiler's own, and is left out of its results. */
const OWN_FOLDER = path.join(__dirname, '..', path.sep);

const ANONYMOUS = '(anonymous)';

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
 * @param {Frame} recorded
 * @returns {Frame}
 */
const toFrame = ({ functionName, file, line, column }) => ({
  functionName: functionName || ANONYMOUS,
  file: toFile(file),
  line,
  column,
});

/** @param {Frame} frame */
const frameKey = (frame) => `${frame.line}:${frame.column}:${frame.functionName}\n${frame.file}`;

module.exports = { OWN_FOLDER, toFile, toFrame, frameKey };
