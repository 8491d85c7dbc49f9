'use strict';
// A heap that lives in native memory. Only rows come into JavaScript.
const { JOB_RULES } = require('../native/job.js');
const { native } = require('../native/load.js');
const { OWN_FOLDER } = require('../native/own-folder.js');
const { checkArgument, checkOptions, is, matches, rule, withDefault } = require('../options.js');
const { restorePath } = require('../source/path-names.js');
const { classRows } = require('./class-rows.js');
const { heldRowWithLines, sharerRows } = require('./held-row.js');
const { Sources } = require('../source/sources.js');
const { ask, insideOf, setInside } = require('./questions.js');
const { wasteRow } = require('./waste.js');

/** @typedef {import('../types').Heap} PublicHeap */
/** @typedef {import('../types').Frame} Frame */
/** @typedef {import('../native/binding').Handle<'heap'>} HeapHandle */
/**
 * @typedef {object} HeapData
 * @property {'snapshot' | 'timeline'} kind
 * @property {number} nodeCount
 * @property {number} edgeCount
 * @property {number} totalBytes
 * @property {boolean} hasStacks
 * @property {number} samplingInterval
 * @property {boolean} hasNotes
 * @property {boolean} sourceMapped
 * @property {import('../types').Interval[]} timeline
 */

const RANGE_RULES = { fromMs: is.number(-Infinity), toMs: is.number(-Infinity), ...JOB_RULES };
const LIST_RULES = { limit: withDefault(is.limit, 100), ...JOB_RULES };
const isId = is.integer(0, 2 ** 32 - 1);
/** @type {import('../options.js').Rule<Frame | undefined>} */
const isFrame = rule(
  'a frame, such as a row of allocations()',
  (value) => typeof value?.functionName === 'string',
);

/** @implements {PublicHeap} */
class Heap {
  /**
   * @param {HeapHandle} handle
   * @param {HeapData} data
   * @param {string | undefined} file
   * @param {string[] | false} sourceMaps
   */
  constructor(handle, data, file, sourceMaps) {
    const sources = new Sources(sourceMaps);
    setInside(this, {
      handle,
      sources,
      sourceMaps,
      toFrame: (data.sourceMapped ? new Sources(false) : sources).frame,
    });
    this.kind = data.kind;
    this.file = file;
    this.nodeCount = data.nodeCount;
    this.edgeCount = data.edgeCount;
    this.totalBytes = data.totalBytes;
    this.hasStacks = data.hasStacks;
  }

  get notes() {
    return insideOf(this).sources.notes;
  }

  /** @type {PublicHeap['object']} */
  object(id) {
    const { handle, toFrame } = insideOf(this);
    const item = JSON.parse(
      native.describeObject(handle, checkArgument('heap.object', 'id', id, isId)),
    );
    if (item.stack) item.stack = item.stack.map(toFrame);
    return item;
  }

  /** @type {PublicHeap['classes']} */
  async classes(options) {
    const { filter, locations, ...rest } = checkOptions('heap.classes', options, {
      filter: is.pattern,
      locations: is.boolean,
      ...RANGE_RULES,
    });
    /** @type {import('../types').ClassRow[]} */
    const rows = await ask([this], 'classes', rest);
    const wanted = filter === undefined ? rows : rows.filter((row) => matches(filter, row.name));
    return classRows(wanted, locations ? insideOf(this).sources : undefined);
  }

  /** @type {PublicHeap['instances']} */
  async instances(options) {
    const rules = {
      classKey: is.string,
      frame: isFrame,
      limit: withDefault(is.limit, 100),
      ...RANGE_RULES,
    };
    const { frame, ...rest } = checkOptions('heap.instances', options, rules);
    if (!frame) return ask([this], 'instances', rest);
    // The caller has the frame as we showed it, so find the recorded frames that map to it.
    /** @type {Frame[]} */
    const recorded = await ask([this], 'frames', { signal: rest.signal });
    const fields = /** @type {const} */ (['functionName', 'file', 'line', 'column']);
    const frames = recorded
      .map(insideOf(this).toFrame)
      .flatMap((shown, at) =>
        fields.every((field) => frame[field] === undefined || frame[field] === shown[field])
          ? [at]
          : [],
      );
    return ask([this], 'instances', { ...rest, frames });
  }

  /** @type {PublicHeap['retainers']} */
  async retainers(id, options) {
    return this.#askAbout('retainers', id, options);
  }

  /** @type {PublicHeap['children']} */
  async children(id, options) {
    return this.#askAbout('children', id, options);
  }

  /** @type {PublicHeap['dominators']} */
  async dominators(id, options) {
    return this.#askAbout('dominators', id, options);
  }

  /** @type {PublicHeap['pathTo']} */
  async pathTo(id, options) {
    return restorePath(
      insideOf(this).sources,
      await this.#askAbout('pathTo', id, options, JOB_RULES),
    );
  }

  /** @type {PublicHeap['suspects']} */
  async suspects(options) {
    const rules = { limit: withDefault(is.limit, 5), ...JOB_RULES };
    const job = checkOptions('heap.suspects', options, rules);
    const suspects = [];
    for (const row of await ask([this], 'suspects', job))
      suspects.push({
        ...(await heldRowWithLines(this, row, row.id, job)),
        sharedWith: sharerRows(insideOf(this).sources, row.sharedWith ?? []),
      });
    return suspects;
  }

  /** @type {PublicHeap['select']} */
  select(selector) {
    return new (require('./selection.js').Selection)(this, { selector, filters: [] });
  }

  /** @type {PublicHeap['waste']} */
  async waste(options) {
    const rules = { limit: withDefault(is.limit, 10), ...JOB_RULES };
    /** @type {import('./waste.js').RecordedWaste[]} */
    const rows = await ask([this], 'waste', {
      ...checkOptions('heap.waste', options, rules),
      ownFolder: OWN_FOLDER,
    });
    return rows.map((row) => wasteRow(insideOf(this).sources, row));
  }

  /**
   * @param {string} question
   * @param {number} id
   * @param {unknown} options
   * @param {typeof JOB_RULES} [rules]
   */
  #askAbout(question, id, options, rules = LIST_RULES) {
    checkArgument(`heap.${question}`, 'id', id, isId);
    return ask([this], question, { id, ...checkOptions(`heap.${question}`, options, rules) });
  }

  close() {
    insideOf(this).isClosed = true;
    native.close(insideOf(this).handle);
  }
}

module.exports = { Heap, RANGE_RULES };
