'use strict';
// The allocation timeline.
const { native } = require('../native/load.js');
const { checkArgument, checkOptions, is, withDefault } = require('../options.js');
const { load } = require('../results/open.js');
const { writeRelocated } = require('../results/relocate.js');
const { mapFolders } = require('../source/sources.js');
const { MAPPING_RULES, OUTPUT_RULES, planOutput } = require('./output.js');
const { startSampledTracking } = require('./sampled-tracker.js');
const { Session } = require('./session.js');
const { orderFrom, writeHeap } = require('./snapshot.js');
const { MODE_RULES } = require('./snapshot-options.js');

const RULES = {
  stacks: withDefault(is.boolean, true),
  intervalMs: withDefault(is.number(1, 2 ** 31), 50),
  inlining: is.boolean,
  sampled: withDefault(is.boolean, false),
  interval: withDefault(is.integer(1, 2 ** 31 - 1), 32768),
  ...OUTPUT_RULES,
  ...MAPPING_RULES,
};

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
    interval,
    inlining = sampled || !stacks,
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
  const ticket = native.startTracker({ stacks, inlining, intervalMs });
  const session = new Session('tracker', ticket, native.stopTracker);
  return {
    mark(label) {
      checkArgument('tracker.mark', 'label', label, is.string);
      session.use(() => native.markTracker(ticket, label));
    },
    timeline: () => JSON.parse(session.use(native.readTracker)),
    async stop(stopOptions) {
      const { mode, force, ...rest } = checkOptions('tracker.stop', stopOptions, {
        ...OUTPUT_RULES,
        ...MODE_RULES,
      });
      const output = chooseOutput(rest);
      const order = orderFrom('tracker.stop', { mode, force, engine: 'v8' });
      const source = output
        ? await session.finish(() =>
            writeHeap(output, { ...order, tracker: ticket }).then(() => output.file),
          )
        : await session.finish(() => native.captureInMemory(ticket));
      const recording = /** @type {import('../types').Recording} */ (
        await load(source, { sourceMaps: folders })
      );
      if (output && mapLocations) await writeRelocated(recording, output);
      return recording;
    },
    discard: () => session.discard(),
  };
}

const startTracking = /** @type {typeof import('../types').startTracking} */ (start);

module.exports = { startTracking };
