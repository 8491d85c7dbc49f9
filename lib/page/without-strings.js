'use strict';
// Takes run-time text out of a page's data: pages get passed around, and heaps hold secrets.
const { spellHolder } = require('../text/holder-text.js');
const { withoutSpelledKeys } = require('./released-rows.js');

/** @typedef {import('../types').Step} Step */
/** @typedef {import('../types').HolderParts} HolderParts */

/** The types of node that are named by their value. */
const VALUE = /string$|^(regexp|symbol|number|bigint)$/;
const PLAIN_NAME = /^(?:#?[A-Za-z_$][\w$]*|<symbol [#a-zA-Z._ -]*>|\d+)$/;
/**
 * The names in a holder that are taken to come from the code, and so may be shown. A name with
 * three digits is taken for an id.
 */
const NAMES_IN_CODE = {
  property: /^(?!(?:.*\d){3})[A-Za-z_$#\u0080-\uffff][\w$#\u0080-\uffff]*$/,
  symbol: /^[a-zA-Z._ -]*$/,
};

/** @param {Step} step */
const hasDataForEdge = ({ edge, edgeType, isKey }) =>
  isKey || (edgeType === 'property' && !PLAIN_NAME.test(edge));

/** @param {string} name DevTools names a plain object by its keys: `{id, "a key"}`. */
const withoutKeys = (name) =>
  name.startsWith('{')
    ? name.replace(/"(?:[^"\\]|\\.)*(?:"|$)|[\w$]*\d[\w$]*\d[\w$]*\d[\w$]*/g, '…')
    : name;

/** @param {HolderParts['segments'][0]} segment */
const isData = ({ kind, name = '', isKey }) =>
  isKey || ((kind === 'property' || kind === 'symbol') && !NAMES_IN_CODE[kind].test(name));

/**
 * @param {HolderParts} holder
 * @returns {HolderParts}
 */
const withholdKeys = ({ root, segments, container }) => ({
  root: { ...root, name: withoutKeys(root.name) },
  segments: segments.map((segment) =>
    isData(segment)
      ? { kind: 'withheld' }
      : segment.kind === 'leadsTo'
        ? { ...segment, name: withoutKeys(String(segment.name)) }
        : segment,
  ),
  container: withoutKeys(container),
});

/**
 * Works on any row that has a `type`, an `edge`, a holder or a class's `name`. Sentences that name
 * a holder must be made again from the result.
 * @param {any} value
 * @returns {any}
 */
function withoutStrings(value) {
  if (Array.isArray(value)) return value.map(withoutStrings);
  if (typeof value !== 'object' || value === null) return value;
  if (value.root && value.segments) return withholdKeys(value);
  const row = Object.fromEntries(
    Object.entries(withoutSpelledKeys(value, withoutKeys)).map(([key, inner]) => [
      key,
      withoutStrings(inner),
    ]),
  );
  if (typeof row.name === 'string') row.name = VALUE.test(row.type) ? '…' : withoutKeys(row.name);
  if (typeof row.edge === 'string' && hasDataForEdge(value)) row.edge = '…';
  if (row.holder && row.holderParts) row.holder = spellHolder(row.holderParts);
  if (row.alsoHeldByParts) row.alsoHeldBy = row.alsoHeldByParts.map(spellHolder);
  return row;
}

module.exports = { withoutStrings };
