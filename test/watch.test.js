'use strict';
// watch() on real programs. They mostly wait, so they all run at once.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { describe, test } = require('node:test');
const { formatTimeline, formatWatchedLeak } = require('heapline');
const { troublemaker } = require('./support/addon.js');
const { assertNear, sum } = require('./support/assert.js');
const {
  cli,
  hasWalker,
  inChild,
  node,
  resultOf,
  root,
  scratch,
  start,
} = require('./support/process.js');

const MB = 2 ** 20;
const onLinux = { skip: process.platform !== 'linux' };
const ADDON = onLinux.skip ? '' : troublemaker();
const names = (leak) => leak.stack.map((frame) => frame.functionName);

async function watched(name, env, options = {}, flags = []) {
  // A small young generation makes major collections frequent enough for a test on any V8.
  const args = [
    '--max-semi-space-size=4',
    ...flags,
    path.join(root, 'test/fixtures/watched.js'),
    name,
    JSON.stringify({ intervalMs: 250, interval: 128 * 1024, ...options }),
  ];
  return resultOf(await node(args, { env: { MAX_MS: 150_000, CHURN: 2500, ADDON, ...env } }));
}

describe('the watcher', { concurrency: true }, () => {
  test('names a leak amid churn once, with its rate, and forces no collection', async () => {
    const { leaks, published, forced, timeline, childFaults, keptCount } = await watched('leak', {
      STAY_MS: 12_000,
    });
    assert.deepEqual([leaks.length, published, forced], [1, 1, 0]);
    const [leak] = leaks;
    if (hasWalker) assert.deepEqual([leak.holder, childFaults > 0], ['kept', true]);
    assert.ok(names(leak).includes('makeSession'), names(leak).join());
    assertNear(leak.bytesPerHour / 3600, 1.04e6, 0.45e6, 'bytes per second');
    assert.ok(
      leak.part === 'heap' && leak.msUntilHeapLimit > 60_000 && leak.evidence.samples >= 12,
    );
    assert.match(
      formatWatchedLeak(leak),
      /^LEAK: [\d.]+ GB per hour in the heap[^]*makeSession +test\/fixtures\/watched\.js/,
    );

    // Blue also has garbage that no collection has reached yet. Each session takes 2 KB.
    assert.ok(sum(timeline, 'liveBytes') > 0.6 * keptCount * 2048);
    assert.ok(sum(timeline, 'allocatedBytes') > 3 * sum(timeline, 'liveBytes'));
    assert.ok(timeline.some((bar) => bar.stacks.some((row) => names(row).includes('makeSession'))));
    assert.match(formatTimeline(timeline), /^Heap, estimated from samples/);
  });

  test('without a census, never forks and names the function from its samples', async () => {
    const { leaks, childFaults } = await watched('leak', {}, { census: false });
    assert.deepEqual([leaks[0].holder, childFaults], [undefined, 0]);
    assert.ok(names(leaks[0]).includes('makeSession'), names(leaks[0]).join());
  });

  test('takes no census without headroom, and says so', onLinux, async () => {
    const { leaks, childFaults } = await watched('leak', { HEAPLINE_MEMORY_LIMIT: '50MB' });
    assert.deepEqual([leaks[0].holder, childFaults], [undefined, 0]);
    assert.match(formatWatchedLeak(leaks[0]), /no census.*stated limit/);
  });

  test('needs no major collection, and gives the line', { skip: !hasWalker }, async () => {
    const flags = ['--initial-old-space-size=2000', '--no-memory-reducer'];
    const { leaks, majors } = await watched('leak', {}, {}, flags);
    assert.equal(leaks[0].holder, 'kept');
    assert.ok(
      majors <= (process.version.startsWith('v22.') ? 1 : 0),
      'Node 22 has one at its start',
    );
    assert.match(formatWatchedLeak(leaks[0]), /The holder is kept\.[^]*> +\d+ \|.*kept\.push/);
  });

  test('tells two leaks apart', async () => {
    const { leaks } = await watched('two leaks', { STAY_MS: 20_000 }, { inlining: false });
    assert.deepEqual(leaks.map((leak) => names(leak).find((name) => /^make/.test(name))).sort(), [
      'makeReceipt',
      'makeSession',
    ]);
  });

  for (const name of ['cache that fills', 'cache that turns over'])
    test(`says nothing of a ${name}`, async () => {
      assert.deepEqual((await watched(name, { MAX_MS: 42_000 })).leaks, []);
    });

  test('keeps a forked snapshot if it is given a folder', onLinux, async () => {
    const snapshot = path.join(scratch(), 'heaps');
    const [leak] = (await watched('leak', {}, { snapshot })).leaks;
    assert.deepEqual([leak.snapshotError, leak.holder], [undefined, 'kept']);
    assert.deepEqual(fs.readdirSync(snapshot), [path.basename(leak.file)]);
  });

  for (const [name, part] of Object.entries({
    buffers: 'buffers',
    malloc: 'native',
    zlib: 'native',
  }))
    test(`says that ${part} grows in a leak of ${name}`, onLinux, async () => {
      const [leak] = (await watched(name)).leaks;
      assert.deepEqual([leak.part, leak.msUntilHeapLimit], [part, null]);
      if (name === 'malloc') assertNear(leak.bytesPerHour / 3600, 1.5e6, 0.4e6);
    });

  test('starts from HEAPLINE_WATCH, names an inlined timer callback, and gives way to a signalled profile', async (t) => {
    const script = path.join(scratch(), 'app.js');
    fs.writeFileSync(
      script,
      `const visits = [];
       function recordVisit() { visits.push([1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, Math.random()]); }
       const start = () => { for (let i = 0; i < 60; i++) setInterval(recordVisit, 1); };
       process.stdin.once('data', start);
       console.log('ready');`,
    );
    const env = { HEAPLINE_WATCH: '1', HEAPLINE_WATCH_INTERVAL: '100ms', HEAPLINE_DIR: scratch() };
    const app = start(
      process.execPath,
      ['--max-semi-space-size=1', '-r', 'heapline/register', script],
      { env },
    );
    t.after(() => app.child.kill('SIGKILL'));
    await app.waitFor(/ready/);
    assert.equal(
      (await cli('capture', app.child.pid, '--kind', 'profile', '--duration', '300')).status,
      0,
    );
    await require('node:timers/promises').setTimeout(1000);
    app.child.stdin.write('go');
    assert.match((await app.waitFor(/LEAK[^]*Made in\n(.*)/))[1], /recordVisit .*app\.js:2/);
  });

  test(
    'does not rest for the time that a census has waited for its turn',
    { skip: !hasWalker },
    async () => {
      const { countedMs, workedMs } = await inChild(async ({ watch }) => {
        const { native } = require(`${process.cwd()}/lib/native/load.js`);
        const { Suspicion } = require(`${process.cwd()}/lib/schedule/watched.js`);
        const { Censuses } = require(`${process.cwd()}/lib/watch/censuses.js`);
        const { take } = Censuses.prototype;
        let startMs;
        Censuses.prototype.take = async function (...args) {
          await require('node:timers/promises').setTimeout(500);
          startMs = native.now();
          return take.apply(this, args);
        };
        Suspicion.prototype.read = () => true;
        const alive = setInterval(() => {}, 1000);
        const watcher = watch({ intervalMs: 20 });
        const { took } = await new Promise((resolve) => (Suspicion.prototype.noteCensus = resolve));
        watcher.stop();
        clearInterval(alive);
        return { countedMs: 20 * took, workedMs: native.now() - startMs };
      });
      assert.ok(countedMs > 0 && countedMs <= workedMs, `${countedMs} of ${workedMs} ms`);
    },
  );

  test('gives way to startSampling, resumes, and keeps no process alive', async () => {
    const result = await inChild(async ({ startSampling, watch }) => {
      const { once } = require('node:events');
      const alive = setInterval(() => {}, 1000);
      const watcher = watch({ intervalMs: 20 });
      const isSampling = async () => (await once(watcher, 'reading'))[0].isSampling;
      const states = [await isSampling()];
      const sampler = startSampling();
      globalThis.kept = Array.from({ length: 50 }, () => new Array(10_000).fill(0));
      states.push(await isSampling());
      const { totalBytes } = await sampler.stop();
      await isSampling();
      states.push(await isSampling());
      clearInterval(alive);
      try {
        watch();
      } catch ({ code }) {
        return { states, totalBytes, code };
      }
    });
    assert.deepEqual(
      [result.states, result.code],
      [[true, false, true], 'ERR_HEAPLINE_ALREADY_STARTED'],
    );
    assertNear(result.totalBytes, 4 * MB, MB);
  });
});
