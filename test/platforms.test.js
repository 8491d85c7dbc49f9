'use strict';
// Where heapline is not at home: on a system without forks, or without the walker too, and inside a bundle.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { describe, test } = require('node:test');
const esbuild = require('esbuild');
const { troublemaker } = require('./support/addon.js');
const { printedReport } = require('./support/assert.js');
const { huntWork } = require('./support/native-work.js');
const { freePort } = require('./support/port.js');
const {
  hasWalker,
  inChild,
  isMusl,
  node,
  root,
  scratch,
  scriptOf,
} = require('./support/process.js');
const { reportOf, startRun } = require('./support/run-command.js');

const like = (system) => ({
  NODE_OPTIONS: `--require ${JSON.stringify(path.join(__dirname, `fixtures/like-${system}.js`))}`,
  TMPDIR: scratch(),
});

for (const [system, expectedEngine] of [
  ['windows', 'v8'],
  ...(hasWalker ? [['macos', 'walker']] : []),
])
  describe(`as on ${system}`, { concurrency: 2 }, () => {
    const env = like(system);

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

    test('a snapshot is taken in place and is read, and a forked one is refused', async () => {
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
        [expectedEngine, 'inline', 'globalThis.hoard', 'ERR_HEAPLINE_UNSUPPORTED'],
      );
      assert.equal(/walker/.test(engineReason), engine === 'v8');
    });

    test(
      'a native leak has its rate, and a note on the stack',
      { skip: !hasWalker || isMusl },
      async () => {
        const { leaks, notes } = await huntWork('block', {}, { env });
        assert.deepEqual(
          leaks.map((leak) => [leak.holder, Math.round(leak.bytesPerRun / 700), leak.nativeStack]),
          [['(native code)', 1, undefined]],
        );
        assert.match(notes.join(), /no native stacks.*only on Linux/);
      },
    );
  });

describe('the walker without forks', { skip: !hasWalker, concurrency: 2 }, () => {
  test('proves itself once in another process, and stands aside if it fails there', async () => {
    const snapshot = async ({ writeSnapshot }, file, trialStatus) => {
      const processes = require('node:child_process');
      const { spawnSync } = processes;
      let trials = 0;
      processes.spawnSync = (...args) => (trials++, trialStatus ?? spawnSync(...args));
      await writeSnapshot({ file });
      const { engine, engineReason } = await writeSnapshot({ file });
      return [trials, engine, /failed its trial.*SIGSEGV/.test(engineReason)];
    };
    const env = like('macos');
    const after = (status) => inChild(snapshot, { env, args: [scratch(), status] });
    assert.deepEqual(await after({ status: null, signal: 'SIGSEGV' }), [1, 'v8', true]);
    assert.deepEqual(await after(), [1, 'walker', false]);
    assert.deepEqual(await after(), [0, 'walker', false]);
  });

  test('fails that trial if it misreads the heap', async () => {
    const wrong = path.join(scratch(), 'wrong.js');
    const shift = "shiftConstant('v8dbg_class_JSFunction__shared__SharedFunctionInfo', 8)";
    fs.writeFileSync(wrong, `require(${JSON.stringify(troublemaker())}).${shift}`);
    const { status, stderr } = await node(['-r', wrong, 'lib/capture/walker-proof.js']);
    assert.equal(status, 1);
    assert.match(stderr, /CAPTURE_FAILED/);
  });

  test('follows a job under `run`, and names what fills it', async () => {
    const job = scriptOf(async () => {
      globalThis.rows = [];
      for (let batch = 0; batch < 400; batch++) {
        for (let at = 0; at < 500; at++)
          globalThis.rows.push({ note: Buffer.alloc(300, at).toString('latin1') });
        await new Promise((resolve) => setTimeout(resolve, 10));
      }
    });
    const report = await reportOf(startRun([process.execPath, job], { env: like('macos') }));
    assert.equal(report.peak.holders[0].holder, 'globalThis.rows');
    assert.notEqual(report.verdict, 'clean');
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
  test(
    `bundled by mistake as ${format}, it says so and names the remedy`,
    { skip: process.env.IS_FOREIGN_NODE },
    async () => {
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
      assert.match(
        (await node([outfile])).stderr,
        /^Error: heapline has been bundled.*--external/m,
      );
    },
  );
