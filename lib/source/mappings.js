'use strict';
// A source map's mappings, decoded only around the places that are asked for. Decoded as a whole,
// they take twenty times their size. One pass notes the decoder's state every so often.
const { countWhile } = require('../sorted.js');
const { MapFile, isRange } = require('./map-file.js');

/**
 * Lines and columns count from 0. One that maps to nothing has only the first two fields.
 * @typedef {{ line: number, column: number, source?: number, originalLine: number, originalColumn: number, name?: number }} Segment
 */
/**
 * One plain map, which may be a section of an index map.
 * @typedef {{ mappings: unknown, line: number, column: number, firstSource: number, firstName: number }} Section
 */
/**
 * `fields` are those of the last segment, from which the next one's are counted.
 * @typedef {{ file: MapFile, offset: number, end: number, line: number, fields: number[] }} Cursor
 */

const BLOCK_SEGMENTS = 512;
const MOST_KEPT_BLOCKS = 32;
const [COMMA, SEMICOLON, BACKSLASH] = Buffer.from(',;\\');
const DIGITS = new Int8Array(256).fill(-1);
for (const [value, byte] of Buffer.from(
  'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/',
).entries())
  DIGITS[byte] = value;

/**
 * Moves the cursor on by a block. Throws if the mappings are broken.
 * @param {Cursor} cursor
 * @param {(fieldCount: number) => void} onSegment The cursor has its line and its fields.
 */
function decodeBlock(cursor, onSegment) {
  const { fields } = cursor;
  let [segments, field, value, scale] = [0, 0, 0, 1];
  while (cursor.offset < cursor.end) {
    const bytes = cursor.file.bytesFrom(cursor.offset).subarray(0, cursor.end - cursor.offset);
    if (bytes.length === 0) return;
    for (let at = 0; at < bytes.length; at++) {
      const byte = bytes[at];
      const digit = DIGITS[byte];
      if (digit >= 32) {
        value += (digit - 32) * scale;
        scale *= 32;
      } else if (digit >= 0) {
        value += digit * scale;
        fields[field++] += value & 1 ? -(value >>> 1) : value >>> 1;
        value = 0;
        scale = 1;
      } else if (byte === COMMA || byte === SEMICOLON) {
        if (field > 0) onSegment(field);
        if (field > 0) segments++;
        field = 0;
        if (byte === SEMICOLON) [cursor.line, fields[0]] = [cursor.line + 1, 0];
        if (segments === BLOCK_SEGMENTS) return void (cursor.offset += at + 1);
      } else if (byte !== BACKSLASH) throw new SyntaxError('The mappings are not Base64.');
    }
    cursor.offset += bytes.length;
  }
  if (field > 0) onSegment(field);
}

/** @type {(a: { line: number, column: number }, b: { line: number, column: number }) => number} */
const byPosition = (a, b) => a.line - b.line || a.column - b.column;

class Mappings {
  /** @type {{ cursor: Cursor, firstIndex: number, line: number, column: number }[]} */
  #blocks = [];
  /** @type {Map<number, Segment[]>} */
  #decoded = new Map();
  count = 0;

  /**
   * @param {MapFile} file
   * @param {Section[]} sections
   */
  constructor(file, sections) {
    for (const { mappings, line, column, firstSource, firstName } of sections) {
      const place = isRange(mappings)
        ? { file, offset: mappings.start, end: mappings.end }
        : {
            file: new MapFile(Buffer.from(String(mappings))),
            offset: 0,
            end: String(mappings).length,
          };
      const cursor = { ...place, line, fields: [column, firstSource, 0, 0, firstName] };
      for (let before = -1; cursor.offset > before && cursor.offset < cursor.end;) {
        const [start, firstIndex] = [{ ...cursor, fields: [...cursor.fields] }, this.count];
        before = cursor.offset;
        decodeBlock(cursor, () => {
          if (this.count++ === firstIndex)
            this.#blocks.push({
              cursor: start,
              firstIndex,
              line: cursor.line,
              column: cursor.fields[0],
            });
        });
      }
    }
  }

  /** @param {number} block */
  #segmentsOf(block) {
    const known = this.#decoded.get(block);
    if (known) return known;
    const start = this.#blocks[block].cursor;
    const cursor = { ...start, fields: [...start.fields] };
    /** @type {Segment[]} */
    const segments = [];
    decodeBlock(cursor, (fieldCount) => {
      const [column, source, originalLine, originalColumn, name] = cursor.fields;
      segments.push({
        line: cursor.line,
        column,
        source: fieldCount >= 4 ? source : undefined,
        originalLine,
        originalColumn,
        name: fieldCount >= 5 ? name : undefined,
      });
    });
    if (this.#decoded.size === MOST_KEPT_BLOCKS) this.#decoded.clear();
    this.#decoded.set(block, segments.sort(byPosition));
    return segments;
  }

  /** @type {(index: number) => Segment | undefined} In the order of the generated code. */
  at(index) {
    const block = countWhile(this.#blocks, ({ firstIndex }) => firstIndex <= index) - 1;
    return block < 0 ? undefined : this.#segmentsOf(block)[index - this.#blocks[block].firstIndex];
  }

  /**
   * @param {{ line: number, column: number }} position
   * @returns {number} Of the last segment that starts no later, or -1.
   */
  indexAt(position) {
    const isNoLater = (/** @type {typeof position} */ one) => byPosition(one, position) <= 0;
    const block = Math.max(0, countWhile(this.#blocks, isNoLater) - 1);
    if (this.count === 0) return -1;
    return this.#blocks[block].firstIndex + countWhile(this.#segmentsOf(block), isNoLater) - 1;
  }
}

module.exports = { Mappings };
