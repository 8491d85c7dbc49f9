'use strict';
// The rules, on what real hunts observed. scripts/record-hunts.js adds recordings.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { spellHolder } = require('../lib/text/holder-text.js');
const { decide } = require('../lib/verdict/verdict.js');
const cases = require('./fixtures/cases/index.js');
const { assertNear } = require('./support/assert.js');

const FOLDER = path.join(__dirname, 'fixtures/observations');
const TERMS = { toleratedRate: 0, ignoredParts: [] };

for (const file of fs.readdirSync(FOLDER)) {
  const { case: name, seen } = require(path.join(FOLDER, file));
  const { leaks: expected = [] } = cases[name];

  test(`the recording of ${name} is ${expected.length > 0 ? 'a leak' : 'clean'}`, () => {
    const untouched = structuredClone(seen);
    const { verdict, leaks } = decide(seen, TERMS);
    assert.deepEqual(seen, untouched);
    assert.deepEqual(
      [verdict, leaks.length],
      [expected.length > 0 ? 'leak' : 'clean', expected.length],
    );
    for (const [at, [holder, , , bytesPerRun]] of expected.entries()) {
      assert.match(spellHolder(leaks[at].row.holder), holder);
      assertNear(leaks[at].rate, bytesPerRun, bytesPerRun / 2);
    }
  });

  if (expected.length > 0)
    test(`the verdict on ${name} does not depend on names, and follows the user's terms`, () => {
      const renamed = structuredClone(seen);
      for (const { holder } of renamed.windows.flatMap((window) => window.rows))
        holder.root.name = `lruCache${holder.root.name}`;
      const { rate } = decide(seen, TERMS);
      assert.equal(decide(renamed, TERMS).rate, rate);
      assert.equal(decide(seen, { ...TERMS, toleratedRate: rate * 0.9 }).verdict, 'leak');
      assert.equal(decide(seen, { ...TERMS, toleratedRate: rate * 2 }).verdict, 'clean');
    });
}
