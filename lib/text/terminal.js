'use strict';
// What all text output shares: places, tables, and colour.
const path = require('node:path');
const { printable } = require('./printable.js');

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
  shortPath,
  place,
  table,
  indent,
  wantsColour,
  palette,
};
