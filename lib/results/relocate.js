'use strict';
// Copies a DevTools file with its stacks in the original source.
const { runJob } = require('../native/job.js');
const { native } = require('../native/load.js');
const { callsOf } = require('./profile.js');
const { ask, insideOf } = require('./questions.js');

/**
 * @param {import('../types').Opened} opened It must have a file. The output may be that file.
 * @param {import('../native/binding').Output} output
 * @param {import('../types').JobOptions} [job]
 * @param {(recorded: import('../types').Frame) => import('../types').Frame} [toFrame]
 */
async function writeRelocated(opened, output, job = {}, toFrame) {
  const frames =
    opened.kind === 'profile'
      ? callsOf(opened).map((call) => call.frame)
      : (await ask([opened], 'frames', { ...job })).map(toFrame ?? insideOf(opened).toFrame);
  const from = String(opened.file);
  await runJob(
    job,
    (progress) => native.relocate(progress, from, output, JSON.stringify(frames)),
    from,
  );
}

module.exports = { writeRelocated };
