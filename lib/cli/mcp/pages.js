'use strict';
// Cuts a long answer into pages, and keeps the later ones until they are asked for.
const { codedError } = require('../../errors.js');

/** Under 2,000 tokens, even of paths and figures. */
const PAGE_LENGTH = 5000;
const MOST_KEPT = 50;

class Pages {
  /** @type {Map<number, string>} The rest of each answer, by its cursor. */
  #rests = new Map();
  #lastCursor = 0;

  /** @param {string} text */
  first(text) {
    if (text.length <= PAGE_LENGTH) return text;
    const end = [text.lastIndexOf('\n\n', PAGE_LENGTH), text.lastIndexOf('\n', PAGE_LENGTH)].find(
      (at) => at > PAGE_LENGTH / 2,
    );
    const rest = text.slice(end ?? PAGE_LENGTH).replace(/^\n+/, '');
    this.#rests.set(++this.#lastCursor, rest);
    this.#rests.delete(this.#lastCursor - MOST_KEPT);
    return `${text.slice(0, end ?? PAGE_LENGTH)}\n\n(For the rest, call \`more\` with cursor ${this.#lastCursor}.)`;
  }

  /** @param {number} cursor */
  rest(cursor) {
    const rest = this.#rests.get(cursor);
    if (rest !== undefined) return rest;
    throw codedError(
      'INVALID_OPTION',
      `No answer goes on at cursor ${cursor}. Ask the question again.`,
    );
  }
}

module.exports = { Pages };
