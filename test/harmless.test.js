'use strict';
// Looking must cost the program little, and the user no file.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { describe, test } = require('node:test');
const v8 = require('node:v8');
const zlib = require('node:zlib');
const { open, startSampling } = require('heapline');
const { filterLauncher } = require('./support/addon.js');
const { startGroup, startPlain, succeeds } = require('./support/attach.js');
const { workCommand } = require('./support/native-work.js');
const {
  cli,
  hasWalker,
  inChild,
  resultOf,
  root,
  scratch,
  scriptOf,
  start,
} = require('./support/process.js');

const onLinux = { skip: process.platform !== 'linux', concurrency: 2 };
const REGISTERED = ['-r', path.join(root, 'lib/register.js')];

describe('under a system-call filter that kills', onLinux, () => {
  test('a server outlives diagnose, and its leak is found', { skip: !hasWalker }, async (t) => {
    const command = [process.execPath, '--inspect-port=0', ...workCommand('mapping', 120)];
    const app = startGroup(t, [filterLauncher(), ...command]);
    await app.waitFor(/ready/);
    const { stdout } = await cli('diagnose', app.child.pid, '--for', '30s', '--json');
    assert.equal(JSON.parse(stdout).verdict, 'leak');
    assert.deepEqual([app.child.exitCode, app.child.signalCode], [null, null]);
  });

  for (const engine of ['auto', 'v8'])
    test(`a server gives a forked snapshot, with the engine ${engine}`, async (t) => {
      const how = { via: [filterLauncher()], flags: REGISTERED, env: { HEAPLINE_ENGINE: engine } };
      const app = await startPlain(t, '', how);
      const { file } = await succeeds('capture', app.pid);
      assert.equal((await open(file)).kind, 'snapshot');
      assert.equal(await app.ask('1 + 1'), 2);
    });

  test(
    'where no process can be made, the walker works in place',
    { skip: !hasWalker },
    async () => {
      const script = scriptOf(
        async ({ findLeaks, writeSnapshot }, file) => {
          globalThis.catalogue = Array.from({ length: 10 }, () => new Array(150_000).fill(0));
          const { mode, engine } = await writeSnapshot({ file });
          const refusal = await writeSnapshot({ file, mode: 'fork' }).catch(({ code }) => code);
          const carts = [];
          const { leaks } = await findLeaks(() => void carts.push({ items: [1] }), { expiryMs: 0 });
          return [mode, engine, refusal, leaks[0].holder];
        },
        [scratch()],
      );
      const running = start(filterLauncher(), [process.execPath, script], { env: { NO_FORKS: 1 } });
      assert.deepEqual(resultOf(await running.ended), [
        'inline',
        'walker',
        'ERR_HEAPLINE_CAPTURE_FAILED',
        'carts',
      ]);
    },
  );
});

test('a port can be opened again while a forked child lives', onLinux, async () => {
  const refusals = await inChild(
    async ({ writeSnapshot }, folder) => {
      const { once } = require('node:events');
      const fs = require('node:fs');
      // A child that closes descriptors one by one reaches the server's last.
      for (let count = 0; count < 900; count++) fs.openSync('/dev/null');
      const server = require('node:net').createServer();
      const address = `\0heapline-test-${process.pid}`;
      const listen = () => once(server.listen(address), 'listening');
      await listen();
      let refusals = 0;
      for (const engine of ['auto', 'v8', 'auto', 'auto']) {
        let isDone = false;
        writeSnapshot({ file: `${folder}/out`, engine }).finally(() => (isDone = true));
        for (; !isDone; await new Promise(setImmediate)) {
          server.close();
          await listen().catch(() => refusals++);
        }
      }
      server.close();
      return refusals;
    },
    { args: [scratch()] },
  );
  assert.equal(refusals, 0);
});

test("a fragmented malloc's figures are added up by a child", onLinux, async () => {
  const { childFaults, aside, atOnce } = await inChild(
    async ({ forceGC, memoryBreakdown }, root) => {
      const { breakdownLater } = require(`${root}/lib/capture/breakdown.js`);
      globalThis.kept = Array.from({ length: 1e6 }, (_, i) => new ArrayBuffer(200 + (i % 300)));
      globalThis.kept = globalThis.kept.filter((_, i) => i % 2);
      forceGC();
      const aside = await breakdownLater(true);
      const stat = require('node:fs').readFileSync('/proc/self/stat', 'utf8').split(' ');
      // A child can be over before the clock that counts its time has ticked, but not without a page fault.
      return { childFaults: Number(stat[10]), aside, atOnce: memoryBreakdown() };
    },
    { args: [root] },
  );
  assert.ok(childFaults > 0);
  assert.ok(Math.abs(aside.mallocFreeBytes / atOnce.mallocFreeBytes - 1) < 0.2);
});

describe('a hunt keeps to its allowance', { concurrency: 2 }, () => {
  for (const [what, keep] of [
    ['Blobs', 'kept.push(new Blob([megabyte]))'],
    ['unread messages', 'idle.postMessage(megabyte)'],
  ])
    test(`with a megabyte of ${what} in each run`, async () => {
      const { verdict, peakMB } = await inChild(`async ({ findLeaks }) => {
        const [kept, megabyte] = [[], Buffer.alloc(2 ** 20, 'x')];
        const { port1: idle, port2 } = new MessageChannel();
        kept.push(port2);
        const { verdict } = await findLeaks(() => void ${keep}, { expiryMs: 0 });
        return { verdict, peakMB: process.resourceUsage().maxRSS / 1024 };
      }`);
      assert.notEqual(verdict, 'clean');
      assert.ok(peakMB < 900, `It took ${peakMB} MB.`);
    });
});

test('no output is written over a capture, whatever its name', async () => {
  const dir = scratch();
  const snapshot = v8.writeHeapSnapshot(path.join(dir, 'hour-1.heapsnapshot'));
  const { file: profile } = await startSampling().stop({ file: path.join(dir, 'a.heapprofile') });
  const victims = Object.entries({
    'hour-2.heapsnapshot': fs.readFileSync(snapshot),
    'renamed.html': fs.readFileSync(snapshot),
    'packed.json': zlib.gzipSync(fs.readFileSync(profile)),
  }).map(([name, bytes]) => ({ file: path.join(dir, name), bytes }));
  for (const { file, bytes } of victims) {
    fs.writeFileSync(file, bytes);
    const commands = [
      ['diff', '--html', file, snapshot, snapshot],
      ['report', snapshot, '-o', file],
      ['export', profile, '-o', file, '--format', 'pprof'],
      ['redact', snapshot, file],
      ['budget', profile, '--baseline', file, '--update'],
      ['run', '--html', file, '--', process.execPath, '-e', '0'],
    ];
    await Promise.all(
      commands.map(async (command) => {
        const { status, stderr } = await cli(...command);
        assert.equal(status, 2, command.join(' '));
        assert.match(stderr, /is a capture|Expected a budget baseline/, command.join(' '));
      }),
    );
    assert.ok(fs.readFileSync(file).equals(bytes));
  }
});
