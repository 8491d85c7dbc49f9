'use strict';
// Reports and diffs from early releases have each holder only as a string, without `holderParts`,
// and each reason only as a sentence. This is the one place that parses such text, to take
// dictionaries' keys out of it.

/** @typedef {import('../types').Step} Step */

/**
 * @param {string} holder
 * @param {Step[]} path It tells which of the holder's names are keys.
 */
const cleanByPath = (holder, path) =>
  holder
    .replace(/\["(?:[^"\\]|\\.)*"\]/g, '[…]')
    .replace(/\[Symbol\((?![a-zA-Z._ -]*\)\]).*\)\]/g, '[…]')
    .replace(/\.([\w$#\u0080-\uffff]+)/g, (part, name) =>
      /\d.*\d.*\d/.test(name) ||
      path.some((step) => step.isKey && step.edge.startsWith(name.replace('…', '')))
        ? '[…]'
        : part,
    );

/** @param {string} holder Without a path, any name after the first could be a key. */
const firstNameOnly = (holder) => holder.replace(/(?<=.)[.[][^]*/, '[…]');

/**
 * @param {any} row A row of the current format comes back as it is.
 * @param {(className: string) => string} withoutKeys
 */
function withoutSpelledKeys(row, withoutKeys) {
  /** @type {(holder: string, path?: Step[]) => string} */
  const clean = (holder, path) => {
    const named = holder.replace(/^\{[^]*\}/, withoutKeys);
    return path ? cleanByPath(named, path) : firstNameOnly(named);
  };
  if (row.verdict && !row.because)
    return {
      ...row,
      reason: row.reason.replace(/^[^]*(?= grew, but )/, (/** @type {string} */ holder) =>
        clean(holder),
      ),
    };
  if (typeof row.holder !== 'string' || row.holderParts) return row;
  const holder = clean(row.holder, row.path);
  return {
    ...row,
    holder,
    alsoHeldBy: row.alsoHeldBy?.map((/** @type {string} */ other) => clean(other)),
    advice: row.advice?.replace(row.holder, () => holder),
  };
}

module.exports = { withoutSpelledKeys };
