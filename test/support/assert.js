'use strict';
const assert = require('node:assert/strict');

function assertNear(actual, expected, tolerance, what = 'the value') {
  assert.ok(
    Math.abs(actual - expected) <= tolerance,
    `${what} is ${actual}, not ${expected} ± ${tolerance}`,
  );
}

const coded = (code, message = /./) => ({ code: `ERR_HEAPLINE_${code}`, message });

const sum = (rows, field) => rows.reduce((total, row) => total + row[field], 0);

// The report that a command has printed with --json. Its exit status has to be the verdict's.
function printedReport({ status, stdout, stderr }) {
  assert.ok(stdout, stderr);
  const report = JSON.parse(stdout);
  const hasFailed = report.observed?.kind === 'command' && report.observed.exitCode !== 0;
  assert.equal(status, { clean: hasFailed ? 2 : 0, leak: 1, inconclusive: 3 }[report.verdict]);
  return report;
}

module.exports = { assertNear, coded, printedReport, sum };
