'use strict';
// Peaks: of a command, of a call, of a request, and in a record that outlives a kill.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { describe, test } = require('node:test');
const { heightOf } = require('../lib/observe/peak.js');
const { assertNear } = require('./support/assert.js');
const { hunt } = require('./support/hunt-command.js');
const { freePort } = require('./support/port.js');
const { cli, hasWalker, inChild, root, scratch, start } = require('./support/process.js');
const { startRun } = require('./support/run-command.js');

const MB = 2 ** 20;
const FOLDER = path.join(__dirname, 'fixtures/peaks');
const options = { skip: !hasWalker, concurrency: 2 };
const job = (...args) => [process.execPath, path.join(FOLDER, 'main.js'), ...args];
const lineOf = (name) =>
  fs
    .readFileSync(path.join(FOLDER, `${name}.js`), 'utf8')
    .split('\n')
    .findIndex((line) => line.endsWith('// holds')) + 1;

function scriptWith(text) {
  const file = path.join(scratch(), 'app.js');
  fs.writeFileSync(file, text);
  return file;
}

async function runWith(flags, command) {
  const { status, stdout } = await startRun(command, { flags: ['--json', ...flags] }).ended;
  return { status, ...JSON.parse(stdout) };
}

describe(
  'a peak gets its holder and its line, and fails a limit that its repair keeps',
  options,
  () => {
    for (const [name, holder, megabytes] of [
      ['export', /^chunks \(in exportAll\)$/, 110],
      ['promise-all', /^history \(in enrich\)$/, 120],
      ['back-pressure', /^upload\b|^Writable\b/, 155],
    ])
      test(name, async () => {
        const { status, peak } = await runWith(['--max-peak', '60MB'], job(name));
        const [{ callSite, site, ...first }] = peak.holders;
        assert.match(first.holder, holder);
        assert.deepEqual([status, (callSite ?? site).line], [1, lineOf(name)]);
        assertNear(peak.bytes / MB, megabytes, megabytes / 5);
        const fixed = await runWith(['--max-peak', '60MB'], job(name, 'fixed'));
        assert.deepEqual([fixed.status, fixed.verdict], [0, 'clean']);
        assert.ok(fixed.peak.bytes < peak.bytes / 3, `${fixed.peak.bytes}`);
      });

    test('a rise that is mostly garbage fails no limit, and without one is called an estimate', async () => {
      const file = scriptWith(`const rows = [];
      const rowOf = (id) => new Array(120).fill(id);
      for (let id = 0; id < 100_000; id++) rows.push(rowOf(id));
      for (let id = 0; id < 400_000; id++) rows[id % rows.length] = rowOf(id);`);
      const gated = await runWith(['--max-peak', '150MB'], [process.execPath, file]);
      assert.equal(gated.status, 0);
      assertNear(gated.peak.bytes / MB, 110, 30);
      const { peak } = await runWith([], [process.execPath, file]);
      assert.ok(peak.bytes - (peak.estimatedBytes ?? 0) < 110 * MB, JSON.stringify(peak.curve));
    });

    test('garbage is shown apart, and takes few looks', async () => {
      const file = scriptWith(`const kept = [];
      for (let i = 0; i < 3000; i++) kept[i % 20] = new Array(100_000).fill(i);`);
      const { peak } = await runWith([], [process.execPath, file]);
      assertNear(peak.bytes / MB, 21, 10);
      assert.ok(peak.curve.some(({ garbageBytes }) => garbageBytes > 10 * MB));
      assert.ok(peak.curve.length < 30);
    });
  },
);

test('a rise counts although the looks at it were cut short', () => {
  const at = (levelBytes) => ({
    atMs: levelBytes,
    levelBytes,
    youngBytes: 0,
    rssBytes: 0,
    gainedBytes: levelBytes,
  });
  const looks = [
    [0, 0, 0],
    [60, 80, 60],
    [80, 120, undefined],
    [120, 120, 5],
  ].map(([level, top, liveBytes], look) => ({
    look,
    reading: at(level),
    top: at(top),
    liveBytes,
    nativeBytes: 0,
  }));
  const { bytes, estimatedBytes } = heightOf(looks, { minNativeBytes: Infinity, hasStart: false });
  assert.deepEqual([bytes, estimatedBytes], [120, 60]);
});

describe('a record outlives SIGKILL, without the data', options, () => {
  const fills = (value) => `const uploads = { [process.env.SECRET]: [] };
    setInterval(() => {
      const list = uploads[process.env.SECRET];
      if (list.length < 200) list.push(${value});
    }, 5);`;
  const env = { SECRET: 'zqsecret' };

  async function killAndSummarize(dir, kill) {
    const peakIn = async () =>
      JSON.parse((await cli('summary', dir, '--json')).stdout || '{}').peak;
    while (!((await peakIn())?.holders[0]?.bytes > 50 * MB));
    await kill();
    const { stdout } = await cli('summary', dir);
    assert.match(stdout, /it was killed[^]*1\. uploads\[…\] held [^]*app\.js:\d/);
    for (const file of fs.readdirSync(dir, { recursive: true }).map((name) => path.join(dir, name)))
      if (fs.statSync(file).isFile())
        assert.ok(!fs.readFileSync(file, 'utf8').includes(env.SECRET), file);
  }

  test('of `run --dir`, for the heap', async () => {
    const dir = scratch();
    const command = [process.execPath, scriptWith(fills('new Array(60_000).fill(0)'))];
    const running = startRun(command, { flags: ['--dir', dir], env, detached: true });
    await killAndSummarize(dir, () => process.kill(-running.child.pid, 'SIGKILL') && running.ended);
  });

  test('of the watcher, for Buffers', async () => {
    const dir = scratch();
    const args = [
      '-r',
      path.join(root, 'lib/register.js'),
      scriptWith(fills('Buffer.alloc(500_000, 1)')),
    ];
    const running = start(process.execPath, args, {
      env: { ...env, HEAPLINE_WATCH: '1', HEAPLINE_DIR: dir },
    });
    await killAndSummarize(dir, () => running.child.kill('SIGKILL') && running.ended);
  });

  test('and a watched process that exits leaves none', async () => {
    const dir = scratch();
    assert.equal(
      await inChild(
        ({ watch }, dir) => watch({ dir }) && require('node:fs').readdirSync(dir).length,
        { args: [dir] },
      ),
      1,
    );
    assert.deepEqual(fs.readdirSync(dir), []);
    assert.match((await cli('summary', dir)).stderr, /has none.*UNREADABLE/);
  });
});

describe('measurePeak', { concurrency: 2 }, () => {
  for (const megabytes of [4, 40])
    test(`sees ${megabytes} MB that a call lets go of, and not what was there before`, async () => {
      const peak = await inChild(
        ({ measurePeak }, count) => {
          globalThis.earlier = Array.from({ length: 100 }, () => new Array(100_000).fill(0));
          return measurePeak(function load() {
            const rows = [];
            for (let i = 0; i < count; i++) rows.push(new Array(121).fill(i));
            for (const endMs = Date.now() + 200; Date.now() < endMs;);
            return rows.length;
          });
        },
        { args: [megabytes * 1024] },
      );
      assertNear(peak.bytes / MB, megabytes, megabytes / 10);
      if (hasWalker)
        assert.deepEqual(
          peak.holders.map(({ holder }) => holder),
          ['rows (in load)'],
        );
    });

  test('does not count garbage, and counts a Buffer however briefly it lived', async () => {
    const [churn, brief] = await inChild(async ({ measurePeak }) => [
      await measurePeak(() => {
        for (let i = 0; i < 300_000; i++) globalThis.latest = new Array(121).fill(i);
      }),
      await measurePeak(() => Buffer.alloc(50 * 2 ** 20).length),
    ]);
    assert.ok(churn.bytes < MB, `${churn.bytes}`);
    assertNear(brief.bytes / MB, 50, 1);
  });

  test('is asserted on, passes on what the call throws, and leaves gc() undefined', async () => {
    const [code, message, thrown, gc] = await inChild(async ({ assertPeakAtMost }) => {
      const hold = async () => {
        const body = Buffer.alloc(8 * 2 ** 20);
        await new Promise((resolve) => setTimeout(resolve, 50));
        return body.length;
      };
      await assertPeakAtMost(hold, 10 * 2 ** 20);
      const { code, message } = await assertPeakAtMost(hold, 2 ** 20).catch((error) => error);
      const thrown = await assertPeakAtMost(() => Promise.reject('no'), 1).catch((error) => error);
      return [code, message, thrown, require('node:vm').runInNewContext('typeof gc')];
    });
    assert.deepEqual([code, thrown, gc], ['ERR_HEAPLINE_PEAK', 'no', 'undefined']);
    assert.match(message, /^The call held 8\.\d MB at its peak, and the limit is 1\.0 MB\./);
  });
});

describe('on a server', options, () => {
  const SERVER = `require('node:http').createServer(async function render(request, response) {
      const rows = new Array(Number(process.env.SLOTS)).fill(0);
      await new Promise((resolve) => setTimeout(resolve, 3));
      response.end(String(rows.length));
    }).listen(process.env.PORT, '127.0.0.1', () => console.log('ready'));`;

  test('a hunt says what a request holds, and how many a limit allows', async () => {
    const command = [process.execPath, scriptWith(SERVER)];
    const { stdout } = await hunt(['/'], ['--json', '--memory-limit', '1GB'], command, {
      env: { SLOTS: 262_144 },
    });
    const { verdict, request, peak } = JSON.parse(stdout);
    assertNear(request.inFlightBytes / MB, 2, 0.2);
    assertNear(request.mostAtOnce, 420, 80);
    assert.deepEqual([verdict, peak.holders[0].holder], ['clean', 'rows (in render)']);
  });

  test('diagnose catches a peak between its looks', async (t) => {
    const text = `function report() {
        const lines = [];
        for (let i = 0; i < 100_000; i++) lines.push(new Array(121).fill(i));
        for (const endMs = Date.now() + 400; Date.now() < endMs;);
        return lines.length;
      }
      process.on('SIGUSR2', report);
      setInterval(() => {}, 1000);
      console.log('ready');`;
    const server = start(process.execPath, [
      `--inspect-port=${await freePort()}`,
      scriptWith(text),
    ]);
    t.after(() => server.child.kill());
    await server.waitFor(/ready/);
    const observing = start(process.execPath, [
      path.join(root, 'lib/cli/heapline.js'),
      'diagnose',
      String(server.child.pid),
      '--for',
      '8s',
      '--json',
    ]);
    await observing.waitFor(/observing/);
    setTimeout(() => server.child.kill('SIGUSR2'), 2000);
    const { peak } = JSON.parse((await observing.ended).stdout);
    assertNear(peak.bytes / MB, 103, 20);
    assert.equal(peak.holders[0].holder, 'lines (in report)');
  });
});

test(
  'a snapshot at the heap limit names what only a running function holds',
  { skip: !hasWalker },
  async () => {
    const dir = scratch();
    const file = scriptWith(`function migrate() {
    const converted = [];
    for (let id = 0; ; id++) converted.push({ id, roles: [id] });
  }
  migrate();`);
    const args = ['--max-old-space-size=48', '-r', path.join(root, 'lib/register.js'), file];
    await start(process.execPath, args, { env: { HEAPLINE_ON_OOM: '1', HEAPLINE_DIR: dir } }).ended;
    const snapshot = path.join(dir, fs.readdirSync(dir)[0]);
    const [{ holder, site }] = JSON.parse(
      (await cli('summary', snapshot, '--json')).stdout,
    ).suspects;
    assert.deepEqual([holder, site.line], ['converted (in migrate)', 3]);
    assert.match((await cli('inspect', snapshot, holder)).stdout, /^It has [\d,]+ entries/);
  },
);
