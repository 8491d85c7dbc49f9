'use strict';
// Reads code and source maps in a Worker, which runs this file, so that the server does not stall.
const { Worker, parentPort, workerData } = require('node:worker_threads');
const { cachedMap } = require('../source/find-map.js');
const { Sources } = require('../source/sources.js');

/** @typedef {import('../types').Frame} Frame */
/** @typedef {{ stack: Frame[], notes: string[] }} Mapped */
/**
 * @typedef {object} Explained
 * @property {{ id: number, leak: import('../types').Leak }[]} leaks
 * @property {{ id: number, spanLeft: number }[]} bounded Those whose bound has yet to be tested.
 * @property {string[]} notes
 */

/** A small young generation keeps the garbage of parsing from adding to the server's memory. */
const YOUNG_GENERATION_MB = 6;

/** For when no Worker can be had. It knows only what the heap tells. */
class NoSources extends Sources {
  script() {
    return undefined;
  }
}

const TASKS = {
  /** @type {(sources: Sources, stack: Frame[]) => Mapped} */
  map(sources, stack) {
    return { stack: stack.map(sources.frame), notes: sources.notes };
  },

  /**
   * @param {Sources} sources
   * @param {{ seen: import('../explain/conclusion.js').Seen, terms: import('../verdict/looks').Terms }} looks
   * @returns {Promise<Explained>}
   */
  async explain(sources, { seen, terms }) {
    const { conclude, describeObserved } = require('../explain/conclusion.js');
    const { leaks, causes } = await conclude(seen, terms, { sources, ignore: [] });
    const described = await describeObserved(leaks, seen.looks, sources);
    return {
      leaks: leaks.flatMap(({ id, row }) =>
        described.filter((one) => one.row.key === row.key).map(({ leak }) => ({ id, leak })),
      ),
      bounded: causes.flatMap((cause) => {
        const { status, bound, others } = cause;
        if (status === 'leak' || !bound) return [];
        const spanLeft = 'limit' in bound ? bound.spanLeft : bound.ms / 1000;
        return [cause, ...others].map(({ id }) => ({ id, spanLeft }));
      }),
      notes: sources.notes,
    };
  },
};

/**
 * @template {keyof typeof TASKS} Name
 * @param {Name} task
 * @param {Parameters<(typeof TASKS)[Name]>[1]} subject
 * @param {{ files: string[], sourceMaps: string[] | false }} code
 * @returns {Promise<Awaited<ReturnType<(typeof TASKS)[Name]>>>}
 */
function inWorker(task, subject, { files, sourceMaps }) {
  // The maps of a loader such as tsx are known to this thread alone.
  const maps = new Map([...new Set(files)].map((file) => [file, file && cachedMap(file)]));
  return new Promise((resolve, reject) => {
    new Worker(__filename, {
      workerData: { task, subject, sourceMaps, maps },
      // Without the program's preloads, but for that which finds packages under Yarn.
      execArgv: process.versions.pnp ? ['--require', require.resolve('pnpapi')] : [],
      env: {},
      resourceLimits: { maxYoungGenerationSizeMb: YOUNG_GENERATION_MB },
    })
      .once('message', resolve)
      .once('error', reject)
      .unref();
  }).catch(async (error) => {
    const found = await /** @type {any} */ (TASKS[task])(new NoSources(false), subject);
    return { ...found, notes: [`The code could not be read: ${error.message}`] };
  });
}

/** @type {(stack: Frame[], sourceMaps: string[] | false) => Mapped | Promise<Mapped>} */
const mapStack = (stack, sourceMaps) =>
  sourceMaps && stack.length > 0
    ? inWorker('map', stack, { files: stack.map(({ file }) => file), sourceMaps })
    : TASKS.map(new NoSources(false), stack);

/**
 * @param {import('../explain/conclusion.js').Seen} seen
 * @param {import('../verdict/looks').Terms} terms
 * @param {string[] | false} sourceMaps
 */
function explain(seen, terms, sourceMaps) {
  const files = seen.holders.flatMap(({ row }) => [
    row.script,
    ...row.stack.map(({ file }) => file),
    ...row.path.flatMap(({ origin, variable }) => [
      origin?.file ?? '',
      variable?.seenFrom.file ?? '',
    ]),
  ]);
  return inWorker('explain', { seen, terms }, { files, sourceMaps });
}

if (require.main === module) {
  const { task, subject, sourceMaps, maps } = workerData;
  const sources = new Sources(sourceMaps, undefined, (file) => maps.get(file));
  Promise.resolve(/** @type {any} */ (TASKS)[task](sources, subject)).then((result) =>
    parentPort?.postMessage(result),
  );
}
module.exports = { explain, mapStack };
