'use strict';
// The allocation timeline.
const { codedError } = require('../errors.js');
const { native } = require('../native/load.js');
const { OWN_FOLDER } = require('../native/own-folder.js');
const { checkArgument, checkOptions, is, withDefault } = require('../options.js');
const { load } = require('../results/open.js');
const { Recording } = require('../results/recording.js');
const { writeRelocated } = require('../results/relocate.js');
const { mapFolders } = require('../source/sources.js');
const { MAPPING_RULES, OUTPUT_RULES, planOutput } = require('./output.js');
const { startSampledTracking } = require('./sampled-tracker.js');
const { Session } = require('./session.js');
const { orderFrom, writeHeap } = require('./snapshot.js');
const { ENGINE_RULES, MODE_RULES } = require('./snapshot-options.js');

/** @typedef {Pick<Awaited<ReturnType<typeof writeHeap>>, 'pipe' | 'summary'>} Written */

const RULES = {
  stacks: withDefault(is.oneOf([true, false, 'sampled']), true),
  intervalMs: withDefault(is.number(1, 2 ** 31), 50),
  inlining: is.boolean,
  sampled: withDefault(is.boolean, false),
  interval: is.integer(1, 2 ** 31 - 1),
  ...OUTPUT_RULES,
  ...MAPPING_RULES,
};

/**
 * Only the walker can tell which object a sample is of.
 * @param {string} caller
 * @param {import('../native/binding').SnapshotOrder} order
 */
function checkWalker(caller, order) {
  if (native.canWalk(order)) return;
  throw codedError(
    'UNSUPPORTED',
    `${caller}: stacks: 'sampled' needs the walker, which this platform or the engine rules out. Leave out engine, or pass sampled: true instead.`,
  );
}

/**
 * @param {unknown} [options]
 * @returns {import('../types').Tracker<any>}
 */
function start(options) {
  // Stacks cost far more than inlining saves, and inlining would take functions out of them.
  const {
    stacks,
    intervalMs,
    sampled,
    // Exact bars have a cost of their own, which leaves less for samples.
    interval = sampled ? 32768 : 65536,
    inlining = sampled || stacks !== true,
    sourceMaps,
    mapLocations,
    ...fileOptions
  } = checkOptions('startTracking', options, RULES);
  const folders = mapFolders(sourceMaps);
  const chooseOutput = planOutput(sampled ? 'profile' : 'timeline', fileOptions);
  if (sampled)
    return startSampledTracking(
      { interval, intervalMs, inlining, folders, mapLocations },
      chooseOutput,
    );
  if (stacks === 'sampled') checkWalker('startTracking', orderFrom('startTracking', {}));
  const ticket = native.startTracker({
    stacks,
    inlining,
    intervalMs,
    interval,
    ownFolder: OWN_FOLDER,
  });
  const session = new Session('tracker', ticket, native.stopTracker);
  return {
    mark(label) {
      checkArgument('tracker.mark', 'label', label, is.string);
      session.use(() => native.markTracker(ticket, label));
    },
    timeline: () => JSON.parse(session.use(native.readTracker)),
    async stop(stopOptions) {
      const settings = checkOptions('tracker.stop', stopOptions, {
        ...OUTPUT_RULES,
        ...MODE_RULES,
        ...ENGINE_RULES,
      });
      const output = chooseOutput(settings);
      const order = { ...orderFrom('tracker.stop', settings), tracker: ticket };
      if (stacks === 'sampled') checkWalker('tracker.stop', order);
      const { pipe, summary } = await session.finish(
        /** @returns {Written | Promise<Written>} */ () =>
          output || order.forks || native.canWalk(order)
            ? writeHeap(output, order)
            : { pipe: native.captureInMemory(ticket) },
      );
      const recording = /** @type {any} */ (
        output && summary
          ? new Recording(native.openLater(output.file), JSON.parse(summary), output.file, folders)
          : await load(/** @type {any} */ (output?.file ?? pipe), { sourceMaps: folders })
      );
      if (output && mapLocations) await writeRelocated(recording, output);
      return recording;
    },
    discard: () => session.discard(),
  };
}

const startTracking = /** @type {typeof import('../types').startTracking} */ (start);

module.exports = { startTracking };
