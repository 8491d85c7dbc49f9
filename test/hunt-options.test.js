'use strict';
const assert = require('node:assert/strict');
const path = require('node:path');
const { test } = require('node:test');
const {
  assertNoLeak,
  assertRetainsAtMost,
  findLeaks,
  formatReport,
  open,
  startTracking,
} = require('heapline');
const { coded } = require('./support/assert.js');
const { inChild, scratch } = require('./support/process.js');

// Nothing in these tests expires, so the hunt need not wait.
const QUICK = { expiryMs: 0 };

function leaky() {
  const activityLog = { entries: [] };
  return function logEvent(i) {
    activityLog.entries.push({ i, fields: new Array(20).fill(i) });
  };
}

test('a report reads from the verdict down to the evidence, and keeps evidence on request', async () => {
  const phases = new Set();
  const file = path.join(scratch(), 'evidence.heaptimeline');
  const report = await findLeaks(leaky(), {
    ...QUICK,
    file,
    onProgress: ({ phase }) => phases.add(phase),
  });
  assert.deepEqual(JSON.parse(JSON.stringify(report)), report);
  assert.match(
    formatReport(report, { colour: false }),
    /^LEAK: 2\d\d B per run\nAt this rate.* [\d,]+ runs\.\n.*after [\d,]+ runs in[^]*1\. activityLog\.entries keeps.*\n +Your line[^]*Advice +An array gains[^]*Declared[^]*Path[^]*\.entries → Array[^]*Keeps[^]*Stack +logEvent +\S*hunt-options\.test\.js:\d+:\d+/,
  );
  assert.ok(phases.has('running') && phases.has('capturing'));
  assert.equal((await (await open(report.file)).allocations())[0].functionName, 'logEvent');
});

test('a clean report says what it could have missed, and lists bounded growth apart', async () => {
  const pool = [];
  const report = await findLeaks((i) => void (pool[i % 600] = new Array(200).fill(i)), {
    expiryMs: 0,
  });
  assert.equal(report.verdict, 'clean');
  assert.match(report.reason, /after [\d,]+ runs.*A leak under \d+ B per run/);
  assert.ok(report.detectableBytesPerRun < 20 && report.excused[0].bytes > 5e5);
});

test('a leak can be tolerated, or ignored by its holder or its package', async () => {
  const tolerated = await findLeaks(leaky(), { ...QUICK, toleratedBytesPerRun: 400 });
  assert.deepEqual(
    [tolerated.verdict, tolerated.excused[0].holder],
    ['clean', 'activityLog.entries'],
  );
  const bus = new (require('eventemitter3'))();
  const logEvent = leaky();
  const both = (i) => void [logEvent(i), bus.on('x', () => i)];
  const { leaks, excused } = await findLeaks(both, { ...QUICK, ignore: [/activityLog/] });
  assert.deepEqual(
    leaks.map((leak) => leak.package),
    [{ name: 'eventemitter3', version: require('eventemitter3/package.json').version }],
  );
  assert.match(excused[0].reason, /ignore list/);
  await assertNoLeak(both, {
    ...QUICK,
    ignore: ['activityLog.entries', { package: 'eventemitter3' }],
  });
});

test('too small a budget is inconclusive, and names the option to change', async () => {
  const few = await findLeaks(() => {}, { maxRuns: 30, expiryMs: 0 });
  assert.deepEqual([few.verdict, few.runs <= 30], ['inconclusive', true]);
  assert.match(few.reason, /Raise maxRuns/);
  const slow = () => new Promise((resolve) => setTimeout(resolve, 50));
  await assert.rejects(
    assertNoLeak(slow, { maxMs: 600 }),
    coded('INCONCLUSIVE', /^INCONCLUSIVE[^]*maxMs/),
  );
});

test('runs are numbered once each, and as many are in flight as asked', async () => {
  const state = { next: 0, inFlight: 0, most: 0 };
  const run = async (i) => {
    assert.equal(i, state.next++);
    state.most = Math.max(state.most, ++state.inFlight);
    await new Promise(setImmediate);
    state.inFlight--;
  };
  const report = await findLeaks(run, { ...QUICK, concurrency: 7, warmup: 100 });
  assert.deepEqual([report.verdict, report.runs, state.most], ['clean', state.next, 7]);
});

test('a run that throws, hangs or is aborted ends the hunt with that cause and stops the profiler', async () => {
  const failure = new Error('no database');
  const controller = new AbortController();
  const options = { ...QUICK, runTimeoutMs: 300, signal: controller.signal };
  for (const [misbehave, expected] of [
    [
      () => Promise.reject(failure),
      { ...coded('RUN_FAILED', /Run 1300 threw.*no database/), cause: failure },
    ],
    [() => new Promise(() => {}), coded('RUN_TIMEOUT', /300 ms/)],
    [() => controller.abort(), coded('ABORTED')],
  ]) {
    const logEvent = leaky();
    await assert.rejects(
      findLeaks((i) => (i === 1300 ? misbehave() : logEvent(i)), options),
      expected,
    );
    startTracking({ stacks: false }).discard();
  }
  await assert.rejects(
    findLeaks(() => {}, { ignore: [{}] }),
    coded('INVALID_OPTION', /ignore/),
  );
});

test('a leak of megabytes per run ends the hunt before the heap is full', async () => {
  const report = await inChild(
    ({ findLeaks }) => {
      const frames = [];
      return findLeaks(() => void frames.push(new Array(250_000).fill(0)), { expiryMs: 0 });
    },
    { flags: ['--max-old-space-size=200'] },
  );
  assert.deepEqual([report.verdict, report.leaks[0].holder], ['leak', 'frames']);
  assert.ok(
    report.runs < 100 &&
      Math.abs(report.bytesPerRun - 2e6) < 1e5 &&
      report.runsUntilHeapLimit < 100,
    report.reason,
  );
});

test('assertions fail with the report, and can cap bytes or instances', async () => {
  const error = await assertNoLeak(leaky(), QUICK).catch((failure) => failure);
  assert.deepEqual(
    [error.code, error.message],
    ['ERR_HEAPLINE_LEAK', formatReport(error.report, { colour: false })],
  );

  class Connection {}
  const pool = [new Connection()];
  const connect = () => void pool.push(new Connection(), Buffer.alloc(100_000));
  await assertRetainsAtMost(connect, 300_000);
  await assert.rejects(
    assertRetainsAtMost(connect, 300_000, { runs: 5 }),
    coded('RETAINED', /5 runs retained [45]\d\d,\d+ bytes/),
  );
  await assertRetainsAtMost(connect, { instancesOf: Connection, count: 3 }, { runs: 3, warmup: 2 });
  await assert.rejects(
    assertRetainsAtMost(connect, { instancesOf: Connection, count: 2 }, { runs: 3 }),
    coded('RETAINED', /^3 instances of Connection[^]*pool/),
  );
});

test('the usual maxRuns gives way to the minRuns that a report asks for', () => {
  const { checkHuntOptions } = require('../lib/hunt/options.js');
  assert.equal(checkHuntOptions('hunt', { minRuns: 500_000 }).maxRuns, 1_000_000);
  assert.throws(() => checkHuntOptions('hunt', { minRuns: 9, maxRuns: 9 }), /maxRuns must be more/);
});
