'use strict';
// A text with its lines, counted as V8 and source maps count them.
const { countWhile } = require('../sorted.js');

/** @typedef {{ line: number, column: number }} Position Both from 1. */

const CONTEXT_LINES = 2;
const EXCERPT_WIDTH = 100;

class SourceText {
  /** @type {number[] | undefined} */
  #starts;

  /** @param {string} text */
  constructor(text) {
    this.text = text;
  }

  get #lineStarts() {
    return (this.#starts ??= [
      0,
      ...Array.from(
        this.text.matchAll(/\r\n|[\n\r\u2028\u2029]/g),
        (end) => end.index + end[0].length,
      ),
    ]);
  }

  get lineCount() {
    return this.#lineStarts.length;
  }

  /**
   * Undefined if the text has no such place.
   * @param {Position} position
   */
  offsetOf({ line, column }) {
    const offset = this.#lineStarts[line - 1] + column - 1;
    return offset < (this.#lineStarts[line] ?? this.text.length + 1) ? offset : undefined;
  }

  /**
   * @param {number} offset
   * @returns {Position}
   */
  positionOf(offset) {
    const starts = this.#lineStarts;
    const line = countWhile(starts, (start) => start <= offset);
    return { line, column: offset - starts[line - 1] + 1 };
  }

  /** @param {number} line */
  lineAt(line) {
    const starts = this.#lineStarts;
    return line > starts.length ? '' : this.text.slice(starts[line - 1], starts[line]).trimEnd();
  }

  /**
   * The lines around a place. A minified line is cut to the part around it.
   * @param {Position} position
   * @returns {import('../types').Excerpt | undefined}
   */
  excerpt({ line, column }) {
    if (this.offsetOf({ line, column }) === undefined) return undefined;
    const skipped = column > EXCERPT_WIDTH ? column - EXCERPT_WIDTH / 2 : 0;
    const reach = skipped > 0 ? 0 : CONTEXT_LINES;
    const firstLine = Math.max(1, line - reach);
    const lines = [];
    for (let at = firstLine; at <= Math.min(line + reach, this.lineCount); at++) {
      const rest = this.lineAt(at).slice(skipped);
      const shown =
        rest.length > EXCERPT_WIDTH + 20 ? `${rest.slice(0, EXCERPT_WIDTH + 20)}…` : rest;
      lines.push((skipped > 0 ? '…' : '') + shown);
    }
    return { firstLine, lines, markColumn: column - skipped + (skipped > 0 ? 1 : 0) };
  }
}

module.exports = { SourceText };
