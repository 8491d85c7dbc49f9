'use strict';
// What an entry looks like. Most entries of a leaking holder are those that leak, so an addition
// that looks different is not part of the leak, however long it stays.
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
function signatureOf(value, depth) {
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
      return typeof field === 'function' ? `${key}:${signatureOf(field, 0)}` : key;
    })
    .join();
}

/**
 * @param {unknown} holder
 * @param {unknown} entry
 */
const signatureOfEntry = (holder, entry) =>
  signatureOf(entry, 1) +
  (isMap(holder) ? signatureOf(Map.prototype.get.call(holder, entry), 1) : '');

/**
 * @param {unknown} holder
 * @param {unknown[]} entries All that it has.
 * @returns {{ signature: string, share: number } | undefined} Nothing unless most look alike.
 */
function usualSignatureOf(holder, entries) {
  const size = Math.min(SAMPLE_SIZE, entries.length);
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (let at = 0; at < size; at++) {
    // Steps of the golden ratio spread the sample evenly, even if the entries repeat in a pattern.
    const position = Math.floor(((at * 0.6180339887) % 1) * entries.length);
    const signature = signatureOfEntry(holder, entries[position]);
    counts.set(signature, (counts.get(signature) ?? 0) + 1);
  }
  const [signature, count] = [...counts].find(([, one]) => one > 0.6 * size) ?? [];
  return signature === undefined ? undefined : { signature, share: Number(count) / size };
}

module.exports = { signatureOfEntry, usualSignatureOf };
