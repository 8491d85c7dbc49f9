'use strict';
// A timeline estimated from V8's sampler, at the cost of sampling.
const { clearTimeout, setTimeout } = require('node:timers');
const { native } = require('../native/load.js');
const { now } = require('../native/loop.js');
const { OWN_FOLDER } = require('../native/own-folder.js');
const { checkArgument, checkOptions, is } = require('../options.js');
const { writeRelocated } = require('../results/relocate.js');
const { estimateTimeline, toProfile } = require('../results/sampled-recording.js');
const { OUTPUT_RULES } = require('./output.js');
const { Session } = require('./session.js');
const { ENGINE_RULES, MODE_RULES } = require('./snapshot-options.js');

const STACK_DEPTH = 64;
/**
 * Reading the sampler takes longer as samples pile up, so ticks are spaced out to keep it under
 * this share of the time.
 */
const MAX_READING_SHARE = 0.02;

/**
 * @param {{ interval: number, intervalMs: number, inlining: boolean, folders: string[] | false, mapLocations?: boolean }} settings
 * @param {ReturnType<typeof import('./output.js').planOutput>} chooseOutput
 * @returns {import('../types').Tracker<import('../types').SampledRecording>}
 */
function startSampledTracking(
  { interval, intervalMs, inlining, folders, mapLocations },
  chooseOutput,
) {
  const ticket = native.startSampler({
    interval,
    stackDepth: STACK_DEPTH,
    inlining,
    ownFolder: OWN_FOLDER,
    isTimeline: true,
  });
  /** @type {NodeJS.Timeout} */
  let timer;
  const session = new Session('tracker', ticket, () => {
    clearTimeout(timer);
    native.stopSampler(ticket);
  });
  /** @param {number} ms */
  const tickAfter = (ms) => (timer = setTimeout(tick, Math.min(ms, 2 ** 31 - 1)).unref());
  function tick() {
    const startMs = now();
    try {
      session.use(native.markSampler);
      tickAfter(Math.max(intervalMs, (now() - startMs) / MAX_READING_SHARE));
    } catch {
      // A debugger has ended it, which the program's next call will say.
    }
  }
  tickAfter(intervalMs);
  return {
    mark(label) {
      checkArgument('tracker.mark', 'label', label, is.string);
      session.use(() => native.markSampler(ticket, label));
    },
    timeline() {
      session.use(native.forceGC);
      const { notes, samples } = JSON.parse(session.use(native.readSampler));
      return estimateTimeline(notes.intervals ?? [], samples);
    },
    async stop(stopOptions) {
      const output = chooseOutput(
        checkOptions('tracker.stop', stopOptions, {
          ...OUTPUT_RULES,
          ...MODE_RULES,
          ...ENGINE_RULES,
        }),
      );
      const json = await session.finish(() => {
        native.markSampler(ticket);
        native.forceGC();
        return native.readSampler(ticket, output);
      });
      const recording = /** @type {any} */ (toProfile(JSON.parse(json), output?.file, folders));
      if (output && mapLocations) await writeRelocated(recording, output);
      return recording;
    },
    discard: () => session.discard(),
  };
}

module.exports = { startSampledTracking };
