'use strict';
// The JSON of a source map, without its long texts. A bundle's map is several times the bundle's
// size, and nearly all of that is mappings and sources that no report asks for.
const fs = require('node:fs');
const { reach } = require('./disk.js');

/** @typedef {{ start: number, end: number }} Range Of a JSON string's bytes, without its quotes. */

const WINDOW_BYTES = 256 * 1024;
const LONG_BYTES = 256;
const [QUOTE, BACKSLASH] = Buffer.from('"\\');

class MapFile {
  #file;
  /** @type {string | undefined} */
  #version;
  /** @type {{ start: number, bytes: Buffer }} */
  #window = { start: 0, bytes: Buffer.alloc(0) };

  /** @param {string | Buffer} source A path, or the map itself. */
  constructor(source) {
    if (typeof source === 'string') this.#file = reach(source);
    else this.#window.bytes = source;
  }

  /**
   * @param {number} start
   * @param {Buffer} bytes
   * @returns {Buffer} Empty once a build has replaced the file.
   */
  #read(start, bytes) {
    const status = fs.statSync(String(this.#file), { throwIfNoEntry: false });
    const version = status && `${status.ino} ${status.size} ${status.mtimeMs}`;
    if (!version || version !== (this.#version ??= version)) return bytes.subarray(0, 0);
    const fd = fs.openSync(String(this.#file), 'r');
    try {
      return bytes.subarray(0, fs.readSync(fd, bytes, { position: start }));
    } finally {
      fs.closeSync(fd);
    }
  }

  /**
   * @param {number} offset
   * @returns {Buffer} Some of the bytes from there on, until the next call. Empty at the end.
   */
  bytesFrom(offset) {
    const { start, bytes } = this.#window;
    if (!this.#file || (offset >= start && offset < start + bytes.length))
      return bytes.subarray(offset - start);
    const room = bytes.length === WINDOW_BYTES ? bytes : Buffer.allocUnsafe(WINDOW_BYTES);
    this.#window = { start: offset, bytes: this.#read(offset, room) };
    return this.#window.bytes;
  }

  /**
   * @param {any} value A value of `outline()` where the map has a string.
   * @returns {string | undefined}
   */
  textOf(value) {
    if (!isRange(value)) return typeof value === 'string' ? value : undefined;
    const { start, end } = value;
    const bytes = this.#file
      ? this.#read(start, Buffer.allocUnsafe(end - start))
      : this.#window.bytes.subarray(start, end);
    return bytes.length > 0 ? JSON.parse(`"${bytes}"`) : undefined;
  }

  /** @type {(offset: number) => number} Of the quote that ends the string, from any byte inside it. */
  #endOfString(offset) {
    for (let bytes; (bytes = this.bytesFrom(offset)).length > 0;) {
      let at = 0;
      while (at < bytes.length && bytes[at] !== QUOTE) at += bytes[at] === BACKSLASH ? 2 : 1;
      offset += at;
      if (at < bytes.length) return offset;
    }
    throw new SyntaxError('A string has no end.');
  }

  /** @returns {any} The JSON, with a `Range` in place of each long string. Throws if it is none. */
  outline() {
    let json = '';
    for (let offset = 0, bytes; (bytes = this.bytesFrom(offset)).length > 0;) {
      const quote = bytes.indexOf(QUOTE);
      json += bytes.toString('latin1', 0, quote < 0 ? bytes.length : quote);
      offset += quote < 0 ? bytes.length : quote + 1;
      if (quote < 0) continue;
      const [window, range] = [this.#window, { start: offset, end: this.#endOfString(offset) }];
      const length = range.end - range.start;
      if (length > LONG_BYTES) json += JSON.stringify(range);
      else if (window === this.#window) json += bytes.toString('utf8', quote, quote + length + 2);
      else json += JSON.stringify(this.textOf(range) ?? '');
      offset = range.end + 1;
    }
    // A byte order mark may come first, or a line that keeps a browser from running the file.
    return JSON.parse(json.replace(/^(\xef\xbb\xbf)?(\)\]\}'.*)?/, ''));
  }
}

/**
 * @param {any} value
 * @returns {value is Range}
 */
const isRange = (value) => Number.isInteger(value?.start) && value.start <= value.end;

module.exports = { MapFile, isRange };
