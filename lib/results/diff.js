'use strict';
// What grew between two heaps.
const { JOB_RULES } = require('../native/job.js');
const { checkArgument, checkOptions } = require('../options.js');
const { ask, isHeap } = require('./heap.js');

/** @type {typeof import('../types').diff} */
async function diff(before, after, options) {
  checkArgument('diff', 'before', before, isHeap);
  checkArgument('diff', 'after', after, isHeap);
  const { final, ...job } = checkOptions('diff', options, { final: isHeap, ...JOB_RULES });
  return ask(final ? [before, after, final] : [before, after], 'diff', job);
}

module.exports = { diff };
