'use strict';
const assert = require('node:assert/strict');
const { test } = require('node:test');
const { forceGC, heapDelta, settle } = require('heapline');
const { assertNear, coded } = require('./support/assert.js');
const { inChild } = require('./support/process.js');

const MiB = 1024 * 1024;

test('forceGC frees garbage and the contents of Buffers before it returns', () => {
  const kept = [new Array(MiB).fill(0), Buffer.alloc(8 * MiB)];
  const before = forceGC();
  kept.length = 0;
  const after = forceGC();
  assertNear(before.heapBytes - after.heapBytes, 8 * MiB, MiB / 2);
  assertNear(before.externalBytes - after.externalBytes, 8 * MiB, MiB / 2);
  assertNear(after.rssBytes, process.memoryUsage.rss(), 32 * MiB);
});

test('settle clears WeakRefs and runs finalizers', async () => {
  const finalized = [];
  const registry = new FinalizationRegistry((name) => finalized.push(name));
  const ref = new WeakRef({});
  registry.register(ref.deref(), 'target');
  await settle();
  assert.equal(ref.deref(), undefined);
  assert.deepEqual(finalized, ['target']);
  assert.equal(registry.unregister({}), false);
});

for (const [kind, truth] of [
  ['nothing', 0],
  ['array', 100_048],
  ['buffer', MiB],
]) {
  test(`heapDelta is within 2 KiB for ${kind}, from its first call in a process`, async () => {
    const measured = await inChild(
      async ({ heapDelta }, kind) => {
        const kept = [];
        const fn = {
          nothing() {},
          array: () => kept.push(new Array(12500).fill(0)),
          buffer: () => kept.push(new ArrayBuffer(1024 * 1024)),
        }[kind];
        const bytes = [];
        for (let i = 0; i < 12; i++) bytes.push((await heapDelta(fn)).bytes);
        return bytes;
      },
      // Code that another thread compiles would arrive in whichever measurement is under way.
      { args: [kind], flags: ['--no-concurrent-sparkplug'] },
    );
    for (const bytes of measured) assertNear(bytes, truth, 2048, `of ${measured}, one`);
  });
}

test('heapDelta awaits each run, numbers them, and leaves out the warm-up and what fn returns', async () => {
  const kept = [];
  const seen = [];
  const delta = await heapDelta(
    async (i) => {
      await new Promise(setImmediate);
      seen.push(i);
      kept.push(Buffer.alloc(MiB));
      return Buffer.alloc(16 * MiB);
    },
    { warmup: 2, runs: 3 },
  );
  assert.deepEqual(seen, [0, 1, 2, 3, 4]);
  assert.equal(delta.bytes, delta.heapBytes + delta.externalBytes);
  assertNear(delta.externalBytes, 3 * MiB, 32768);
  assertNear(delta.bytesPerRun, MiB, 65536);
});

test('heapDelta passes on what fn throws or rejects with', async () => {
  const failure = new Error('mine');
  await assert.rejects(
    heapDelta(() => assert.fail(failure)),
    (error) => error === failure,
  );
  await assert.rejects(
    heapDelta(() => Promise.reject(failure)),
    (error) => error === failure,
  );
});

test('heapDelta tells whether memory came back', async () => {
  const verdicts = await inChild(async ({ heapDelta }) => {
    const kept = [];
    const verdicts = [];
    for (const share of [0.01, 0.035, 0.08]) {
      const { baselineBytes } = await heapDelta(() => {});
      verdicts.push(
        (await heapDelta(() => kept.push(new ArrayBuffer(baselineBytes * share)))).recovered,
      );
    }
    return verdicts;
  });
  assert.deepEqual(verdicts, [true, null, false]);
});

test('heapDelta can subtract what a background timer leaks', async () => {
  const delta = await inChild(async ({ heapDelta }) => {
    // It leaks by the clock, so that a late timer does not change the rate.
    const kept = [];
    let last = performance.now();
    setInterval(
      () => kept.push(new ArrayBuffer((-last + (last = performance.now())) * 10_000)),
      2,
    ).unref();
    return heapDelta(() => new Promise((resolve) => setTimeout(resolve, 600)), { idleMs: 600 });
  });
  assert.ok(delta.idleBytes > 4e6, `idleBytes is ${delta.idleBytes}`);
  assertNear(delta.bytes, 0, delta.idleBytes / 3);
});

test('heapDelta names a wrong argument', async () => {
  await assert.rejects(
    heapDelta(42),
    coded('INVALID_OPTION', /fn must be a function, but received 42/),
  );
  await assert.rejects(
    heapDelta(() => {}, { runs: 0 }),
    coded('INVALID_OPTION', /runs must be a whole number of at least 1/),
  );
  await assert.rejects(
    heapDelta(() => {}, { run: 3 }),
    coded('INVALID_OPTION', /no option 'run'.*warmup, runs/),
  );
});
