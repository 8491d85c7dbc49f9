'use strict';
// One line of the user's can fill several holders that have nothing in common on the heap. They are
// one finding, under the holder that is nearest to the cause.
const { sum } = require('../groups.js');
const { isWeakTable } = require('../source/structures.js');
const { spellHolder } = require('../text/holder-text.js');

/**
 * @typedef {object} Described
 * @property {import('../types').Leak} leak
 * @property {import('../text/advice-text.js').Pattern} pattern
 * @property {import('../verdict/looks').Row} row
 * @property {boolean} isCallSiteSeen It is exact, or was seen to run. It is not just the likeliest.
 */

/** @param {Described} one It has grown without any new entry, or any code that is known to add to it. */
const isUntraceable = ({ leak }) => leak.stack.length === 0 && !leak.callSite;

/** @param {import('../types').Leak} leak Equal for one holder that is filled by one line. */
const signOf = ({ holder, callSite, site }) =>
  JSON.stringify([holder, (callSite ?? site)?.file, (callSite ?? site)?.line]);

/** @type {(cause: Described, other: Described) => boolean} */
function explains(cause, other) {
  const [a, b] = [cause.leak.callSite, other.leak.callSite];
  if (cause.isCallSiteSeen && other.isCallSiteSeen)
    return a?.file === b?.file && a?.line === b?.line && a?.column === b?.column;
  // Each socket has its own list of listeners, and the paths to them differ.
  if (cause.leak.site && signOf(cause.leak) === signOf(other.leak)) return true;
  // Each AsyncLocalStorage makes every live promise and socket larger, by a property of its own.
  if (cause.pattern === 'asyncStorage') return isUntraceable(other);
  // A WebAssembly memory grows with the objects that its JavaScript wrapper keeps, so a leak in the
  // same package is its cause.
  if (other.pattern === 'wasm')
    return other.leak.package !== undefined && other.leak.package.name === cause.leak.package?.name;
  return cause.pattern === 'worker' && other.pattern === 'worker';
}

/**
 * Lower is nearer to the cause. A WeakMap keeps nothing by itself.
 * @param {Described} one
 */
function distanceFromCause(one) {
  if (isUntraceable(one) || isWeakTable(one.row) || one.pattern === 'wasm') return 2;
  return one.pattern === 'worker' ? 0 : 1;
}

/**
 * Where a WebAssembly memory is most of a leak, the leak is named after it. The line still comes from
 * the holder in its JavaScript wrapper.
 * @param {Described[]} group The cause first.
 */
function withWasmFirst(group) {
  const total = sum(group.map(({ leak }) => leak.bytesPerRun));
  const wasm = group.find(
    ({ pattern, leak }) => pattern === 'wasm' && leak.bytesPerRun > total / 2,
  );
  if (!wasm) return group;
  const { callSite } = group[0].leak;
  const first = { ...wasm, leak: { ...wasm.leak, ...(callSite && { callSite }) } };
  return [first, ...group.filter((one) => one !== wasm)];
}

/**
 * @param {Described[]} group The cause first.
 * @returns {Described}
 */
function asOne([cause, ...symptoms]) {
  const leaks = [cause, ...symptoms].map(({ leak }) => leak);
  const others = leaks
    .flatMap(({ holderParts, alsoHeldByParts }) => [holderParts, ...alsoHeldByParts])
    .filter((parts) => spellHolder(parts) !== cause.leak.holder);
  const byName = new Map(others.map((parts) => [spellHolder(parts), parts]));
  const sameName = leaks.filter(({ holder }) => holder === cause.leak.holder);
  const scale = sum(sameName.map((one) => one.bytesPerRun)) / cause.leak.bytesPerRun || 1;
  const leak = {
    ...cause.leak,
    bytesPerRun: sum(leaks.map((one) => one.bytesPerRun)),
    externalBytesPerRun: sum(leaks.map((one) => one.externalBytesPerRun)),
    alsoHeldBy: [...byName.keys()],
    alsoHeldByParts: [...byName.values()],
    kept: cause.leak.kept.map(({ name, countPerRun, bytesPerRun }) => ({
      name,
      ...(countPerRun !== undefined && { countPerRun: scale * countPerRun }),
      bytesPerRun: scale * bytesPerRun,
    })),
  };
  // What Node keeps for a Worker has no names that would help.
  return {
    ...cause,
    leak: cause.pattern === 'worker' ? { ...leak, alsoHeldBy: [], alsoHeldByParts: [] } : leak,
  };
}

/**
 * @param {Described[]} described Largest first.
 * @returns {Described[]}
 */
function joinSymptoms(described) {
  /** @type {Described[][]} */
  const groups = [];
  for (const one of described.toSorted((a, b) => distanceFromCause(a) - distanceFromCause(b))) {
    const group = groups.find((members) => members.some((member) => explains(member, one)));
    if (group) group.push(one);
    else groups.push([one]);
  }
  return groups.map(withWasmFirst).map(asOne);
}

module.exports = { joinSymptoms, signOf };
