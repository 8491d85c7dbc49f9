'use strict';
// Looks into a holder while the program runs: which entries it has, and which call adds one.
const { isMap, isProxy, isSet } = require('node:util').types;

/** Listing more entries than this would take memory that a leaking process may not have. */
const MAX_ENTRIES = 1_000_000;

/** @param {any} holder */
const collectionOf = (holder) => (isMap(holder) ? Map : isSet(holder) ? Set : undefined);

/**
 * An array's elements, and the keys of anything else, unless there are too many. None of the
 * program's code runs.
 * @param {any} holder
 * @returns {unknown[]}
 */
function entriesOf(holder) {
  if (typeof holder !== 'object' || isProxy(holder) || ArrayBuffer.isView(holder)) return [];
  const collection = /** @type {SetConstructor | undefined} */ (collectionOf(holder));
  const size = collection
    ? Reflect.get(collection.prototype, 'size', holder)
    : Array.isArray(holder)
      ? holder.length
      : 0;
  if (size > MAX_ENTRIES) return [];
  if (collection) return [...collection.prototype.keys.call(holder)];
  return Array.isArray(holder) ? Object.values(holder) : Reflect.ownKeys(holder);
}

/**
 * For each method that can add to the holder, the new entries among its arguments.
 * @param {any} holder
 * @returns {Record<string, (args: unknown[]) => unknown[]>}
 */
function addingMethodsOf(holder) {
  if (Array.isArray(holder))
    return { push: (args) => args, unshift: (args) => args, splice: (args) => args.slice(2) };
  const collection = collectionOf(holder);
  if (!collection) return {};
  return {
    [collection === Map ? 'set' : 'add']: ([key]) =>
      collection.prototype.has.call(holder, key) ? [] : [key],
  };
}

/**
 * Reports what is added to an array, a Map or a Set. It gives the holder its own, non-enumerable
 * `push`, `set` and so on, which call the inherited ones. Any other holder is left as it is.
 * @param {any} holder
 * @param {() => boolean} isWanted Whether to report still, since each report searches a whole
 *   array.
 * @param {(entries: unknown[], absent: unknown[]) => void} onAdd `absent` are the entries that the
 *   holder did not have yet. An array can be given one that it already has.
 * @returns {() => void} Takes the methods off again.
 */
function watchAdditions(holder, isWanted, onAdd) {
  if (isProxy(holder) || !Object.isExtensible(holder)) return () => {};
  const watched = Object.entries(addingMethodsOf(holder))
    .filter(([name]) => !Object.hasOwn(holder, name) && typeof holder[name] === 'function')
    .map(([name, newEntries]) => {
      const inherited = holder[name];
      /** @type {(this: unknown, ...args: unknown[]) => unknown} */
      const value = function (...args) {
        const entries = this === holder && isWanted() ? newEntries(args) : [];
        const isAbsent = (/** @type {unknown} */ entry) =>
          !Array.isArray(holder) || !Array.prototype.includes.call(holder, entry);
        if (entries.length > 0) onAdd(entries, entries.filter(isAbsent));
        return Reflect.apply(inherited, this, args);
      };
      Object.defineProperty(holder, name, { value, configurable: true, writable: true });
      return { name, value };
    });
  return () => {
    for (const { name, value } of watched)
      if (holder[name] === value) Reflect.deleteProperty(holder, name);
  };
}

/**
 * Listing a large holder's entries is slow, so a key that is known is looked up instead.
 * @param {any} holder
 * @param {unknown} key
 * @returns {() => { entries: unknown[], absent: unknown[] }} Tells what it has gained since, and
 *   which of that it did not have already.
 */
function watchGain(holder, key) {
  const isDictionary = Object(holder) === holder && !isProxy(holder) && !Array.isArray(holder);
  if (isDictionary && (typeof key === 'string' || typeof key === 'number')) {
    const had = Object.hasOwn(holder, key);
    return () => {
      const entries = !had && Object.hasOwn(holder, key) ? [String(key)] : [];
      return { entries, absent: entries };
    };
  }
  const before = entriesOf(holder);
  return () => {
    const after = entriesOf(holder);
    const old = new Set(after.length > before.length ? before : after);
    const absent = after.filter((entry) => !old.has(entry));
    return { entries: absent.length > 0 ? absent : after.slice(before.length), absent };
  };
}

module.exports = { entriesOf, watchAdditions, watchGain };
