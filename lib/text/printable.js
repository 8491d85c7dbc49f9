'use strict';
// Keeps a heap's text harmless. The report page uses this file too, so it requires nothing.

// Control characters, line separators, and the marks that reorder text.
const UNSAFE = /[\p{Cc}\u2028\u2029\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]/gu;
/** @type {Record<string, string>} */
const NAMED_ESCAPES = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

/**
 * Text from a heap or a file must pass through here before it reaches a terminal.
 * @param {string} text
 */
const printable = (text) =>
  text.replace(
    UNSAFE,
    (character) =>
      NAMED_ESCAPES[character] ?? `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );

/**
 * JSON.stringify escapes only the control characters below a space.
 * @param {unknown} value
 * @param {number} indentation
 */
const printableJson = (value, indentation) =>
  JSON.stringify(value, null, indentation).split('\n').map(printable).join('\n');

/**
 * @param {string} text
 * @param {number} length
 */
function clip(text, length) {
  const characters = [...printable(text)];
  return characters.length > length
    ? `${characters.slice(0, length - 1).join('')}…`
    : characters.join('');
}

module.exports = { printable, printableJson, clip };
