'use strict';

/**
 * How many items at the start of a sorted list pass the test. O(log n).
 * @template T
 * @param {T[]} items
 * @param {(item: T) => boolean} test
 */
function countWhile(items, test) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (test(items[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}

module.exports = { countWhile };
