'use strict';
// The profiler of native memory, on each Node major.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { describe, test } = require('node:test');
const { open } = require('heapline');
const { leakyAddon } = require('./support/addon.js');
const { assertNear } = require('./support/assert.js');
const { assertLeaks, huntWork } = require('./support/native-work.js');
const { hasAsan, hasWalker, inChild, isMusl, scratch } = require('./support/process.js');

// The bytes below each of the fixture's functions, and the JavaScript right above it.
function nativeCosts(nodes, caller = '', costs = {}) {
  for (const { functionName, file, totalBytes, children } of nodes) {
    const [, name] = /^fixture::(lose\w+|churn|freeOn\w+)\(/.exec(functionName) ?? [];
    if (!name) nativeCosts(children, file ? functionName : caller, costs);
    else costs[`${caller} ${name}`] = (costs[`${caller} ${name}`] ?? 0) + totalBytes;
  }
  return costs;
}

function copyOfAddon() {
  const file = path.join(scratch(), 'copy.node');
  fs.copyFileSync(leakyAddon(), file);
  return file;
}

describe('the native sampler', { skip: !hasWalker, concurrency: 2 }, () => {
  test('a leak of 700 B beside 50 KB of churn has its C function, its caller and its rate', async () => {
    const report = await huntWork('block');
    const text = assertLeaks(report, ['(native code)', 'block', 700, /^fixture::loseBlock\(/]);
    const [{ stack, nativeStack, callSite, bytesPerRun, nativeBytesPerRun }] = report.leaks;
    assert.deepEqual(
      [stack.map(({ functionName }) => functionName), nativeStack[0].module, callSite.exact],
      [['encode', 'block'], leakyAddon(), true],
    );
    assert.equal(bytesPerRun, nativeBytesPerRun);
    assert.doesNotMatch(text.replace(/.* \| .*/g, ''), /churn/);
  });

  test("unclosed zlib streams are at the user's line, and are counted once", async () => {
    const report = await huntWork('gzip', { maxRuns: 700, minRuns: 200 });
    assertLeaks(report, ['kept', 'gzip', 270_000, /Zlib/]);
    assertNear(report.bytesPerRun, 290_000, 50_000);
    assert.notEqual(report.leaks[0].kept[0].name, '…');
  });

  test('each way to take memory is counted in an addon that is loaded later, and what is freed is not', async () => {
    // musl's strdup is a part of its loader, whose calls are never sampled. ASan has its own.
    const ways = [
      'Block',
      'Object',
      'Zeroes',
      'Aligned',
      'Resized',
      'Mapping',
      ...(isMusl || hasAsan ? [] : ['Copy']),
    ];
    const { tree, file } = await inChild(
      async ({ startSampling }, addonFile, ways, file) => {
        const { setTimeout: sleep } = require('node:timers/promises');
        const sampler = startSampling({ native: true, interval: 4096, inlining: false });
        const addon = require(addonFile);
        sampler.profile();
        const takeAll = () => ways.forEach((way) => addon[`lose${way}`](2 ** 20));
        for (let i = 0; i < 8; i++) {
          takeAll();
          addon.churn(2 ** 20);
          addon.freeOnAnotherThread(2 ** 20);
          // So that samples stay within their share of the time, and none of these is passed over.
          await sleep(150);
        }
        const profile = await sampler.stop({ file });
        return { tree: profile.topDown(), file: profile.file };
      },
      { args: [leakyAddon(), ways, scratch()] },
    );
    const costs = nativeCosts(tree);
    assert.deepEqual(Object.keys(costs).sort(), ways.map((way) => `(anonymous) lose${way}`).sort());
    for (const [name, bytes] of Object.entries(costs)) assertNear(bytes / 2 ** 20, 8, 2, name);
    assert.deepEqual(nativeCosts((await open(file)).topDown()), costs);
  });

  test('the caller is known in hot code, across collections, and in a Worker', async () => {
    const trees = await inChild(
      async (_, addonFile, product) => {
        const { Worker } = require('node:worker_threads');
        function profile(addonFile, product) {
          const addon = require(addonFile);
          const sampler = require(product).startSampling({ native: true, inlining: false });
          for (let i = 0; i < 200_000; i++) {
            // Each is new, so that it is moved or freed by the next collection.
            const store = () => addon.loseBlock(300);
            globalThis.garbage = [new Array(200), /(a|b)*c/.test('ab'.repeat(i % 50)), store()];
          }
          const tree = sampler.profile().topDown();
          sampler.discard();
          return tree;
        }
        const call = `(${profile})(...${JSON.stringify([addonFile, product])})`;
        const file = `${__filename}.worker.js`;
        require('node:fs').writeFileSync(
          file,
          `require('node:worker_threads').parentPort.postMessage(${call})`,
        );
        const [inWorker] = await require('node:events').once(new Worker(file), 'message');
        return [profile(addonFile, product), inWorker];
      },
      { args: [leakyAddon(), path.join(__dirname, '..')] },
    );
    for (const tree of trees) assert.deepEqual(Object.keys(nativeCosts(tree)), ['store loseBlock']);
  });

  test("when it stops, the program's imports are as they were, and its thread has ended", async (t) => {
    if (process.env.IS_FOREIGN_NODE && isMusl && process.arch === 'arm64')
      return t.skip('QEMU gives this Node other addresses than /proc/self/mem has.');
    const [before, during, after] = await inChild(
      ({ startSampling }, addonFile) => {
        const fs = require('node:fs');
        require(addonFile);
        const read = () => {
          const sealed = fs
            .readFileSync('/proc/self/maps', 'utf8')
            .split('\n')
            .filter((line) => line.endsWith(addonFile));
          const bytes = sealed
            .filter((line) => line.includes(' r--p '))
            .map((line) => {
              const [start, end] = line.split(/[- ]/, 2).map((hex) => BigInt(`0x${hex}`));
              const buffer = Buffer.alloc(Number(end - start));
              fs.readSync(memory, buffer, 0, buffer.length, start);
              return buffer.toString('hex');
            });
          const hash = require('node:crypto').createHash('sha1').update(bytes.join()).digest('hex');
          return { sealed, hash, threads: fs.readdirSync('/proc/self/task').length };
        };
        const memory = fs.openSync('/proc/self/mem');
        const states = [read()];
        const sampler = startSampling({ native: true });
        states.push(read());
        sampler.discard();
        // A thread is still listed for a moment after it has been joined.
        for (let i = 0; i < 1000 && read().threads > states[0].threads; i++);
        return [...states, read()];
      },
      { args: [leakyAddon('hardened')] },
    );
    assert.notEqual(during.hash, before.hash);
    assert.equal(during.threads, before.threads + 1);
    assert.deepEqual(after, before);
  });

  test(
    'it is switched on and off amid threads, forks, captures, dlopen and dlclose, and at the exit',
    { skip: hasAsan },
    async () => {
      const seconds = Number(process.env.STRESS_SECONDS ?? 4);
      const { cycles, rounds } = await inChild(
        async ({ startSampling, writeSnapshot }, addonFile, product, folder, seconds) => {
          const { Worker } = require('node:worker_threads');
          const { setTimeout: sleep } = require('node:timers/promises');
          const addon = require(addonFile);
          addon.startStorm(3);
          const inWorker = `
          const { startSampling } = require(${JSON.stringify(product)});
          for (;;) { const one = startSampling({ native: true, interval: 64 }); one.profile(); one.discard(); }`;
          let cycles = 0;
          for (
            const endMs = Date.now() + 1000 * seconds;
            cycles < 6 || Date.now() < endMs;
            cycles++
          ) {
            const sampler = startSampling({ native: true, interval: 4 ** (1 + (cycles % 8)) });
            const worker = cycles % 4 === 0 && new Worker(inWorker, { eval: true });
            require('node:zlib').gzipSync(new Intl.NumberFormat('de').format(cycles));
            if (cycles % 5 === 1) await writeSnapshot({ file: `${folder}/a.heapsnapshot` });
            if (cycles % 5 === 2) require('node:child_process').execFileSync('true');
            await sleep(worker ? 200 : cycles % 30);
            sampler.profile();
            if (worker) await worker.terminate();
            sampler.discard();
          }
          startSampling({ native: true, interval: 64 });
          return { cycles, rounds: addon.stormRounds() };
        },
        {
          args: [leakyAddon(), path.join(__dirname, '..'), scratch(), seconds],
          env: { STORM_LIBRARY: copyOfAddon() },
        },
      );
      assert.ok(rounds > cycles, `${rounds} rounds in ${cycles} cycles`);
    },
  );
});
