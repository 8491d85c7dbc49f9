'use strict';
// Copies a DevTools file with its stacks in the original source.
const { runJob } = require('../native/job.js');
const { native } = require('../native/load.js');
const { callsOf } = require('./profile.js');
const { ask, insideOf } = require('./questions.js');

/**
 * @param {import('../types').Opened} opened
 * @param {import('../native/binding').Output} output
 * @param {import('../types').JobOptions} [job]
 * @param {{ from?: string, toFrame?: (recorded: import('../types').Frame) => import('../types').Frame }} [how]
 *   `from` is its file, which may also be the output.
 */
async function writeRelocated(
  opened,
  output,
  job = {},
  { from = String(opened.file), toFrame } = {},
) {
  const frames =
    opened.kind === 'profile'
      ? callsOf(opened).map((call) => call.frame)
      : (await ask([opened], 'frames', { ...job })).map(toFrame ?? insideOf(opened).toFrame);
  await runJob(
    job,
    (progress) => native.relocate(progress, from, output, JSON.stringify(frames)),
    from,
  );
}

module.exports = { writeRelocated };
