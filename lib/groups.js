'use strict';

/**
 * As Map.groupBy, which Node 20 lacks.
 * @template Item, Key
 * @param {Iterable<Item>} items
 * @param {(item: Item) => Key} keyOf
 */
function groupBy(items, keyOf) {
  /** @type {Map<Key, Item[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

/** @param {number[]} values */
const sum = (values) => values.reduce((total, value) => total + value, 0);

module.exports = { groupBy, sum };
