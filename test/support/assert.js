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

module.exports = { assertNear, coded, sum };
