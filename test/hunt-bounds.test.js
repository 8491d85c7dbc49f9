'use strict';
// One size of each bounded store, sound and broken, with real hunts. bench/bounds.js sweeps the sizes.
const assert = require('node:assert/strict');
const { describe, test } = require('node:test');
const { Record } = require('../lib/observe/driven/record.js');
const groups = require('./fixtures/cases/bounds.js');
const { assertNear } = require('./support/assert.js');
const { node, resultOf } = require('./support/process.js');
const { sweep } = require('./support/sweep.js');

const SCRIPT = require.resolve('./fixtures/cases/bounds.js');
const BOUND = { Count: 30_000, Time: 3000 };

async function hunt(group, name, bound, { runMs = 0, ...options } = {}) {
  const settings = JSON.stringify(options);
  const report = resultOf(await node([SCRIPT, group, name, bound, runMs, settings].map(String)));
  const rows = [...report.leaks, ...report.excused].map((row) => [row.holder, row.because]);
  return { ...report, summary: JSON.stringify([report.reason, rows]) };
}

describe('bounds are told from leaks', { concurrency: 4 }, () => {
  for (const [group, shapes] of Object.entries(groups)) {
    const verdict = group.startsWith('by') ? 'clean' : 'leak';
    const isByTime = group.endsWith('Time');
    for (const name of sweep(Object.keys(shapes)))
      test(`${name} is ${verdict === 'clean' ? 'clean' : 'a leak'}`, async () => {
        const report = await hunt(group, name, isByTime ? BOUND.Time : BOUND.Count, {
          // Time enough however busy the machine is. bench/verdicts.js has the default limits.
          maxMs: 120_000,
          // What a run keeps for three seconds is little only if the runs take some time.
          ...(isByTime ? { runMs: 1 } : { expiryMs: 0 }),
        });
        assert.equal(report.verdict, verdict, report.summary);
        if (group === 'brokenByTime') assert.match(report.leaks[0].advice, /grew on beyond that/);
      });
  }

  test('a limit that is too far away is read, and excused with its ceiling', async () => {
    const options = { maxRuns: 5000, expiryMs: 0 };
    const report = await hunt('byCount', 'a Map that drops its oldest', 100_000, options);
    assert.equal(report.verdict, 'clean', report.summary);
    const { because, ceilingBytes, reason } = report.excused.find((row) => row.holder === 'pages');
    assert.deepEqual([because.code, because.limit, because.isTested], ['limit', 100_000, false]);
    // An entry is an object, two strings and a slot: about 270 bytes.
    assertNear(ceilingBytes, 27e6, 9e6);
    assert.match(reason, /limits it to 100,000.*did not get that far/);
  });

  for (const name of Object.keys(groups.byCount).filter((one) => /^(tiny-lru|mnemonist)/.test(one)))
    test(`the limit of ${name} is read`, async () => {
      const report = await hunt('byCount', name, 100_000, { maxRuns: 5000, expiryMs: 0 });
      assert.equal(report.verdict, 'clean', report.summary);
    });

  test("a table that doubles when the parser is loaded is the program's only if it is not Node's", () => {
    const holdersOf = (script) => {
      const record = new Record({});
      record.addLook(0);
      record.beginAtLastLook();
      record.hasReadCode = true;
      for (const at of [100, 200, 300]) record.addLook(12_000, at);
      const holder = {
        root: { kind: 'variable', name: 'table' },
        segments: [],
        container: 'Object',
      };
      const bytes = { bytesDelta: 12_000, bornBytes: 24_000, externalBytesDelta: 0 };
      const storage = { storeBytesBefore: 12_000, storeBytesAfter: 24_000 };
      const row = {
        holder,
        script,
        path: [],
        kept: [],
        stack: [],
        sharesWith: [],
        itemsByInterval: [0, 0, 0],
      };
      record.addWindow([{ row: { ...row, ...bytes, ...storage } }], 3);
      return record.holders.filter((one) => one.row.holder === holder).length;
    };
    assert.deepEqual(['node:internal/modules/cjs/loader', '/app/a.js'].map(holdersOf), [0, 1]);
  });

  test('two generations of a minute each are no leak', async () => {
    const options = { maxRuns: 5000, expiryMs: 0 };
    const report = await hunt('byTime', 'two generations on a timer', 120_000, options);
    assert.equal(report.verdict, 'clean', report.summary);
  });

  test('a sweep that is too rare to wait for is read through its default parameter', async () => {
    const report = await hunt('byTime', 'a sweeper that is given the time, for two Maps', 100_000, {
      expiryMs: 0,
    });
    assert.equal(report.verdict, 'clean', report.summary);
    // Its own entries do not have the field that the sweep asks for.
    const { because } = report.excused.find(({ holder }) => holder === 'limiter.hits');
    assertNear(because.ms, 100_000, 5000);
  });

  test('a lifetime that is too long to wait for is read, and is a leak if it comes to too much', async () => {
    const [minute, minutes, hour] = await Promise.all(
      [60_000, 180_000, 3_600_000].map((ms) =>
        hunt('byTime', 'a timer for each entry', ms, { expiryMs: 0 }),
      ),
    );
    assert.deepEqual(
      [minute.verdict, minutes.verdict, hour.verdict],
      ['clean', 'clean', 'leak'],
      minutes.summary,
    );
    const { because, reason } = minutes.excused.find((row) => row.because.code === 'expires');
    assert.deepEqual([because.ms, because.perSecond, because.isTested], [180_000, 100, false]);
    assert.match(reason, /100 runs a second/);
    assert.doesNotMatch(hour.leaks[0].advice, /never stops growing/);
  });
});
