'use strict';
// What all text output shares: sizes, places, tables, colour, and keeping a heap's text harmless.
const path = require('node:path');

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
 */
const printableJson = (value) =>
  JSON.stringify(value, null, 2).split('\n').map(printable).join('\n');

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

/** @param {number} value */
const count = (value) => String(Math.round(value)).replace(/\B(?=(\d{3})+$)/g, ',');

/**
 * @param {number} value
 * @param {string} noun
 */
const counted = (value, noun) => `${count(value)} ${noun}${Math.round(value) === 1 ? '' : 's'}`;

/** @param {number} value A KB is 1,024 bytes. */
function bytes(value) {
  const units = ['B', 'KB', 'MB', 'GB', 'TB'];
  let unit = 0;
  for (; Math.abs(value) >= 1024 && unit < units.length - 1; unit++) value /= 1024;
  return `${unit === 0 ? Math.round(value) : value.toFixed(1)} ${units[unit]}`;
}

/**
 * @param {number} value
 * @param {(value: number) => string} format
 */
const signed = (value, format) => (value > 0 ? '+' : '') + format(value);

/** @param {number} ms */
function duration(ms) {
  if (ms < 1000) return `${ms < 10 ? ms.toFixed(1) : Math.round(ms)} ms`;
  if (ms < 120_000) return `${(ms / 1000).toFixed(1)} s`;
  if (ms < 7_200_000) return `${Math.round(ms / 60_000)} min`;
  return ms < 172_800_000 ? `${Math.round(ms / 3_600_000)} h` : `${count(ms / 86_400_000)} days`;
}

/** @param {string} file Relative if it is under the working directory. */
function shortPath(file) {
  const relative = path.isAbsolute(file) ? path.relative(process.cwd(), file) : file;
  return printable(relative.startsWith('..') || relative === '' ? file : relative);
}

/**
 * `file:line:column`, which terminals turn into a link.
 * @param {import('../types').Frame} frame
 */
const place = ({ file, line, column }) =>
  file && line > 0 ? `${shortPath(file)}:${line}:${column}` : shortPath(file);

/**
 * @param {string[][]} rows
 * @param {string} alignments A letter for each column: `l` or `r`.
 */
function table(rows, alignments) {
  const widths = [...alignments].map((_, column) =>
    rows.reduce((width, row) => Math.max(width, row[column].length), 0),
  );
  /** @type {(cell: string, column: number) => string} */
  const pad = (cell, column) =>
    alignments[column] === 'r' ? cell.padStart(widths[column]) : cell.padEnd(widths[column]);
  return rows.map((row) => row.map(pad).join('  ').trimEnd()).join('\n');
}

/** @param {string} text */
const indent = (text, spaces = 2) => text.replace(/^(?=.)/gm, ' '.repeat(spaces));

/** @param {{ isTTY?: boolean }} stream */
function wantsColour(stream) {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  if (NO_COLOR) return false;
  return FORCE_COLOR ? FORCE_COLOR !== '0' : Boolean(stream.isTTY) && TERM !== 'dumb';
}

/** @typedef {ReturnType<typeof palette>} Palette */

/** @param {boolean} colour */
function palette(colour) {
  /** @type {(code: number) => (text: string) => string} */
  const style = (code) => (text) => (colour && text ? `\x1b[${code}m${text}\x1b[0m` : text);
  return {
    isOn: colour,
    bold: style(1),
    dim: style(2),
    red: style(31),
    green: style(32),
    yellow: style(33),
    blue: style(94),
  };
}

module.exports = {
  printable,
  printableJson,
  clip,
  count,
  counted,
  bytes,
  signed,
  duration,
  shortPath,
  place,
  table,
  indent,
  wantsColour,
  palette,
};
