'use strict';
// A hunt: its course decides on each step, a probe takes it, and the rules judge what was seen.
// It runs inside the process under test, whoever makes the runs.
const { channel } = require('node:diagnostics_channel');
const { planOutput } = require('../capture/output.js');
const { ask } = require('../results/questions.js');
const { writeRelocated } = require('../results/relocate.js');
const { course } = require('./course/course.js');
const { prepare } = require('./original-holder.js');
const { Pacer } = require('./pacer.js');
const { Probe } = require('./probe.js');
const { writeUp } = require('./report.js');
const { runningSources } = require('./running-code.js');
const { inTurn } = require('./turn.js');
const { Windows } = require('./window.js');

/** @typedef {import('./options.js').Settings} Settings */
/**
 * @typedef {object} Subject
 * @property {import('./pacer.js').RunBatch} runBatch
 * @property {import('../types').Unit} unit
 * @property {unknown} [start] The object that paths should begin at, if it leads to the holder.
 */

/** Each hunt's observations, for scripts/record-hunts.js. */
const observed = channel('heapline:observations');

/**
 * @param {Subject} subject
 * @param {Settings} settings
 * @returns {Promise<import('../types').LeakReport>}
 */
async function hunt({ runBatch, start, unit }, settings) {
  const output = planOutput('timeline', settings)({});
  settings.onProgress?.({ phase: 'waiting', runs: 0, elapsedMs: 0 });
  return inTurn(settings.signal, async () => {
    if (settings.ignore.length > 0) prepare();
    const pacer = new Pacer(runBatch, settings);
    const windows = new Windows(pacer, start, output, settings.signal);
    try {
      const budget = { ...settings, needsWindow: Boolean(output) };
      await new Probe(pacer, windows, settings).follow(course(pacer.seen, budget));
      const { latest, file } = windows;
      const sources = await runningSources(latest, settings.sourceMaps);
      const tracedFrames = latest ? await ask([latest], 'frames', {}) : [];
      const report = writeUp(pacer.seen, settings, { sources, tracedFrames, unit, file });
      observed.publish(pacer.seen);
      if (output && latest?.file && settings.mapLocations)
        await writeRelocated(
          /** @type {import('../types').Opened} */ (latest),
          output,
          {},
          sources.frame,
        );
      return report;
    } finally {
      windows.close();
    }
  });
}

module.exports = { hunt };
