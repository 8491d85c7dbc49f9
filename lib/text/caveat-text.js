'use strict';
// What a verdict has to say of a bound that was read from the code, and not reached.
const { BOUNDS } = require('../verdict/policy.js');
const { clip } = require('./printable.js');
const { bytes, duration } = require('./units.js');

/** @typedef {import('../types').LeakReport} LeakReport */

/**
 * The growth that a clean report takes most on trust, if that is much.
 * @param {Pick<LeakReport, 'verdict' | 'excused'>} report
 */
const largestPromiseOf = ({ verdict, excused }) =>
  excused
    .filter(
      (row) =>
        verdict === 'clean' && row.because && 'isTested' in row.because && !row.because.isTested,
    )
    .sort((a, b) => Number(b.ceilingBytes) - Number(a.ceilingBytes))
    .find(({ ceilingBytes = 0 }) => ceilingBytes > BOUNDS.largeBytes);

/**
 * What follows the word for a clean verdict in a headline.
 * @param {Pick<LeakReport, 'verdict' | 'excused'>} report
 */
function caveatText(report) {
  const promise = largestPromiseOf(report);
  return promise
    ? `, but ${clip(promise.holder, 60)} may grow to ${bytes(Number(promise.ceilingBytes))}`
    : '';
}

/** @param {Pick<LeakReport, 'verdict' | 'excused'>} report */
function remarksOnPromise(report) {
  const promise = largestPromiseOf(report);
  return promise
    ? [
        `The code of ${clip(promise.holder, 60)} lets it grow to about ${bytes(Number(promise.ceilingBytes))}, and that bound was not tested.`,
      ]
    : [];
}

/** @param {{ lifetimeMs?: number }} because Of an inconclusive verdict. */
const unreadLifetimeText = ({ lifetimeMs }) =>
  lifetimeMs
    ? ` Its code may drop entries after ${duration(lifetimeMs)}, on conditions that heapline cannot read.`
    : '';

module.exports = { caveatText, unreadLifetimeText, remarksOnPromise };
