'use strict';
// A snapshot after a hunt, for `heapline inspect`.
const { threadId: ownId } = require('node:worker_threads');
const { resolveOutput } = require('../capture/output.js');
const { codedError } = require('../errors.js');
const { ownThread } = require('../threads/own-thread.js');
const { Workers } = require('../threads/workers.js');

/**
 * @param {{ file: string, strings: boolean, threadId?: number }} order
 * @returns {Promise<string>} The file.
 */
async function keepSnapshot({ file, strings, threadId = ownId }) {
  const output = resolveOutput('snapshot', { file });
  const workers = new Workers();
  try {
    const isOwn = threadId === ownId;
    const thread = isOwn ? ownThread(undefined) : await workers.withId(threadId);
    if (!thread) throw codedError('WORKER_UNREACHABLE', `Worker ${threadId} has ended.`);
    await thread.call('writeSnapshot', {
      ...output,
      ...(!strings && { knownCode: { scripts: [] } }),
    });
    return output.file;
  } finally {
    workers.close();
  }
}

module.exports = { keepSnapshot };
