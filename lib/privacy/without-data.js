'use strict';
// Takes the program's data out of rows and reports. `Words` decides what is data, and this file
// knows where in a row it can be.
const { spellHolder } = require('../text/holder-text.js');
const { urlWithoutData } = require('./urls.js');
const { HIDDEN } = require('./words.js');

/** @typedef {import('../types').HolderParts} HolderParts */
/** @typedef {import('./words.js').Words} Words */

/** The types of node that are named by their value. */
const VALUE = /string$|^(regexp|symbol|number|bigint)$/;
const SHAPE_KEY = /"(?:[^"\\]|\\.)*(?:"|$)|[^\s{},]+/g;
/** What follows the first name of a holder, where a stored report has it only as text. */
const SPELLED_ACCESS =
  /\["((?:[^"\\]|\\.)*)"\]|\[Symbol\((.*?)\)\]|\[(\d+)\]|\.(?!get\()([^.[\s)]+)/g;
const OWN_VARIABLE = /^[.*]/;
const SENTENCES = ['reason', 'advice', 'problem', 'notes'];

/**
 * The code that a program makes for `eval` or `vm` can have data in its text and in its names.
 * @param {any} frame It is changed in place.
 * @param {Words} words
 */
function cleanFrame(frame, words) {
  const { file, functionName } = frame;
  if (typeof file !== 'string' || (file.includes('/') && !file.includes(':'))) return;
  frame.file = words.script(file);
  if (frame.file && !file.startsWith('evalmachine.')) return;
  if (words.node(functionName) === HIDDEN && frame.line > 0) frame.functionName = HIDDEN;
  delete frame.excerpt;
}

/**
 * For a report whose rows have been cleaned, and that has since got frames from a running stack.
 * @param {any} value It is changed in place.
 * @param {Words} words
 */
function cleanFrames(value, words) {
  if (typeof value !== 'object' || value === null) return;
  if ('functionName' in value) cleanFrame(value, words);
  for (const inner of Object.values(value)) cleanFrames(inner, words);
}

class Filter {
  #words;
  /** @type {Map<string, string>} Holders and URLs that have changed, for sentences that quote them. */
  #changes = new Map();

  /** @param {Words} words */
  constructor(words) {
    this.#words = words;
  }

  /** @param {string} name DevTools names a plain object by its keys: `{id, "a key"}`. */
  #className(name) {
    if (!name.startsWith('{')) return this.#words.node(name);
    return name
      .replace(SHAPE_KEY, (key) => (this.#words.has(key.replace(/^"|"$/g, '')) ? key : HIDDEN))
      .replace(/…(?:, …)+,? ?(}?)/g, (all, end) => (end || !/, $/.test(all) ? '…}' : '…, '));
  }

  /** @param {string} name */
  #variable = (name) =>
    this.#words.isWhole && !OWN_VARIABLE.test(name) ? this.#words.key(name) : name;

  /** @type {(segment: HolderParts['segments'][0]) => HolderParts['segments'][0]} */
  #segment = (segment) => {
    const { kind, name = '' } = segment;
    if (kind === 'leadsTo') return { ...segment, name: this.#className(name) };
    if (/^(mapValue|weakMapValue)$/.test(kind)) return this.#words.has(name) ? segment : { kind };
    if (kind === 'chain') return { kind, name: name.replace(/[^.]+/g, this.#words.key) };
    const isData = /^(property|symbol|index)$/.test(kind) && !this.#words.has(name);
    return isData ? { kind: 'withheld' } : segment;
  };

  /** @type {(holder: HolderParts) => HolderParts} */
  #holder = ({ root, segments, container }) => ({
    root:
      root.kind === 'object'
        ? { ...root, name: this.#className(root.name) }
        : root.kind === 'variable'
          ? { ...root, name: this.#variable(root.name) }
          : root,
    segments: segments.map(this.#segment),
    container: this.#className(container),
  });

  /** @type {(text: string, cleaned: string) => string} */
  #change(text, cleaned) {
    if (cleaned !== text) this.#changes.set(text, cleaned);
    return cleaned;
  }

  /** @type {(text: string, parts?: HolderParts) => string} */
  #spelled = (text, parts) =>
    this.#change(
      text,
      parts
        ? spellHolder(parts)
        : text
            .replace(/^\{[^]*\}/, (shape) => this.#className(shape))
            .replace(SPELLED_ACCESS, (access, ...names) =>
              this.#words.has(names.slice(0, 4).join('')) ? access : `[${HIDDEN}]`,
            ),
    );

  /**
   * @param {any} value
   * @returns {any}
   */
  rows = (value) => {
    if (Array.isArray(value)) return value.map(this.rows);
    if (typeof value !== 'object' || value === null) return value;
    if (value.root && value.segments) return this.#holder(value);
    const words = this.#words;
    const row = Object.fromEntries(
      Object.entries(value).map(([key, inner]) => [key, this.rows(inner)]),
    );
    /** @type {(field: string, clean: (text: string) => string) => void} */
    const change = (field, clean) => {
      if (typeof row[field] === 'string') row[field] = clean(row[field]);
    };
    // A package has a name too.
    if (!('version' in row))
      change('name', (name) => (VALUE.test(row.type) ? HIDDEN : this.#className(name)));
    change('itemClass', (name) => this.#className(name));
    if (row.edgeType === 'context') change('edge', this.#variable);
    // V8's own edges have numbers or its own names.
    if (row.isKey || /^(property|element|shortcut)$/.test(row.edgeType)) change('edge', words.key);
    if (Array.isArray(row.keys)) row.keys = row.keys.map(words.key);
    if ('functionName' in row) cleanFrame(row, words);
    change('label', (label) => (words.has(label) ? label : label.replace(/\S+/g, words.key)));
    for (const field of ['url', 'redirectedTo'])
      change(field, (url) => this.#change(url, urlWithoutData(url)));
    if (row.command?.length > 1) row.command = [row.command[0], HIDDEN];
    change('holder', (text) => this.#spelled(text, row.holderParts));
    if (row.alsoHeldBy)
      row.alsoHeldBy = row.alsoHeldBy.map((/** @type {string} */ text, /** @type {number} */ at) =>
        this.#spelled(text, row.alsoHeldByParts?.[at]),
      );
    if (row.verdict && !row.because)
      change('reason', (reason) =>
        reason.replace(/^[^]*(?= grew, but )/, (text) => this.#spelled(text)),
      );
    return row;
  };

  /**
   * Call after `rows`.
   * @param {any} value It is changed in place.
   */
  mendSentences(value) {
    if (typeof value !== 'object' || value === null || this.#changes.size === 0) return;
    /** @type {(text: any) => any} */
    const mend = (text) =>
      Array.isArray(text)
        ? text.map(mend)
        : [...this.#changes].reduce(
            (mended, [from, to]) => mended.replaceAll(from, () => to),
            text,
          );
    for (const [key, inner] of Object.entries(value)) {
      if (SENTENCES.includes(key) && inner) value[key] = mend(inner);
      else this.mendSentences(inner);
    }
  }
}

/**
 * A copy of anything that has holders, paths, classes, frames, marks, URLs or a command in it.
 * @template Value
 * @param {Value} value
 * @param {Words} words
 * @returns {Value}
 */
function withoutData(value, words) {
  const filter = new Filter(words);
  const copy = filter.rows(value);
  filter.mendSentences(copy);
  return copy;
}

module.exports = { cleanFrames, withoutData };
