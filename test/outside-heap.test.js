'use strict';
// memoryBreakdown(), hunts on native leaks, and sampled timelines.
const assert = require('node:assert/strict');
const { describe, test } = require('node:test');
const { open } = require('heapline');
const { troublemaker } = require('./support/addon.js');
const { assertNear } = require('./support/assert.js');
const { cli, inChild, scratch } = require('./support/process.js');

const MB = 2 ** 20;

describe('outside the heap', { concurrency: 3, skip: process.platform !== 'linux' }, () => {
  test('the breakdown adds up, and tells Buffers, native code and fragmentation apart', async () => {
    const states = await inChild(
      ({ memoryBreakdown }, file) => {
        const addon = require(file);
        const states = [memoryBreakdown()];
        globalThis.kept = Buffer.alloc(40 * 2 ** 20, 1);
        states.push(memoryBreakdown());
        for (let i = 0; i < 4000; i++) addon.leak(16_384);
        states.push(memoryBreakdown());
        addon.fragment();
        return [...states, memoryBreakdown()];
      },
      { args: [troublemaker()] },
    );
    for (const [at, expected] of [
      [40, 0, 0],
      [0, 62.5, 0],
      [0, -59.4, 59.4],
    ].entries())
      ['bufferBytes', 'nativeBytes', 'mallocFreeBytes'].forEach((field, column) =>
        assertNear(
          (states[at + 1][field] - states[at][field]) / MB,
          expected[column],
          5,
          `${field} in step ${at}`,
        ),
      );
    for (const {
      rssBytes,
      heapResidentBytes,
      codeBytes,
      mallocUsedBytes,
      mallocFreeBytes,
      mappedFileBytes,
      unexplainedBytes,
    } of states) {
      assert.equal(
        heapResidentBytes +
          codeBytes +
          mallocUsedBytes +
          mallocFreeBytes +
          mappedFileBytes +
          unexplainedBytes,
        rssBytes,
      );
      assert.ok(Math.abs(unexplainedBytes) < 12 * MB && mappedFileBytes > 5 * MB);
    }
  });

  const huntMalloc = (bytes, until, options) =>
    inChild(
      async ({ findLeaks, formatReport }, file, bytes, until, options) => {
        const { leak } = require(file);
        const report = await findLeaks((i) => i < until && leak(bytes), {
          expiryMs: 0,
          maxMs: 120_000, // A busy machine takes long to hand out half a gigabyte.
          ...options,
        });
        return { ...report, text: formatReport(report), rss: process.memoryUsage.rss() };
      },
      { args: [troublemaker(), bytes, until, options ?? {}] },
    );

  for (const bytes of [200, 4000, 2e6])
    test(`a hunt finds ${bytes} bytes a run from malloc`, async () => {
      const { verdict, leaks, bytesPerRun, growth, text, rss } = await huntMalloc(bytes, 1e9);
      assert.deepEqual(
        [verdict, leaks[0]?.kind, growth.native],
        ['leak', 'native', bytesPerRun],
        text,
      );
      assertNear(bytesPerRun, bytes, bytes / 3);
      assert.match(text, /native code/);
      assert.ok(rss < 1000 * MB);
    });

  test('a small native leak on slow runs is never clean', async () => {
    const { verdict, reason } = await inChild(
      ({ findLeaks }, file) => {
        const { leak } = require(file);
        const run = () => new Promise((resolve) => setTimeout(resolve, 5, leak(200)));
        // The runs are what should run out, however busy the machine is.
        return findLeaks(run, { expiryMs: 0, maxRuns: 1500, maxMs: 120_000 });
      },
      { args: [troublemaker()] },
    );
    assert.notEqual(verdict, 'clean', reason);
  });

  test('a native cache that fills is clean, and an ignored leak is still mentioned', async () => {
    assert.equal((await huntMalloc(4000, 1800)).verdict, 'clean');
    const { verdict, reason } = await huntMalloc(4000, 1e9, { ignore: ['native code'] });
    assert.equal(verdict, 'clean');
    assert.match(reason, /native code grew by [\d.]+ KB per run/);
  });
});

test('a sampled timeline has blue with stacks and grey from the counters, in its file too', async () => {
  const { early, bars, rows, file } = await inChild(
    async ({ startTracking }, file) => {
      const tracker = startTracking({
        sampled: true,
        intervalMs: 1e6,
        inlining: false,
        interval: 8192,
        file,
      });
      const makeRows = () => Array.from({ length: 1000 }, () => new Array(1000).fill(0));
      globalThis.kept = (function loadCatalogue() {
        return makeRows();
      })();
      tracker.mark('kept');
      globalThis.dropped = makeRows();
      tracker.mark('dropped');
      const early = tracker.timeline();
      globalThis.dropped = null;
      const recording = await tracker.stop();
      const bars = recording.timeline();
      const rows = [
        await recording.stacks({ toMs: bars[0].endMs }),
        await recording.allocations({ fromMs: bars[0].endMs }),
      ];
      return { early, bars, rows, file: recording.file };
    },
    { args: [scratch()] },
  );
  const inMb = (some, field) => some.slice(0, 2).map((bar) => Math.round(bar[field] / 4e6) * 4);
  assert.deepEqual(
    [inMb(early, 'liveBytes'), inMb(bars, 'liveBytes'), inMb(bars, 'allocatedBytes')],
    [
      [8, 8],
      [8, 0],
      [8, 8],
    ],
  );
  assert.ok(rows[0][0].stack.some((frame) => frame.functionName === 'loadCatalogue'));
  // A thousand stores, and as many arrays, which are too small to be counted closely.
  assert.ok(rows[0][0].liveCount > 800 && rows[0][0].liveCount < 6000);
  assert.ok(rows[1].every((row) => row.liveBytes < 1e6));
  assert.deepEqual((await open(file)).timeline(), bars);
  assert.match(
    (await cli('summary', file)).stdout,
    /^Heap, estimated from samples[^]*█{30}.* kept\n.*░{30}.* dropped/,
  );
});
