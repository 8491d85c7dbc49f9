'use strict';
// Where heapline is not at home: on a system without forks and the walker, and inside a bundle.
const assert = require('node:assert/strict');
const path = require('node:path');
const { describe, test } = require('node:test');
const esbuild = require('esbuild');
const { printedReport } = require('./support/assert.js');
const { huntWork } = require('./support/native-work.js');
const { freePort } = require('./support/port.js');
const { hasWalker, inChild, node, root, scratch } = require('./support/process.js');

describe('off Linux', { concurrency: 2 }, () => {
  const preload = path.join(__dirname, 'fixtures/off-linux.js');
  const env = { NODE_OPTIONS: `--require ${JSON.stringify(preload)}` };

  test('the assertions work on a heap that would get censuses', async () => {
    const failure = await inChild(
      async ({ assertNoLeak, assertRetainsAtMost }) => {
        globalThis.catalogue = Array.from({ length: 10 }, () => new Array(150_000).fill(0));
        class Cart {}
        const openCarts = [];
        await assertNoLeak(() => new Cart(), { expiryMs: 0 });
        await assertRetainsAtMost(() => new Cart(), { instancesOf: Cart, count: 0 }, { runs: 5 });
        const leak = () => openCarts.push(new Cart());
        return assertNoLeak(leak, { expiryMs: 0 }).catch(({ message }) => message);
      },
      { env },
    );
    assert.match(failure, /1\. openCarts keeps[^]*Your line .*child\.js/);
  });

  test('a server is hunted', async () => {
    const port = await freePort();
    const flags = ['--json', '--expiry', '0', '--url', `http://127.0.0.1:${port}/product/{{i}}`];
    const server = [process.execPath, 'examples/react-ssr/server.js'];
    const { leaks } = printedReport(
      await node([path.join(root, 'lib/cli/heapline.js'), 'hunt', ...flags, '--', ...server], {
        env: { ...env, PORT: port },
      }),
    );
    assert.equal(leaks[0].holder, 'exchangeRates.subscribers');
  });

  test("a snapshot is V8's, says why, and is read; a forked one is refused", async () => {
    const { engine, engineReason, mode, holder, refusal } = await inChild(
      async ({ open, writeSnapshot }, file) => {
        globalThis.hoard = Array.from({ length: 100 }, () => new Array(10_000).fill(0));
        const written = await writeSnapshot({ file });
        const [{ holder }] = await (await open(written.file)).suspects();
        const refusal = await writeSnapshot({ file, mode: 'fork' }).catch(({ code }) => code);
        return { ...written, holder, refusal };
      },
      { env, args: [scratch()] },
    );
    assert.deepEqual(
      [engine, mode, holder, refusal],
      ['v8', 'inline', 'globalThis.hoard', 'ERR_HEAPLINE_UNSUPPORTED'],
    );
    assert.match(engineReason, /walker/);
  });

  test('a native leak has its rate, and a note on the stack', { skip: !hasWalker }, async () => {
    const { leaks, notes } = await huntWork('block', {}, { env });
    assert.deepEqual(
      leaks.map((leak) => [leak.holder, Math.round(leak.bytesPerRun / 700), leak.nativeStack]),
      [['(native code)', 1, undefined]],
    );
    assert.match(notes.join(), /no native stacks.*only on Linux/);
  });
});

for (const [format, name, banner] of [
  ['cjs', 'main.js', ''],
  [
    'esm',
    'main.mjs',
    "import { createRequire as make } from 'node:module'; const require = make(import.meta.url);",
  ],
])
  test(`bundled by mistake as ${format}, it says so and names the remedy`, async () => {
    const outfile = path.join(scratch(), 'app/dist', name);
    await esbuild.build({
      stdin: { contents: "require('heapline').forceGC()", resolveDir: root },
      banner: { js: banner },
      bundle: true,
      platform: 'node',
      logLevel: 'silent',
      format,
      outfile,
    });
    assert.match((await node([outfile])).stderr, /^Error: heapline has been bundled.*--external/m);
  });
