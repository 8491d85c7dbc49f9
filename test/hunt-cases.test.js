'use strict';
const { describe, test } = require('node:test');
const checkCase = require('./fixtures/cases/check.js');
const cases = require('./fixtures/cases/index.js');
const { node, resultOf } = require('./support/process.js');

// A hunt spends much of its time waiting, so several go at once.
describe('with default options, but time enough for a busy machine', { concurrency: 3 }, () => {
  for (const [name, subject] of Object.entries(cases)) {
    test(`${name} is ${subject.leaks ? 'found and explained' : 'no leak'}`, async () => {
      checkCase(
        subject,
        resultOf(
          await node([require.resolve('./fixtures/cases/run.js'), name, '{"maxMs":120000}']),
        ),
      );
    });
  }
});
