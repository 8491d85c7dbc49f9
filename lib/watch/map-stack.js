'use strict';
// Maps a stack without stalling the server: a bundle's map is decoded in a Worker, which runs this file.
const fs = require('node:fs');
const { Worker, parentPort, workerData } = require('node:worker_threads');
const { isLocalFile, toFile } = require('../source/disk.js');
const { Sources } = require('../source/sources.js');

/** @typedef {import('../types').Frame} Frame */
/** @typedef {{ stack: Frame[], notes: string[] }} Mapped */

/** A loader's map is known to this thread alone. */
const COMPILED_IN_MEMORY = /\.([cm]?ts|[jt]sx)$/;
const MAX_QUICK_BYTES = 32 * 1024;

/** @type {(stack: Frame[], sourceMaps: string[] | false) => Mapped} */
function mapHere(stack, sourceMaps) {
  const sources = new Sources(sourceMaps);
  return { stack: stack.map(sources.frame), notes: sources.notes };
}

/**
 * @param {Frame[]} stack
 * @param {string[] | false} sourceMaps
 * @returns {Promise<Mapped>}
 */
async function mapStack(stack, sourceMaps) {
  /** @param {Frame} frame */
  const isSlow = ({ file }) =>
    !COMPILED_IN_MEMORY.test(toFile(file)) &&
    [toFile(file), `${toFile(file)}.map`].some(
      (one) => isLocalFile(one) && fs.statSync(one).size > MAX_QUICK_BYTES,
    );
  const slow = sourceMaps ? stack.filter(isSlow) : [];
  const here = mapHere(
    stack.filter((frame) => !slow.includes(frame)),
    sourceMaps,
  );
  if (slow.length === 0) return here;
  /** @type {Mapped} */
  const there = await new Promise((resolve, reject) => {
    // Without the program's preloads.
    const worker = new Worker(__filename, {
      workerData: { slow, sourceMaps },
      execArgv: [],
      env: {},
    });
    worker.once('message', resolve).once('error', reject).unref();
  }).catch(() => mapHere(slow, false));
  return {
    stack: stack.map(
      (frame) => /** @type {Frame} */ ((slow.includes(frame) ? there : here).stack.shift()),
    ),
    notes: [...here.notes, ...there.notes],
  };
}

if (require.main === module)
  parentPort?.postMessage(mapHere(workerData.slow, workerData.sourceMaps));
module.exports = { mapStack };
