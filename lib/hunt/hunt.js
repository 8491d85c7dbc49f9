'use strict';
// The course of a hunt: a screen, an investigation if memory is not flat, and the verdict.
// It runs inside the process under test, whoever makes the runs.
const { planOutput } = require('../capture/output.js');
const { ask } = require('../results/questions.js');
const { writeRelocated } = require('../results/relocate.js');
const { Investigation } = require('./investigation.js');
const { prepare } = require('./original-holder.js');
const { measureParts } = require('./outside-heap.js');
const { Pacer } = require('./pacer.js');
const { runningSources } = require('./running-code.js');
const { screen } = require('./screen.js');
const { inTurn } = require('./turn.js');
const { conclude } = require('./verdict.js');
const { Windows } = require('./window.js');

/** @typedef {import('./options.js').Settings} Settings */
/**
 * @typedef {object} Subject
 * @property {import('./pacer.js').RunBatch} runBatch
 * @property {unknown} [start] The object that paths should begin at, if it leads to the holder.
 */

/**
 * @param {Subject} subject
 * @param {Settings} settings
 * @returns {Promise<import('../types').LeakReport>}
 */
async function hunt({ runBatch, start }, settings) {
  const output = planOutput('timeline', settings)({});
  settings.onProgress?.({ phase: 'waiting', runs: 0, elapsedMs: 0 });
  return inTurn(settings.signal, async () => {
    if (settings.ignore.length > 0) prepare();
    const pacer = new Pacer(runBatch, settings);
    const isFlat = await screen(pacer, settings);
    const parts = await measureParts(pacer, settings, isFlat);
    // Windows see only the heap's growth, so native code's has to be bounded by their runs.
    const maxRuns = Math.min(
      settings.maxRuns,
      pacer.runs + Math.ceil(pacer.ceilingBytes / 2 / parts.growth.native),
    );
    const windows = new Windows(pacer, start, output, settings.signal);
    const investigation = new Investigation(pacer, { ...settings, maxRuns }, windows);
    try {
      if (!isFlat || output) await investigation.run();
      const { history, window, limitReached: limit, strayBytesPerRun } = investigation;
      const { latest, file } = windows;
      const sources = await runningSources(latest, settings.sourceMaps);
      const tracedFrames = latest ? await ask([latest], 'frames', {}) : [];
      const report = conclude(
        {
          pacer,
          isFlat,
          parts,
          history,
          window,
          strayBytesPerRun,
          limit,
          file,
          sources,
          tracedFrames,
        },
        settings,
      );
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
