'use strict';
// Keeps pages, exports and other outputs from being written over a capture. A shell's `*` easily puts
// one where the output's name belongs, and the moment that it shows cannot be had again.
const fs = require('node:fs');
const zlib = require('node:zlib');
const { codedError } = require('./errors.js');

const NAME = /\.heap(snapshot|timeline|profile)(\.gz)?$/i;
/** Whatever its encoding, and with or without a byte order mark. */
const START = /^[^{]{0,8}\{\s*"(snapshot|head|samples|heapline)"\s*:\s*[{[]/;
const HEAD_BYTES = 4096;

/** @param {string} file */
function startOf(file) {
  const [fd, bytes] = [fs.openSync(file, 'r'), Buffer.alloc(HEAD_BYTES)];
  try {
    const head = bytes.subarray(0, fs.readSync(fd, bytes));
    const isGzip = head[0] === 0x1f && head[1] === 0x8b;
    const text = isGzip
      ? zlib.gunzipSync(head, { finishFlush: zlib.constants.Z_SYNC_FLUSH })
      : head;
    return text.toString('latin1', 0, HEAD_BYTES).replaceAll('\0', '');
  } finally {
    fs.closeSync(fd);
  }
}

/** @param {string} file */
function isCapture(file) {
  try {
    const status = fs.statSync(file);
    return status.isFile() && status.size > 0 && (NAME.test(file) || START.test(startOf(file)));
  } catch {
    return false; // It is not there, or writing it gives the better message.
  }
}

/** @param {string} file */
function checkNotACapture(file) {
  if (isCapture(file))
    throw codedError(
      'INVALID_OPTION',
      `${file} is a capture, and the output would overwrite it. Name another file for the output, or delete that one first.`,
    );
}

module.exports = { checkNotACapture };
