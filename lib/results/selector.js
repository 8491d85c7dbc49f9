'use strict';
// Reads a selector: a holder as lib/text/holder-text.js spells it, `class:Order` or `@123`.
const { codedError } = require('../errors.js');
const { clip } = require('../text/printable.js');

/**
 * See src/core/analysis/inspect/selection.h.
 * @typedef {object} Step
 * @property {'name' | 'class' | 'id' | 'global' | 'field' | 'key' | 'entries' | 'links' | 'leadsTo' | 'weakMapValue' | 'where'} kind
 * @property {string} [name]
 * @property {Step[]} [path]
 */
/** @typedef {[pattern: RegExp, toSteps: (found: string) => Step[]]} Rule */

const MAX_LENGTH = 2000;
const WORD = String.raw`[^\s.[\]()→]+`;
const TEXT = String.raw`"(?:[^"\\]|\\.)*"|'[^']*'`;
/** A class can be named by its keys, as in `{id, total}`, or be one of V8's, as in `(string)`. */
const NAME = String.raw`\{(?:${TEXT}|[^}"])*\}?|\([^)]*\)|${WORD}(?: (?!->)${WORD})*`;

/** @param {string} text */
const unquote = (text) =>
  text[0] === '"' ? JSON.parse(text) : text[0] === "'" ? text.slice(1, -1) : text;

/** @type {(pattern: string, kind?: Step['kind'], toName?: (found: string) => string) => Rule} */
const rule = (pattern, kind, toName = String) => [
  new RegExp(pattern, 'y'),
  (found = '') => (kind ? [{ kind, name: toName(found) }] : []),
];

const STARTS = [
  rule(String.raw`@(\d{1,10})`, 'id'),
  rule(`class: ?(${NAME})`, 'class'),
  rule(String.raw`globalThis(?![\w$])`, 'global'),
  rule(`(${NAME})`, 'name'),
];
const ACCESSES = [
  rule(String.raw`\[(?:\*|…|\.\.\.)\]|\.get\((?:…|\.\.\.)\)`, 'entries'),
  rule(String.raw`\[Symbol\((.*?)\)\]`, 'field', (name) => `<symbol ${name}>`),
  rule(String.raw`\[(${TEXT}|-?[\d.]+)\]`, 'key', unquote),
  rule(String.raw`\.get\((${TEXT}|-?[\d.]+)\)`, 'key', unquote),
  rule(String.raw` *(?:→|->) *(${NAME})`, 'leadsTo'),
  rule(String.raw` \(chain of ([^)]+)\)`, 'links'),
  rule(String.raw` \((?:from|in|pinned by) (?:[^()]|\([^()]*\))*\)`),
  rule(String.raw`\.((?:(?!->)[^\s.[\]()→])+)`, 'field'),
];
/** `names.get(user)` is what a WeakMap keeps for `user`. */
const WEAK_MAP = new RegExp(String.raw`(${WORD})\.get\((?![-"'\d…]|\.\.\.)`, 'y');

class Reader {
  #text;
  #at = 0;

  /** @param {string} text */
  constructor(text) {
    this.#text = text;
  }

  /** @param {RegExp} pattern */
  #take(pattern) {
    pattern.lastIndex = this.#at;
    const found = pattern.exec(this.#text);
    if (found) this.#at = pattern.lastIndex;
    return found;
  }

  /** @param {Rule[]} rules */
  #first(rules) {
    for (const [pattern, toSteps] of rules) {
      const found = this.#take(pattern);
      if (found) return toSteps(found[1]);
    }
    return undefined;
  }

  /** @returns {Step[]} */
  accesses() {
    const steps = [];
    for (let next; (next = this.#first(ACCESSES));) steps.push(...next);
    return steps;
  }

  /** @returns {Step[]} */
  selector() {
    const weakMap = this.#take(WEAK_MAP);
    const start = weakMap ? this.selector() : this.#first(STARTS);
    if (!start || (weakMap && !this.#take(/\)/y))) throw new SyntaxError();
    if (weakMap) start.push({ kind: 'weakMapValue', name: weakMap[1] });
    return [...start, ...this.accesses()];
  }

  /**
   * @param {'selector' | 'accesses'} part
   * @param {string} expected
   */
  whole(part, expected) {
    try {
      const steps = this.#text.length <= MAX_LENGTH ? this[part]() : [];
      if (steps.length > 0 && this.#at === this.#text.length) return steps;
    } catch (error) {
      // JSON.parse throws one too, for a bad escape.
      if (!(error instanceof SyntaxError)) throw error;
    }
    const rest = this.#text.slice(this.#at);
    throw codedError(
      'INVALID_SELECTOR',
      `Expected ${expected}, but ${rest ? `\`${clip(rest, 40)}\` cannot be read` : 'it ends too soon'}.`,
    );
  }
}

/** @param {string} text */
const parseSelector = (text) =>
  new Reader(text.trim()).whole(
    'selector',
    'a selector such as `orders`, `app.cache[*].user`, `class:Order` or `@123`',
  );

/** @param {string} text The way from an object to one of its values. */
const parsePath = (text) =>
  new Reader(text.trim().replace(/^(?![.[])/, '.')).whole(
    'accesses',
    'a field such as `tenant.name` or `headers["x-id"]`',
  );

module.exports = { parsePath, parseSelector };
