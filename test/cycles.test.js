'use strict';
// All that shares V8's one sampler and tracker, started and stopped in any order.
const assert = require('node:assert/strict');
const { test } = require('node:test');
const { inChild, scratch } = require('./support/process.js');

test('a watcher, samplers and trackers take turns, also in a Worker that is terminated', async () => {
  const rounds = await inChild(
    async ({ startSampling, startTracking, watch, writeReport }, folder, entry) => {
      const { once } = require('node:events');
      const { Worker } = require('node:worker_threads');
      const source = `require(${JSON.stringify(entry)}).watch({ intervalMs: 10 })
        .on('reading', () => require('node:worker_threads').parentPort.postMessage(1));
        setInterval(() => new Array(1e5).fill(0), 1);`;
      const worker = new Worker(source, { eval: true });
      await once(worker, 'message');
      const rounds = [];
      const starts = [
        () => startSampling(),
        () => startTracking({ sampled: true, intervalMs: 1 }),
        () => startTracking({ stacks: false }),
      ];
      for (let round = 0; round < 9; round++) {
        const early = round % 2 && starts[round % 3]();
        const watcher = watch({ intervalMs: 10, interval: 4096 });
        const recorder = early || starts[round % 3]();
        globalThis.kept = Array.from({ length: 20_000 }, (_, id) => ({ id }));
        const [reading] = await once(watcher, 'reading');
        if (round > 4) watcher.stop();
        const recorded = await recorder.stop();
        await writeReport(recorded, `${folder}/a.html`);
        rounds.push({ isSampling: reading.isSampling, bytes: recorded.totalBytes });
        watcher.stop();
      }
      await worker.terminate();
      return rounds;
    },
    { args: [scratch(), require.resolve('heapline')] },
  );
  for (const [round, { isSampling, bytes }] of rounds.entries()) {
    // The watcher gives way to each recorder that needs the sampler, and only to those.
    assert.equal(isSampling, round % 3 === 2, `round ${round}`);
    // Each round keeps 800 KB, of which a sampler sees about 25 samples.
    assert.ok(bytes > 200_000, `round ${round} recorded ${bytes} bytes`);
  }
  assert.equal(rounds.length, 9);
});
