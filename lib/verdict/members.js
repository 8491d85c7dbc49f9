'use strict';
// A variable that only one entry of a container leads to is a holder of its own, as the `cache` of
// one module should be. But if entries keep coming, each with other code, as a listener for each test
// file does, then none of their variables grows, and the container is what leaks all of them.
const { sum } = require('./curve.js');
const { LOOKS } = require('./policy.js');

/** @typedef {import('./trends.js').Tracked} Tracked */

/**
 * Whether it has appeared since the first look, and stayed as it was. A look can catch a variable
 * while it is being filled, so the first one that has it does not count.
 * @param {Tracked} tracked
 */
function isMadeOnce({ levels }) {
  const present = levels.filter(({ bytes }) => bytes > 0);
  if (present.length === 0 || levels[0].bytes > 0) return false;
  const settled = present[Math.min(1, present.length - 1)];
  return levels[levels.length - 1].bytes <= LOOKS.members.maxRatio * settled.bytes;
}

/**
 * Open sockets come and go, so only a number that is higher than all before it counts.
 * @param {Tracked} tracked
 */
function gainsEntries({ levels }) {
  let [most, rises] = [levels[0].entries, 0];
  for (const { entries } of levels) if (entries > most) [most, rises] = [entries, rises + 1];
  return rises >= LOOKS.members.leastRises;
}

/**
 * @param {Tracked[]} holders The container's first.
 * @returns {Tracked}
 */
function addUp(holders) {
  const [{ holding, levels }] = holders;
  /** @type {(name: 'bytes' | 'storeBytes' | 'externalBytes', at: number) => number} */
  const total = (name, at) => sum(holders.map((tracked) => tracked.levels[at][name]));
  /** @param {number} at */
  const figures = (at) => ({
    bytes: total('bytes', at),
    storeBytes: total('storeBytes', at),
    externalBytes: total('externalBytes', at),
  });
  const bornBytesByAge = holders.flatMap((tracked) => tracked.holding.bornBytesByAge);
  return {
    holding: { ...holding, ...figures(levels.length - 1), bornBytesByAge },
    levels: levels.map((level, at) => ({ ...level, ...figures(at) })),
  };
}

/**
 * @param {Tracked[]} holders
 * @param {(tracked: Tracked) => boolean} leaksAlone
 * @returns {{ whole: Tracked, memberKeys: string[] }[]} Each container that keeps gaining entries,
 *   added up with the holders within it that do not grow by themselves.
 */
const withMembers = (holders, leaksAlone) =>
  holders.filter(gainsEntries).flatMap((container) => {
    const members = holders.filter(
      (one) =>
        one.holding.within === container.holding.key &&
        isMadeOnce(one) &&
        !gainsEntries(one) &&
        !leaksAlone(one),
    );
    const memberKeys = members.map(({ holding }) => holding.key);
    return members.length > 1 ? [{ whole: addUp([container, ...members]), memberKeys }] : [];
  });

module.exports = { withMembers };
