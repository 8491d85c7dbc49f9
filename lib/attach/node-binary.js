'use strict';
// Tells whether a process is Node, and which, by reading its program. Running that could do
// anything.
const fs = require('node:fs');
const { ifThere, pathThrough, readProc } = require('./proc.js');

/** @typedef {{ abi: string, isMusl: boolean }} NodeBuild */

/** `node::Start`, which programs that only imitate Node do not export. */
const START_SYMBOL = '_ZN4node5StartEiPPc';
/** In the text of `process.config`. */
const ABI_KEY = '"node_module_version": ';
const CHUNK_BYTES = 2 ** 22;
const OVERLAP_BYTES = 64;

/** @type {Map<string, string | undefined>} A cluster's workers all run one file. */
const abiByFile = new Map();

/** @param {string} file */
function searchForAbi(file) {
  const chunk = Buffer.alloc(CHUNK_BYTES + OVERLAP_BYTES);
  const fd = fs.openSync(file, 'r');
  try {
    let [hasStart, abi] = [false, ''];
    for (let position = 0; !(hasStart && abi); position += CHUNK_BYTES) {
      const bytes = chunk.subarray(0, fs.readSync(fd, chunk, { position }));
      if (bytes.length === 0) return undefined;
      hasStart ||= bytes.includes(START_SYMBOL);
      const at = bytes.indexOf(ABI_KEY);
      if (at >= 0) abi ||= /: (\d+),/.exec(bytes.toString('latin1', at, at + 32))?.[1] ?? '';
    }
    return abi;
  } finally {
    fs.closeSync(fd);
  }
}

/** @param {string} file */
function abiOf(file) {
  const { dev, ino } = fs.statSync(file, { bigint: true });
  const key = `${dev} ${ino}`;
  if (!abiByFile.has(key)) abiByFile.set(key, searchForAbi(file));
  return abiByFile.get(key);
}

/**
 * @param {number} pid
 * @returns {NodeBuild | undefined} Nothing for any other program.
 */
function nodeBuildOf(pid) {
  const maps = readProc(pid, 'maps');
  // Distributions put Node into a library, which is named after its ABI.
  const [, library, suffix] = /(\/.*\/libnode\.so(?:\.(\d+))?)( \(deleted\))?$/m.exec(maps) ?? [];
  const abi =
    suffix ?? ifThere(() => abiOf(library ? pathThrough(pid, library) : `/proc/${pid}/exe`));
  return abi ? { abi, isMusl: maps.includes('ld-musl') } : undefined;
}

module.exports = { nodeBuildOf };
