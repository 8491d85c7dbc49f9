'use strict';
// A hunt makes a leak worse, so it may let memory grow only by an allowance of bytes. This converts
// what grows outside the heap into those bytes: native memory, mappings, descriptors and threads.
const { floorsOf } = require('../../verdict/curve.js');
const { DRIVEN, PARTS } = require('../../verdict/policy.js');

/** @typedef {import('./steps').Seen} Seen */
/** @typedef {import('./steps').PartReading} PartReading */

/**
 * The end of a curve, back to where less than half the work was done.
 * @template {{ at: number }} Reading
 * @param {Reading[]} curve
 */
function lastStretch(curve) {
  const last = curve[curve.length - 1];
  const from = curve.findLastIndex((point) => point.at * DRIVEN.stretch <= last.at);
  return curve.slice(Math.max(0, from));
}

/**
 * How much of the allowance was used outside the heap over some readings. A hunt may take half of
 * the descriptors and of the mappings that the process may have.
 * @param {PartReading[]} readings
 * @param {number} allowanceBytes
 */
function usedOver(readings, allowanceBytes) {
  if (readings.length < 3) return 0;
  /** @type {(figure: (reading: PartReading) => number | undefined, noise: number) => number} */
  const rise = (figure, noise) => {
    const floors = floorsOf(readings.map((reading) => figure(reading) ?? 0));
    const risen = floors[floors.length - 1] - floors[0];
    return risen < noise ? 0 : risen;
  };
  const limit = readings[0].resources?.descriptorLimit || Infinity;
  const shares = [
    (2 * rise(({ resources: open }) => open && open.files + open.sockets, PARTS.count)) / limit,
    rise(({ resources: open }) => open && open.threads + open.children, PARTS.count) /
      DRIVEN.mostTasks,
    // V8 maps a few hundred pages for itself as it warms up.
    2 * rise(({ resources }) => resources?.shareOfMappings, 1 / 100),
  ];
  const bytes =
    rise(({ native }) => native, PARTS.unsteadyBytes) +
    rise(({ unexplained }) => unexplained, PARTS.residentBytes);
  return Math.max(bytes, allowanceBytes * Math.max(...shares));
}

/** @param {Seen} seen */
const outsideGrowth = ({ readings, allowanceBytes }) => usedOver(readings, allowanceBytes);

/**
 * How many bytes of the allowance each further run would use outside the heap.
 * @param {Seen} seen
 */
function outsideRate({ readings, allowanceBytes }) {
  const stretch = readings.length > 0 ? lastStretch(readings) : [];
  const bytes = usedOver(stretch, allowanceBytes);
  return bytes && bytes / (stretch[stretch.length - 1].at - stretch[0].at);
}

module.exports = { lastStretch, outsideGrowth, outsideRate };
