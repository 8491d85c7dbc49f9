'use strict';
// Runs `heapline run`.
const path = require('node:path');
const { printedReport } = require('./assert.js');
const { root, start } = require('./process.js');

const startRun = (command, { flags = ['--json'], ...options } = {}) =>
  start(
    process.execPath,
    [path.join(root, 'lib/cli/heapline.js'), 'run', ...flags, '--', ...command],
    options,
  );

const reportOf = async (running) => printedReport(await running.ended);

module.exports = { reportOf, startRun };
