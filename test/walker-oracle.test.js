'use strict';
// The walker beside V8's own snapshot of the same heap.
const assert = require('node:assert/strict');
const path = require('node:path');
const { describe, test } = require('node:test');
const { open } = require('heapline');
const { troublemaker } = require('./support/addon.js');
const { compare, only } = require('./support/engine-comparison.js');
const { hasWalker, inChild, node, root, scratch } = require('./support/process.js');

// Runs `build(require, ...args)` in a new process, and has both engines capture that.
async function compareAfter(build, { args = [], mode, ...options } = {}) {
  const { built, ...files } = await inChild(
    async (heapline, folder, source, args, mode) => {
      const requireHere = require('node:module').createRequire(`${process.cwd()}/test/`);
      const { captureWithBoth } = requireHere('./support/engine-comparison.js');
      const built = await require('node:vm').runInThisContext(source)(requireHere, ...args);
      await new Promise((resolve) => setTimeout(resolve, 10));
      return { built, ...(await captureWithBoth(folder, mode ?? undefined)) };
    },
    { args: [scratch(), `(${build})`, args, mode], ...options },
  );
  assert.equal(files.attempts, 1);
  return { built, files, ...compare(files) };
}

// For the whole process, Node's own objects included. docs/production.md says where they differ.
function assertAlike({ v8, walker, ...figures }) {
  const { bytesRatio, objectsFound, objectsConfirmed, referencesFound, locationsFound } = figures;
  const text = JSON.stringify({
    bytesRatio,
    objectsFound,
    objectsConfirmed,
    referencesFound,
    locationsFound,
  });
  assert.ok(bytesRatio > 0.95 && bytesRatio < 1.2, text);
  assert.ok(objectsFound > 0.99, text);
  assert.ok(Math.min(objectsConfirmed, referencesFound, locationsFound) > 0.97, text);
}

function assertSame({ v8, walker }, pattern) {
  assert.notDeepEqual(only(v8.counts, pattern), {});
  for (const table of ['counts', 'bytes', 'references', 'locations'])
    assert.deepEqual(only(walker[table], pattern), only(v8[table], pattern), table);
}

async function assertSameHolder(files, holder) {
  const [v8, walker] = await Promise.all(
    [files.v8, files.walker].map(async (file) =>
      (await (await open(file)).suspects()).find((suspect) => suspect.holder === holder),
    ),
  );
  assert.ok(
    Math.abs(walker.heldBytes / v8.heldBytes - 1) < 0.03,
    `${[v8.heldBytes, walker.heldBytes]}`,
  );
}

describe("the walker's snapshot, beside V8's", { concurrency: 2, skip: !hasWalker }, () => {
  const seeds = process.env.SEEDS
    ? Array.from({ length: process.env.SEEDS }, (_, at) => 100 + at)
    : [1, 2, 3];
  for (const seed of seeds) {
    const mode = seed % 3 === 0 ? 'inline' : 'auto';
    test(`has the same objects, sizes, references and locations in random heap ${seed}, in mode ${mode}`, async () => {
      const comparison = await compareAfter(
        (require, seed) => {
          globalThis.graph = require('./fixtures/walker/random-heap.js').buildRandomHeap(seed);
          return globalThis.graph.made;
        },
        // A compiler's job that ends between the two captures would let go of objects.
        { args: [seed], mode, flags: ['--no-concurrent-recompilation'] },
      );
      assertSame(comparison, /^Random\d/);
      assertAlike(comparison);
      const alive = Object.values(only(comparison.walker.counts, /^Random\d+$/)).reduce(
        (a, b) => a + b,
      );
      assert.ok(
        alive > comparison.built / 20 && alive < comparison.built,
        `${alive} of ${comparison.built}`,
      );
    });
  }

  test('agrees on what is alive: behind weak references, contexts, WebAssembly, addons, sockets and streams', async () => {
    const comparison = await compareAfter(
      (require, addon) => require('./fixtures/walker/lifetimes.js').setUpLifetimes(require(addon)),
      { args: [troublemaker()] },
    );
    const { built: expected, v8, walker } = comparison;
    for (const { counts } of [walker, v8])
      assert.deepEqual(
        Object.fromEntries(Object.keys(expected).map((name) => [name, counts[name] ?? 0])),
        expected,
      );
    assert.ok(Math.abs(walker.bytes['(buffer contents)'] - v8.bytes['(buffer contents)']) < 50_000);
    assertAlike(comparison);
  });

  test('names the same holder in a React server that has rendered pages', async () => {
    const comparison = await compareAfter(async (require) => {
      const server = require('../examples/react-ssr/shop.js').createShop().listen(0, '127.0.0.1');
      const { once } = require('node:events');
      await once(server, 'listening');
      // Not fetch(): twice a second it drops hundreds of spent timers, perhaps between the captures.
      for (let i = 0; i < 1500; i++) {
        const url = `http://127.0.0.1:${server.address().port}/product/${i}`;
        const [response] = await once(require('node:http').get(url), 'response');
        await once(response.resume(), 'end');
      }
      server.unref().closeAllConnections();
    });
    assertAlike(comparison);
    await assertSameHolder(comparison.files, 'exchangeRates.subscribers');
  });

  test('names the same holder of leaked contexts, under coverage', async () => {
    const comparison = await compareAfter(
      (require) => {
        const source = 'const rows = Array.from({ length: 2000 }, (_, id) => ({ id })); () => rows';
        globalThis.pages = Array.from({ length: 30 }, () =>
          require('node:vm').runInNewContext(source),
        );
      },
      { env: { NODE_V8_COVERAGE: scratch() } },
    );
    assertAlike(comparison);
    await assertSameHolder(comparison.files, 'globalThis.pages');
  });

  // Jest's resolver is an addon, which npm has installed for this machine's platform.
  test('is alike inside a Jest run', { skip: process.env.IS_FOREIGN_NODE }, async () => {
    const folder = scratch();
    const config = {
      rootDir: root,
      testMatch: ['**/walker/engines.jest.js'],
      roots: ['test/fixtures/walker'],
    };
    const { status, stderr } = await node(
      ['node_modules/jest/bin/jest.js', '--runInBand', '--config', JSON.stringify(config)],
      { env: { FOLDER: folder } },
    );
    assert.equal(status, 0, stderr);
    const comparison = compare({
      v8: path.join(folder, 'v8.heapsnapshot'),
      walker: path.join(folder, 'walker.heapsnapshot'),
    });
    assertSame(comparison, /^JestFixture/);
    assertAlike(comparison);
  });
});
