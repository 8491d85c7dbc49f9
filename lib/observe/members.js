'use strict';
// A variable that only one entry of a container leads to is a holder of its own, as the `cache` of
// one module should be. But if entries keep coming, each with other code, as a listener for each test
// file does, then none of their variables grows, and the container is what leaks all of them.
const { BOUNDS } = require('../verdict/policy.js');

/** @typedef {import('../verdict/looks').Level & { entries: number }} Level */
/** @typedef {{ id: number, key: string, within: string | null }} Named */

/**
 * Whether it has appeared since the first look, and stayed as it was. A look can catch a variable
 * while it is being filled, so the first one that has it does not count.
 * @param {(Level | undefined)[]} levels
 */
function isMadeOnce(levels) {
  const present = levels.flatMap((level) => level?.bytes || []);
  const settledBytes = present[Math.min(1, present.length - 1)];
  return !levels[0] && present[present.length - 1] <= BOUNDS.margin * settledBytes;
}

/**
 * Open sockets come and go, so only a number that is higher than all before it counts.
 * @param {(Level | undefined)[]} levels
 */
function gainsEntries(levels) {
  let [most, rises] = [levels[0]?.entries ?? 0, 0];
  for (const level of levels)
    if (level && level.entries > most) [most, rises] = [level.entries, rises + 1];
  return rises > 1;
}

/**
 * @template {Named} Some
 * @param {Some[]} holders
 * @param {(holder: Some) => (Level | undefined)[]} levelsOf At each look.
 * @param {(holder: Some) => boolean} leaksAlone
 * @returns {Map<Some, Some[]>} For each container that keeps gaining entries, the holders within it
 *   that do not grow by themselves.
 */
function findMembers(holders, levelsOf, leaksAlone) {
  const members = new Map();
  for (const container of holders.filter((one) => gainsEntries(levelsOf(one)))) {
    const own = holders.filter(
      (one) =>
        one.within === container.key &&
        isMadeOnce(levelsOf(one)) &&
        !gainsEntries(levelsOf(one)) &&
        !leaksAlone(one),
    );
    if (own.length > 1) members.set(container, own);
  }
  return members;
}

module.exports = { findMembers };
