'use strict';
// Whether a program listens for SIGUSR1 itself. The signal would then run its handler, which often
// shuts it down. To /proc that looks just like Node's own handler, so this reads libuv's tree of
// signal handles, which has the program's and not Node's.
const fs = require('node:fs');
const os = require('node:os');
const { ifThere, readLink, readProc } = require('./proc.js');

/** Of `uv_signal_t`, which is the same in all of libuv 1 on 64-bit Linux. */
const HANDLE = { bytes: 144, type: 16, signal: 104, left: 112, right: 120, parent: 128 };
const UV_SIGNAL = 16;
const WORD_BYTES = 8;

/**
 * The variables of libuv, and of whatever it is linked into: a file's writable part, and the
 * nameless one right behind that.
 * @param {number} pid
 */
function variableRangesOf(pid) {
  const program = readLink(pid, 'exe');
  const all = Array.from(
    readProc(pid, 'maps').matchAll(/^(\w+)-(\w+) rw-p \S+ \S+ \S+ *(.*)$/gm),
    ([, start, end, file]) => ({ start: parseInt(start, 16), end: parseInt(end, 16), file }),
  );
  const hasLibuv = (/** @type {string} */ file) =>
    file === program || /\/lib(uv|node)\.so/.test(file);
  return all.filter(
    ({ start, file }, at) =>
      hasLibuv(file) || (!file && all[at - 1]?.end === start && hasLibuv(all[at - 1].file)),
  );
}

/**
 * @param {number} pid
 * @returns {boolean | undefined} Undefined if its memory may not be read. Most systems allow that to
 *   root and to the process's ancestors, and some to its user.
 */
function hasOwnHandler(pid) {
  const fd = ifThere(() => fs.openSync(`/proc/${pid}/mem`, 'r'));
  if (fd === undefined) return undefined;
  /** @type {(address: number, length: number) => Buffer} Zeroes where there is no memory. */
  const read = (address, length) => {
    const bytes = Buffer.alloc(length);
    ifThere(() => fs.readSync(fd, bytes, 0, length, address));
    return bytes;
  };
  /** @type {(bytes: Buffer, at: number) => number} */
  const pointerIn = (bytes, at) => bytes.readUInt32LE(at) + 2 ** 32 * bytes.readUInt32LE(at + 4);
  /** @type {(address: number, parent: number) => boolean} */
  const isInTree = (address, parent) => {
    if (address < 2 ** 16 || address >= 2 ** 48 || address % WORD_BYTES !== 0) return false;
    const handle = read(address, HANDLE.bytes);
    if (handle.readInt32LE(HANDLE.type) !== UV_SIGNAL) return false;
    return (
      pointerIn(handle, HANDLE.parent) === parent &&
      (handle.readInt32LE(HANDLE.signal) === os.constants.signals.SIGUSR1 ||
        [HANDLE.left, HANDLE.right].some((at) => isInTree(pointerIn(handle, at), address)))
    );
  };
  try {
    const words = new Set();
    for (const { start, end } of variableRangesOf(pid)) {
      const bytes = read(start, Math.min(end - start, 2 ** 22));
      for (let at = 0; at < bytes.length; at += WORD_BYTES) words.add(pointerIn(bytes, at));
    }
    return [...words].some((address) => isInTree(address, 0));
  } finally {
    fs.closeSync(fd);
  }
}

module.exports = { hasOwnHandler };
