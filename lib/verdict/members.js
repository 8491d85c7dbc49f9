'use strict';
// A variable that only one entry of a container leads to is a holder of its own, as the `cache` of
// one module should be. But if entries keep coming, each with other code, as a listener for each test
// file does, then none of their variables grows, and the container is what leaks all of them.
const { sum } = require('./curve.js');
const { LOOKS } = require('./policy.js');

/** @typedef {import('./trends.js').Course} Course */

/**
 * A look can catch a variable while it is being filled, so its first one does not count.
 * @param {Course} course
 */
function isMadeOnce({ levels }) {
  const present = levels.filter(({ bytes }) => bytes > 0);
  const settled = present[Math.min(1, present.length - 1)];
  return (
    present.length > 0 && levels[levels.length - 1].bytes <= LOOKS.members.maxRatio * settled.bytes
  );
}

/** @param {Course} course */
const gainsEntries = ({ levels }) =>
  levels.slice(1).filter(({ entries }, before) => entries > levels[before].entries).length >=
  LOOKS.members.leastRises;

/**
 * @param {Course[]} courses The container's first.
 * @returns {Course}
 */
function addUp(courses) {
  const [{ holding, levels }] = courses;
  /** @type {(name: 'bytes' | 'storeBytes' | 'externalBytes', at: number) => number} */
  const total = (name, at) => sum(courses.map((course) => course.levels[at][name]));
  /** @param {number} at */
  const figures = (at) => ({
    bytes: total('bytes', at),
    storeBytes: total('storeBytes', at),
    externalBytes: total('externalBytes', at),
  });
  const bornBytesByAge = courses.flatMap((course) => course.holding.bornBytesByAge);
  return {
    holding: { ...holding, ...figures(levels.length - 1), bornBytesByAge },
    levels: levels.map((level, at) => ({ ...level, ...figures(at) })),
  };
}

/**
 * @param {Course[]} courses
 * @returns {{ whole: Course, memberKeys: string[] }[]} Each container that keeps gaining entries,
 *   added up with the holders within it that do not grow by themselves.
 */
const withMembers = (courses) =>
  courses.filter(gainsEntries).flatMap((container) => {
    const members = courses.filter(
      (one) =>
        one.holding.within === container.holding.key && isMadeOnce(one) && !gainsEntries(one),
    );
    const memberKeys = members.map(({ holding }) => holding.key);
    return members.length > 1 ? [{ whole: addUp([container, ...members]), memberKeys }] : [];
  });

module.exports = { withMembers };
