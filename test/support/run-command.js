'use strict';
// Runs `heapline run`.
const assert = require('node:assert/strict');
const path = require('node:path');
const { root, start } = require('./process.js');

const startRun = (command, { flags = ['--json'], ...options } = {}) =>
  start(
    process.execPath,
    [path.join(root, 'lib/cli/heapline.js'), 'run', ...flags, '--', ...command],
    options,
  );

async function reportOf(running) {
  const { status, stdout, stderr } = await running.ended;
  assert.ok(stdout, stderr);
  const report = JSON.parse(stdout);
  assert.equal(status, { clean: 0, leak: 1, inconclusive: 3 }[report.verdict]);
  return report;
}

module.exports = { reportOf, startRun };
