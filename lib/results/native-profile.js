'use strict';
// The native samples of a report, as a profile: for its page's flame graph, and for pprof.
const { moduleName } = require('../text/native-text.js');
const { Profile } = require('./profile.js');

/**
 * Its frames are named as `addNativeMemory` in src/core/analysis/allocations/native_rows.h names them.
 * @param {NonNullable<import('../types').LeakReport['nativeSamples']>} samples
 */
function profileOfNativeSamples(samples) {
  const root = { functionName: '(root)', file: '', line: 0, column: 0 };
  /** @type {import('./call-tree.js').RecordedCall[]} */
  const calls = [{ frame: root, id: 1, parent: -1, selfBytes: 0 }];
  /** @type {Map<string, number>} */
  const positions = new Map();
  const paths = samples.map(({ bytes, stack, nativeStack }) => {
    const natives = nativeStack.map((frame) => ({
      ...root,
      functionName: `${frame.symbol} [${moduleName(frame)}]`,
    }));
    const frames = [...natives, ...stack].reverse();
    return { bytes, frames, text: JSON.stringify(frames) };
  });
  // In this order the calls come depth first.
  for (const { bytes, frames } of paths.sort((a, b) => (a.text < b.text ? -1 : 1))) {
    let parent = 0;
    for (const frame of frames) {
      const key = JSON.stringify([parent, frame]);
      if (!positions.has(key))
        positions.set(key, calls.push({ frame, id: calls.length + 1, parent, selfBytes: 0 }) - 1);
      parent = Number(positions.get(key));
    }
    calls[parent].selfBytes += bytes;
  }
  return new Profile({ calls, samples: [] }, undefined, false);
}

module.exports = { profileOfNativeSamples };
