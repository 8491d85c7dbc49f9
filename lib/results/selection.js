'use strict';
// What `heap.select` returns. It keeps only its selector, and each question goes to the addon.
const { JOB_RULES } = require('../native/job.js');
const { checkArgument, checkOptions, is, rule, withDefault } = require('../options.js');
const { inspectHeap } = require('./inspection.js');
const { parsePath, parseSelector } = require('./selector.js');

/** @typedef {import('../types').Selection} PublicSelection */

const PAGE_RULES = {
  limit: withDefault(is.limit, 100),
  offset: withDefault(is.integer(0), 0),
  ...JOB_RULES,
};
const MAX_DEPTH = 20;
const ROW_RULES = { depth: withDefault(is.integer(0, MAX_DEPTH), 2), ...PAGE_RULES };
const isPrimitive = rule('a string, a number, a boolean, null or undefined', (value) =>
  value === null ? true : /^(string|number|boolean|undefined)$/.test(typeof value),
);

/** @implements {PublicSelection} */
class Selection {
  #heap;
  #query;

  /**
   * @param {object} heap
   * @param {import('./inspection.js').Query} query
   */
  constructor(heap, query) {
    parseSelector(checkArgument('heap.select', 'selector', query.selector, is.string));
    this.#heap = heap;
    this.#query = query;
  }

  /**
   * @param {string} method
   * @param {unknown} options
   * @param {import('./inspection.js').Wishes} wishes
   * @param {typeof JOB_RULES} [rules]
   * @returns {Promise<Required<import('../types').Inspection>>}
   */
  async #ask(method, options, wishes, rules = PAGE_RULES) {
    const checked = checkOptions(`selection.${method}`, options, rules);
    return /** @type {any} */ (inspectHeap(this.#heap, this.#query, { ...wishes, ...checked }));
  }

  /** @type {PublicSelection['where']} */
  where(path, value) {
    parsePath(checkArgument('selection.where', 'path', path, is.string));
    checkArgument('selection.where', 'value', value, isPrimitive);
    const { selector, filters } = this.#query;
    return new Selection(this.#heap, { selector, filters: [...filters, [path, String(value)]] });
  }

  /** @type {PublicSelection['count']} */
  async count(options) {
    return (await this.#ask('count', options, { wanted: [] }, JOB_RULES)).count;
  }

  /** @type {PublicSelection['rows']} */
  async rows(options) {
    return (await this.#ask('rows', options, { wanted: ['rows'] }, ROW_RULES)).rows;
  }

  /** @type {PublicSelection['groupBy']} */
  async groupBy(path, options) {
    parsePath(checkArgument('selection.groupBy', 'path', path, is.string));
    return (await this.#ask('groupBy', options, { wanted: ['groups'], path })).groups;
  }

  /** @type {PublicSelection['keys']} */
  async keys(options) {
    return (await this.#ask('keys', options, { wanted: ['keys'] })).groups;
  }

  /** @type {PublicSelection['holders']} */
  async holders(options) {
    return (await this.#ask('holders', options, { wanted: ['holders'] })).holders;
  }

  /** @type {PublicSelection['frees']} */
  async frees(options) {
    return (await this.#ask('frees', options, { wanted: ['frees'] }, JOB_RULES)).freesBytes;
  }

  /** @type {PublicSelection['breakdown']} */
  async breakdown(options) {
    const found = await this.#ask('breakdown', options, { wanted: ['breakdown'] });
    return { ownBytes: found.ownBytes, fields: found.fields, classes: found.classes };
  }
}

module.exports = { MAX_DEPTH, Selection };
