'use strict';
// A capture that reaches the hunt through a file.
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { codedError, messageOf } = require('../errors.js');

function makeFolder() {
  try {
    return fs.mkdtempSync(path.join(os.tmpdir(), 'heapline-'));
  } catch (cause) {
    const message = `The hunt needs a temporary folder: ${messageOf(cause)}. Set TMPDIR to one that can be written.`;
    throw codedError('UNWRITABLE', message, { cause });
  }
}

/**
 * @param {(file: string) => unknown} write
 * @returns {Promise<import('./thread').Captured>}
 */
async function inTemporaryFile(write) {
  const folder = makeFolder();
  const release = () => fs.rmSync(folder, { recursive: true, force: true });
  const source = path.join(folder, 'hunt.heaptimeline');
  try {
    await write(source);
  } catch (error) {
    release();
    throw error;
  }
  return { source, release };
}

module.exports = { inTemporaryFile };
