'use strict';

/**
 * Keeps a history short by dropping the entry that leaves the smallest gap for its age. The first
 * and the last stay.
 * @template Entry
 * @param {Entry[]} history
 * @param {number} maxLength
 * @param {(entry: Entry) => number} timeOf
 */
function thin(history, maxLength, timeOf) {
  if (history.length <= maxLength) return;
  const times = history.map(timeOf);
  const now = times[times.length - 1];
  const costs = times.slice(1, -1).map((time, at) => (times[at + 2] - times[at]) / (now - time));
  history.splice(1 + costs.indexOf(Math.min(...costs)), 1);
}

module.exports = { thin };
