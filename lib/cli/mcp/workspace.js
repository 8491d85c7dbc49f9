'use strict';
// What the server keeps between calls: a folder for the files that it makes, and open heaps.
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { redact } = require('../../capture/redaction.js');
const { open } = require('../../results/open.js');

/** Enough to compare two heaps, and to go back to a third. */
const MOST_OPEN = 3;

class Workspace {
  #folder = fs.mkdtempSync(path.join(os.tmpdir(), 'heapline-mcp-'));
  #fileCount = 0;
  /** @type {Map<string, import('../../types').Opened>} The least recently used first. */
  #opened = new Map();
  /** @type {Promise<unknown>} */
  #reading = Promise.resolve();

  /** @param {{ strings: boolean }} options */
  constructor({ strings }) {
    this.strings = strings;
  }

  /** @type {(stem: string, extension: string) => string} */
  newFile = (stem, extension) =>
    path.join(this.#folder, `${stem}-${++this.#fileCount}${extension}`);

  /**
   * Answers come from a redacted copy, so no question can reach the program's data.
   * @type {typeof open}
   */
  async #openWithoutData(file, { sourceMaps, ...job } = {}) {
    const copy = this.newFile('redacted', '');
    try {
      await redact(file, copy, job);
      return await open(copy, { sourceMaps, ...job });
    } finally {
      fs.rmSync(copy, { force: true });
    }
  }

  /** @type {typeof open} */
  open = async (file, options) => {
    const stat = fs.statSync(file, { throwIfNoEntry: false });
    const key = [path.resolve(String(file)), stat?.size, stat?.mtimeMs].join('\n');
    const opened =
      this.#opened.get(key) ??
      (await (this.strings ? open(file, options) : this.#openWithoutData(file, options)));
    this.#opened.delete(key);
    this.#opened.set(key, opened);
    if (this.#opened.size > MOST_OPEN) {
      const [[oldestKey, oldest]] = this.#opened;
      this.#opened.delete(oldestKey);
      oldest.close();
    }
    return opened;
  };

  /**
   * One at a time, so that no call closes a heap that another is reading.
   * @template Result
   * @param {() => Promise<Result>} read
   */
  inTurn(read) {
    const result = this.#reading.then(read);
    this.#reading = result.catch(() => {});
    return result;
  }

  remove() {
    fs.rmSync(this.#folder, { recursive: true, force: true });
  }
}

module.exports = { Workspace };
