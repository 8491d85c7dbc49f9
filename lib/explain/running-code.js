'use strict';
// The scripts of this process as V8 has them. Under tsx, Jest or Vitest that is not what the files
// say, and it comes with the loader's own maps.
const { ask } = require('../results/questions.js');
const { toFile } = require('../source/disk.js');
const { Sources } = require('../source/sources.js');

const STRING_HEADER_BYTES = 16;

/**
 * @param {string} text
 * @param {number} bytes Of a string on the heap, which has one or two for each character.
 */
const hasSize = (text, bytes) =>
  [1, 2].some((width) => Math.ceil((STRING_HEADER_BYTES + width * text.length) / 8) * 8 === bytes);

/**
 * The result can be used for as long as the heap is open and its ids are kept.
 * @param {import('../threads/thread').Thread} thread
 * @param {import('../types').Heap | undefined} heap Its last capture.
 * @param {string[] | false} sourceMaps
 */
async function runningSources(thread, heap, sourceMaps) {
  if (!heap) return new Sources(sourceMaps);
  /** @type {{ file: string, sourceId: number }[]} */
  const scripts = await ask([heap], 'scripts', {});
  const ids = new Map(scripts.map(({ file, sourceId }) => [toFile(file), sourceId]));
  return new Sources(sourceMaps, (name, written) => {
    const id = ids.get(toFile(name));
    if (!id) return undefined;
    // Asking V8 takes a walk of the heap, so the file on disk is used if it has the same length.
    return written !== undefined && hasSize(written, heap.object(id).selfBytes)
      ? undefined
      : thread.stringWithId(id);
  });
}

module.exports = { runningSources };
