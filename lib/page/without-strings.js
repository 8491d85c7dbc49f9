'use strict';
// Takes run-time text out of a page's data: pages get passed around, and heaps hold secrets.

/** @typedef {import('../types').Step} Step */

/** The types of node that are named by their value. */
const VALUE = /string$|^(regexp|symbol|number|bigint)$/;
const PLAIN_NAME = /^(?:#?[A-Za-z_$][\w$]*|<symbol [#a-zA-Z._ -]*>|\d+)$/;

/** @param {Step} step */
const hasDataForEdge = ({ edge, edgeType, isKey }) =>
  isKey || (edgeType === 'property' && !PLAIN_NAME.test(edge));

/** @param {string} name DevTools names a plain object by its keys: `{id, "a key"}`. */
const withoutKeys = (name) =>
  name.startsWith('{')
    ? name.replace(/"(?:[^"\\]|\\.)*(?:"|$)|[\w$]*\d[\w$]*\d[\w$]*\d[\w$]*/g, '…')
    : name;

/**
 * @param {string} holder
 * @param {Step[]} path
 */
const cleanHolder = (holder, path) =>
  holder
    .replace(/\["(?:[^"\\]|\\.)*"\]/g, '[…]')
    .replace(/\[Symbol\((?![a-zA-Z._ -]*\)\]).*\)\]/g, '[…]')
    .replace(/^\{[^]*\}/, withoutKeys)
    .replace(/\.([\w$#\u0080-\uffff]+)/g, (part, name) =>
      /\d.*\d.*\d/.test(name) ||
      path.some((step) => step.isKey && step.edge.startsWith(name.replace('…', '')))
        ? '[…]'
        : part,
    );

/**
 * Works on any row that has a `type`, an `edge`, a `holder` or a class's `name`.
 * @param {any} value
 * @returns {any}
 */
function withoutStrings(value) {
  if (Array.isArray(value)) return value.map(withoutStrings);
  if (typeof value !== 'object' || value === null) return value;
  const row = Object.fromEntries(
    Object.entries(value).map(([key, inner]) => [key, withoutStrings(inner)]),
  );
  if (typeof row.name === 'string') row.name = VALUE.test(row.type) ? '…' : withoutKeys(row.name);
  if (typeof row.edge === 'string' && hasDataForEdge(value)) row.edge = '…';
  if (typeof row.holder === 'string') row.holder = cleanHolder(row.holder, value.path ?? []);
  // These have no path to tell which of their names are keys.
  if (row.alsoHeldBy)
    row.alsoHeldBy = row.alsoHeldBy.map((/** @type {string} */ holder) =>
      holder.replace(/(?<=.)[.[][^]*/, '[…]'),
    );
  for (const key of ['reason', 'advice'])
    if (row[key]) row[key] = row[key].replace(/\["(?:[^"\\]|\\.)*"\]/g, '[…]');
  return row;
}

module.exports = { withoutStrings };
