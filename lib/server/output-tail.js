'use strict';
// The end of what a child process has printed, for the end of an error's message.
const { stripVTControlCharacters } = require('node:util');

const KEPT = { characters: 8192, lines: 25 };

class OutputTail {
  #text = '';

  /** @param {import('node:child_process').ChildProcess} child */
  follow({ stdout, stderr }) {
    for (const stream of [stdout, stderr])
      stream
        ?.setEncoding('utf8')
        .on('data', (text) => (this.#text = (this.#text + text).slice(-KEPT.characters)));
    return this;
  }

  toString() {
    const lines = stripVTControlCharacters(this.#text).trimEnd().split(/\r?\n/).slice(-KEPT.lines);
    return this.#text.trim()
      ? `\nThe end of its output:\n${lines.map((line) => `  | ${line}`).join('\n')}`
      : ' It printed nothing.';
  }
}

module.exports = { OutputTail };
