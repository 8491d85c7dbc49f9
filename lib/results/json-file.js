'use strict';
// Reads a small file of JSON or text, however an editor or a shell saved it.
const fs = require('node:fs');
const { codedError, messageOf } = require('../errors.js');

/** @param {Buffer} bytes PowerShell's `>` writes UTF-16. */
function decode(bytes) {
  const isLittle = bytes[0] === 0xff || bytes[1] === 0;
  const isBig = bytes[0] === 0xfe || bytes[0] === 0;
  try {
    return new TextDecoder(isLittle ? 'utf-16le' : isBig ? 'utf-16be' : 'utf-8', {
      fatal: true,
    }).decode(bytes);
  } catch {
    return bytes.toString('latin1');
  }
}

/**
 * @param {string} file
 * @param {string} what What it should be.
 */
function readSavedText(file, what) {
  let text;
  try {
    text = decode(fs.readFileSync(file));
  } catch (error) {
    throw codedError(
      'UNREADABLE',
      `Cannot read ${file} (${messageOf(error).split(',')[0]}). Check the path.`,
    );
  }
  if (text.trim() === '')
    throw codedError('EMPTY_FILE', `Expected ${what}, but ${file} is empty. Write it anew.`);
  return text;
}

/**
 * @param {string} file
 * @param {string} what What it should be.
 * @returns {any}
 */
function readJson(file, what) {
  const text = readSavedText(file, what);
  try {
    return JSON.parse(text);
  } catch (error) {
    throw codedError(
      'CORRUPT',
      `Expected ${what}, but ${file} is not JSON (${messageOf(error)}). Mend it, or write it anew.`,
    );
  }
}

module.exports = { readJson, readSavedText };
