'use strict';
// Tells whether a process is Node, and which, by reading its program. Running that could do
// anything.
const fs = require('node:fs');
const { ifThere, pathThrough, readProc } = require('./proc.js');

/** @typedef {{ abi: string, compressesPointers: boolean }} Config */
/** @typedef {Config & { isMusl: boolean }} NodeBuild */

/** `node::Start`, which programs that only imitate Node do not export. */
const START_SYMBOL = '_ZN4node5StartEiPPc';
/** In the text of `process.config`. */
const ABI_KEY = '"node_module_version": ';
const COMPRESSION_KEY = '"v8_enable_pointer_compression": ';
const CHUNK_BYTES = 2 ** 22;
const OVERLAP_BYTES = 64;

/** @type {Map<string, Config | undefined>} A cluster's workers all run one file. */
const configByFile = new Map();

/**
 * @param {string} file
 * @returns {Config | undefined}
 */
function searchForConfig(file) {
  const chunk = Buffer.alloc(CHUNK_BYTES + OVERLAP_BYTES);
  const fd = fs.openSync(file, 'r');
  try {
    let [hasStart, abi, compression] = [false, '', ''];
    for (let position = 0; !(hasStart && abi && compression); position += CHUNK_BYTES) {
      const bytes = chunk.subarray(0, fs.readSync(fd, chunk, { position }));
      if (bytes.length === 0) break;
      /** @param {string} key */
      const numberAfter = (key) => {
        const at = bytes.indexOf(key);
        return (at >= 0 && /: (\d+),/.exec(bytes.toString('latin1', at, at + 48))?.[1]) || '';
      };
      hasStart ||= bytes.includes(START_SYMBOL);
      abi ||= numberAfter(ABI_KEY);
      if (abi) compression ||= numberAfter(COMPRESSION_KEY);
    }
    return hasStart && abi ? { abi, compressesPointers: compression === '1' } : undefined;
  } finally {
    fs.closeSync(fd);
  }
}

/** @param {string} file */
function configOf(file) {
  const { dev, ino } = fs.statSync(file, { bigint: true });
  const key = `${dev} ${ino}`;
  if (!configByFile.has(key)) configByFile.set(key, searchForConfig(file));
  return configByFile.get(key);
}

/**
 * @param {number} pid
 * @returns {NodeBuild | undefined} Nothing for any other program.
 */
function nodeBuildOf(pid) {
  const maps = readProc(pid, 'maps');
  // Distributions put Node into a library, which is named after its ABI.
  const [, library, abi] = /(\/.*\/libnode\.so(?:\.(\d+))?)( \(deleted\))?$/m.exec(maps) ?? [];
  const config =
    ifThere(() => configOf(library ? pathThrough(pid, library) : `/proc/${pid}/exe`)) ??
    // An upgrade has removed that library. No distribution compresses pointers.
    (abi ? { abi, compressesPointers: false } : undefined);
  return config && { ...config, isMusl: maps.includes('ld-musl') };
}

module.exports = { nodeBuildOf };
