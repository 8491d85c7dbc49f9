'use strict';
// An allocation timeline: a heap whose objects have a time of birth, and usually a stack.
const { OWN_FOLDER } = require('../native/own-folder.js');
const { checkOptions, is, withDefault } = require('../options.js');
const { Heap, RANGE_RULES } = require('./heap.js');
const { ask, insideOf } = require('./questions.js');

/** @typedef {import('../types').Recording} PublicRecording */
/** @typedef {import('../types').StackRow} StackRow */

/** @implements {PublicRecording} */
class Recording extends Heap {
  /** @type {'timeline'} */
  kind = 'timeline';
  #intervals;

  /** @param {ConstructorParameters<typeof Heap>} args */
  constructor(...args) {
    super(...args);
    this.#intervals = args[1].timeline;
    this.hasGreyBars = args[1].hasNotes;
    this.hasSampledStacks = args[1].samplingInterval > 0;
  }

  timeline() {
    return this.#intervals.map((interval) => ({ ...interval }));
  }

  /** @type {PublicRecording['allocations']} */
  async allocations(options) {
    const checked = checkOptions('recording.allocations', options, {
      limit: is.limit,
      ...RANGE_RULES,
    });
    /** @type {StackRow[]} */
    const rows = await ask([this], 'allocations', { ...checked, ownFolder: OWN_FOLDER });
    return rows.map(({ stack, ...totals }) => ({ ...insideOf(this).toFrame(stack[0]), ...totals }));
  }

  /** @type {PublicRecording['stacks']} */
  async stacks(options) {
    const checked = checkOptions('recording.stacks', options, {
      limit: withDefault(is.limit, 100),
      ...RANGE_RULES,
    });
    /** @type {StackRow[]} */
    const rows = await ask([this], 'allocations', {
      ...checked,
      byStack: true,
      ownFolder: OWN_FOLDER,
    });
    return rows.map((row) => ({ ...row, stack: row.stack.map(insideOf(this).toFrame) }));
  }
}

module.exports = { Recording };
