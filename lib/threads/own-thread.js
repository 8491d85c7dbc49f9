'use strict';
// The thread that the hunt itself runs in.
const { writeHeap } = require('../capture/snapshot.js');
const { runJob } = require('../native/job.js');
const { native } = require('../native/load.js');
const calls = require('./calls.js');
const { post } = require('./inspector.js');
const { inTemporaryFile } = require('./temporary-file.js');

/**
 * @param {unknown} start The object that paths should begin at, if it leads to the holder.
 * @returns {import('./thread').Thread}
 */
const ownThread = (start) => ({
  call: async (name, ...args) => /** @type {any} */ (calls[name])(...args),
  post,
  async capture(tracker, output) {
    if (output && !output.knownCode) {
      await writeHeap(output, { forks: false, force: true, tracker });
      return { source: output.file };
    }
    // The hunt reads the capture as it is, and only its file is redacted.
    const source = native.captureInMemory(tracker);
    if (output) await runJob({}, (progress) => native.redact(progress, source, output));
    return { source };
  },
  takeCensus: (how) => inTemporaryFile((file) => calls.takeCensus(file, how, start)),
  startId: () => (start === undefined ? 0 : native.objectId(start)),
  stringWithId: (id) => /** @type {string | undefined} */ (native.valueWithId(id)),
});

module.exports = { ownThread };
