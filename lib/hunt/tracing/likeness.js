'use strict';
// What an entry looks like. Most entries of a leaking holder are those that leak, so an addition that
// looks different is not part of the leak, however long it stays.
const { isMap, isProxy } = require('node:util').types;

const SAMPLE_SIZE = 200;
const MAX_FIELDS = 8;
const MAX_TEXT = 200;

/**
 * A string that is equal for values that look alike. It describes a function by its code, a text by
 * the part before its first id, and an object by its first keys. None of the program's code runs.
 * @param {unknown} value
 * @param {number} depth
 * @returns {string}
 */
function lookOf(value, depth) {
  if (isProxy(value)) return 'proxy';
  if (typeof value === 'function')
    return Function.prototype.toString.call(value).slice(0, MAX_TEXT);
  if (typeof value === 'string')
    return depth > 0 ? value.slice(0, MAX_TEXT).replace(/[\da-f-]*\d[^]*/i, '') : 'string';
  if (typeof value !== 'object' || value === null) return typeof value;
  if (depth === 0 || Array.isArray(value) || ArrayBuffer.isView(value)) return 'object';
  return Object.keys(value)
    .slice(0, MAX_FIELDS)
    .map((key) => {
      const field = Object.getOwnPropertyDescriptor(value, key)?.value;
      return typeof field === 'function' ? `${key}:${lookOf(field, 0)}` : key;
    })
    .join();
}

/**
 * @param {unknown} holder
 * @param {unknown} entry
 */
const lookOfEntry = (holder, entry) =>
  lookOf(entry, 1) + (isMap(holder) ? lookOf(Map.prototype.get.call(holder, entry), 1) : '');

/**
 * @param {unknown} holder
 * @param {unknown[]} entries All that it has.
 * @returns {{ look: string, share: number } | undefined} Nothing unless most look alike.
 */
function usualLookOf(holder, entries) {
  const size = Math.min(SAMPLE_SIZE, entries.length);
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (let at = 0; at < size; at++) {
    // Steps of the golden ratio spread the sample evenly, even if the entries repeat in a pattern.
    const position = Math.floor(((at * 0.6180339887) % 1) * entries.length);
    const look = lookOfEntry(holder, entries[position]);
    counts.set(look, (counts.get(look) ?? 0) + 1);
  }
  const [look, count] = [...counts].find(([, one]) => one > 0.6 * size) ?? [];
  return look === undefined ? undefined : { look, share: Number(count) / size };
}

module.exports = { lookOfEntry, usualLookOf };
