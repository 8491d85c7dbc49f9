'use strict';
// Reads code and source maps without stalling the server. Where they are large, that is done in a
// Worker, which runs this file.
const fs = require('node:fs');
const { Worker, parentPort, workerData } = require('node:worker_threads');
const { isLocalFile, toFile } = require('../source/disk.js');
const { Sources } = require('../source/sources.js');

/** @typedef {import('../types').Frame} Frame */
/** @typedef {{ stack: Frame[], notes: string[] }} Mapped */
/**
 * @typedef {object} Explained
 * @property {{ track: number, leak: import('../types').Leak }[]} leaks
 * @property {{ track: number, spanLeft: number }[]} limited Those that grow toward a limit.
 * @property {string[]} notes
 */

/** A loader's map is known to this thread alone. */
const COMPILED_IN_MEMORY = /\.([cm]?ts|[jt]sx)$/;
const MAX_QUICK_BYTES = 32 * 1024;

const TASKS = {
  /** @type {(stack: Frame[], sourceMaps: string[] | false) => Mapped} */
  map(stack, sourceMaps) {
    const sources = new Sources(sourceMaps);
    return { stack: stack.map(sources.frame), notes: sources.notes };
  },

  /**
   * @param {import('../looks/conclusion.js').Seen} seen
   * @param {import('../verdict/looks').LookTerms} terms
   * @param {string[] | false} sourceMaps
   * @returns {Promise<Explained>}
   */
  async explain(seen, terms, sourceMaps) {
    const { conclude, describe } = require('../looks/conclusion.js');
    const sources = new Sources(sourceMaps);
    const { leaks, causes } = await conclude(seen, terms, { sources, ignore: [] });
    const described = await describe(leaks, sources);
    return {
      leaks: leaks.flatMap(({ row, trend }) =>
        described
          .filter((one) => one.row === row)
          .map(({ leak }) => ({ track: trend.holding.track, leak })),
      ),
      limited: causes.flatMap(({ status, bound, others, trend }) =>
        status === 'claimed' && bound
          ? [trend, ...others.map((other) => /** @type {(typeof causes)[0]} */ (other).trend)].map(
              ({ holding }) => ({ track: holding.track, spanLeft: bound.spanLeft }),
            )
          : [],
      ),
      notes: sources.notes,
    };
  },
};

/**
 * @template {keyof typeof TASKS} Name
 * @param {Name} task
 * @param {Parameters<(typeof TASKS)[Name]>} args
 * @returns {Promise<Awaited<ReturnType<(typeof TASKS)[Name]>>>}
 */
const inWorker = (task, ...args) =>
  new Promise((resolve, reject) => {
    // Without the program's preloads.
    const worker = new Worker(__filename, { workerData: { task, args }, execArgv: [], env: {} });
    worker.once('message', resolve).once('error', reject).unref();
  });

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
  const here = TASKS.map(
    stack.filter((frame) => !slow.includes(frame)),
    sourceMaps,
  );
  if (slow.length === 0) return here;
  const there = await inWorker('map', slow, sourceMaps).catch(() => TASKS.map(slow, false));
  return {
    stack: stack.map(
      (frame) => /** @type {Frame} */ ((slow.includes(frame) ? there : here).stack.shift()),
    ),
    notes: [...here.notes, ...there.notes],
  };
}

/** @type {(typeof TASKS)['explain']} */
async function explain(seen, terms, sourceMaps) {
  const files = seen.evidence.flatMap(({ row }) => [
    row.script,
    ...row.stack.map(({ file }) => file),
  ]);
  return files.some((file) => COMPILED_IN_MEMORY.test(toFile(file)))
    ? TASKS.explain(seen, terms, sourceMaps)
    : inWorker('explain', seen, terms, sourceMaps);
}

if (require.main === module)
  Promise.resolve(/** @type {any} */ (TASKS)[workerData.task](...workerData.args)).then((result) =>
    parentPort?.postMessage(result),
  );
module.exports = { explain, mapStack };
