'use strict';
// Writes a file that JavaScript made, so that it is whole or absent.
const fs = require('node:fs/promises');
const { threadId } = require('node:worker_threads');
const { codedError, messageOf } = require('./errors.js');
const { checkNotACapture } = require('./not-a-capture.js');

let written = 0;

/**
 * @param {string} file
 * @param {string | Uint8Array} contents
 * @returns {Promise<{ file: string, bytes: number }>}
 */
async function writeWhole(file, contents) {
  checkNotACapture(file);
  const partial = `${file}.${process.pid}-${threadId}-${written++}.tmp`;
  try {
    await fs.writeFile(partial, contents, { flag: 'wx' });
    await fs.rename(partial, file);
    return { file, bytes: Buffer.byteLength(contents) };
  } catch (error) {
    await fs.rm(partial, { force: true }).catch(() => {});
    const isFull = /ENOSPC|EDQUOT|EFBIG|EIO/.test(messageOf(error));
    throw codedError(
      isFull ? 'WRITE_FAILED' : 'UNWRITABLE',
      `Cannot write ${file} (${messageOf(error).split(',')[0]}). ${isFull ? 'Make room, or choose' : 'Choose'} another path.`,
    );
  }
}

module.exports = { writeWhole };
