'use strict';
// Timelines that the walker writes: beside V8's own, with sampled stacks, and read only on demand.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { describe, test } = require('node:test');
const { open, startTracking } = require('heapline');
const { assertNear, coded } = require('./support/assert.js');
const { loadInDevTools } = require('./support/devtools-engine.js');
const { cli, hasWalker, inChild, root, scratch } = require('./support/process.js');

const newFile = (name = 'app') => path.join(scratch(), `${name}.heaptimeline`);
const byName = (rows, name) => rows.find((row) => row.functionName === name);

/** Has the engines write the same recording. V8's generator works out the functions' lines. */
async function recordInTurn(_, folder, files) {
  const { native } = require(`${folder}/lib/native/load.js`);
  const { orderFrom, writeHeap } = require(`${folder}/lib/capture/snapshot.js`);
  class Invoice {}
  const kept = (globalThis.kept = []);
  const makeInvoice = (n) => Object.assign(new Invoice(), { lines: new Array(n % 40).fill(n) });
  const makeBuffer = () => new ArrayBuffer(10_000);
  const inOtherScript = (globalThis.other = require('node:vm').runInThisContext(
    '\n\n  (function inOtherScript(n) { return { n }; })',
    { filename: '/app/öther.js', lineOffset: 7 },
  ));
  function addInvoices() {
    for (let n = 0; n < 3000; n++) kept.push(makeInvoice(n), makeInvoice(n) && inOtherScript(n));
    kept.push(makeBuffer());
  }
  globalThis.again = addInvoices;
  const tracker = native.startTracker({ stacks: true, inlining: false, intervalMs: 2 ** 31 });
  for (const label of ['first', 'second']) {
    addInvoices();
    native.markTracker(tracker, label);
  }
  addInvoices();
  for (const [engine, file] of files)
    await writeHeap({ file, gzip: false }, { ...orderFrom('test', { engine }), tracker });
  native.stopTracker(tracker);
}

describe("the walker's timeline", { skip: !hasWalker }, () => {
  test("has the stacks, the ids and the bars of V8's", async () => {
    const files = ['walker', 'v8', 'walker'].map((engine) => [engine, newFile()]);
    await inChild(recordInTurn, { args: [root, files] });
    const [ours, v8s, oursAfter] = await Promise.all(files.map(([, file]) => open(file)));
    const [second, , last] = ours.timeline().slice(0, 3);
    const names = ['makeBuffer', 'inOtherScript', 'makeInvoice'];
    const facts = async (recording) => {
      const rows = await recording.allocations();
      const early = { classKey: (await recording.classes({ filter: /^Invoice$/ }))[0].key };
      return {
        frames: names.map((name) => ({ ...byName(rows, name), liveCount: 0, liveBytes: 0 })),
        ids: (await recording.instances({ ...early, toMs: second.endMs, limit: 1e4 }))
          .map(({ id }) => id)
          .sort(),
        lateCount: (await recording.instances({ ...early, fromMs: last.startMs, limit: 1e4 }))
          .length,
        stack: recording.object((await recording.instances(early))[0].id).stack.slice(0, 2),
        external: recording.timeline().map((bar) => bar.externalLiveBytes >= 10_000),
      };
    };
    const expected = await facts(v8s);
    assert.deepEqual([expected.ids.length, expected.lateCount], [3000, 3000]);
    assert.deepEqual(await facts(ours), expected);
    assert.deepEqual((await facts(oursAfter)).stack, expected.stack);
    // A few of V8's own objects differ between the two files.
    const rowsOfEach = await Promise.all([ours.allocations(), v8s.allocations()]);
    for (const name of names) {
      const [found, wanted] = rowsOfEach.map((rows) => byName(rows, name));
      assertNear(found.liveCount, wanted.liveCount, Math.min(50, 0.01 * wanted.liveCount), name);
      assertNear(found.liveBytes, wanted.liveBytes, Math.min(5000, 0.01 * wanted.liveBytes), name);
    }
    for (const [at, { liveBytes }] of v8s.timeline().entries())
      assertNear(ours.timeline()[at].liveBytes, liveBytes, 0.05 * liveBytes, `Bar ${at}`);
  });

  for (const gzip of [false, true])
    test(`is read when it is first asked, even if it has moved, with gzip: ${gzip}`, async () => {
      const file = newFile();
      const tracker = startTracking({ stacks: false, file, gzip });
      const kept = [Buffer.alloc(1e6), new Array(1e5).fill(null)];
      tracker.mark('made');
      const recording = await tracker.stop();
      const reopened = await open(file);
      fs.rmSync(file);
      assert.deepEqual({ ...recording }, { ...reopened });
      for (const [at, bar] of reopened.timeline().entries()) {
        const { startMs, endMs, ...amounts } = recording.timeline()[at];
        assert.deepEqual({ ...amounts, startMs: bar.startMs, endMs: bar.endMs }, bar);
        assertNear(endMs - startMs, bar.endMs - bar.startMs, 0.01);
      }
      assert.ok(recording.timeline()[0].externalLiveBytes >= kept[0].length);
      await assert.rejects(recording.classes({ signal: AbortSignal.abort() }), {
        name: 'AbortError',
      });
      assert.deepEqual(recording.object(1), reopened.object(1));
      assert.deepEqual(await recording.classes(), await reopened.classes());
      recording.close();
      await assert.rejects(recording.classes(), coded('CLOSED'));
    });

  test('with sampled stacks has exact bars, and calls its estimates estimates', async () => {
    const file = newFile();
    await inChild(
      async ({ startTracking }, file) => {
        const kept = (globalThis.kept = new Array(60_000).fill(null));
        const small = () => new Array(18).fill(null);
        const large = () => new Array(10_000).fill(null);
        const garbage = () => new Array(100).fill(null);
        const tracker = startTracking({
          stacks: 'sampled',
          inlining: false,
          interval: 16_384,
          intervalMs: 1e6,
          file,
        });
        for (let n = 0; n < 50_000; n++) kept[n] = garbage() && small();
        tracker.mark('small');
        for (let n = 0; n < 50; n++) kept[50_000 + n] = large();
        await tracker.stop();
      },
      { args: [file] },
    );
    const sizes = { small: 50_000 * (32 + 16 + 18 * 8), large: 50 * (48 + 80_000) };
    const copy = newFile('redacted');
    await cli('redact', file, copy);
    for (const recording of [await open(file), await open(copy)]) {
      const rows = await recording.allocations();
      for (const [at, [name, bytes]] of Object.entries(sizes).entries()) {
        assertNear(recording.timeline()[at].liveBytes, bytes, 0.04 * bytes, name);
        assertNear(byName(rows, name).liveBytes, bytes, 0.25 * bytes, name);
      }
      assert.ok(recording.hasSampledStacks && rows.every((row) => row.estimated));
      assert.ok(!(byName(rows, 'garbage')?.liveBytes > 50_000));
    }
    assert.match((await cli('summary', file)).stdout, /survive, estimated from samples[^]*small/);

    const tops = (await loadInDevTools(file)).allocationTracesTops();
    assert.ok(tops.every(({ name }) => name.endsWith(' (sampled)')));
    assertNear(
      tops.reduce((sum, { size }) => sum + size, 0),
      sizes.small + sizes.large,
      3e6,
    );
  });

  test('refuses sampled stacks without the walker, and goes on recording', async () => {
    const tracker = startTracking({ stacks: 'sampled' });
    await assert.rejects(tracker.stop({ engine: 'v8' }), coded('UNSUPPORTED'));
    assert.ok((await tracker.stop()).hasSampledStacks);
  });
});
