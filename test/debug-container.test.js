'use strict';
// Commands that share a server's processes and network, and none of its files.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { describe, test } = require('node:test');
const esbuild = require('esbuild');
const { open } = require('heapline');
const { readProc } = require('../lib/attach/proc.js');
const { socketPathsOf } = require('../lib/attach/sockets.js');
const { printedReport } = require('./support/assert.js');
const { USERS, hasNamespaces, startContainer } = require('./support/container.js');
const { markedLine } = require('./support/marked-line.js');
const { hasWalker, root, scratch } = require('./support/process.js');

const SOURCE = path.join(root, 'test/fixtures/contained.ts');

function buildApp() {
  const app = scratch();
  esbuild.buildSync({
    stdin: {
      contents: fs.readFileSync(SOURCE, 'utf8'),
      sourcefile: 'orders.ts',
      resolveDir: app,
      loader: 'ts',
    },
    absWorkingDir: app,
    outfile: path.join(app, 'main.js'),
    format: 'cjs',
    minify: true,
    sourcemap: true,
  });
  return app;
}

async function printed(running) {
  const { status, stdout, stderr } = await running.ended;
  assert.equal(status, 0, stderr);
  return JSON.parse(stdout);
}

describe('from a debug container', { skip: !hasNamespaces || !hasWalker, concurrency: 2 }, () => {
  test("diagnose reads the server's script and map, and keeps a snapshot here", async (t) => {
    const [server, cwd] = [await startContainer(t, buildApp()), scratch()];
    const flags = ['--json', '--for', '20s', '--snapshot', 'kept.heapsnapshot'];
    const report = printedReport(await server.heapline(cwd, 'diagnose', 1, ...flags).ended);
    const [{ holder, store }] = report.leaks;
    assert.deepEqual(
      [holder, store.file, store.line],
      ['openOrders', '/app/orders.ts', markedLine(SOURCE, 'stored')],
    );
    assert.deepEqual(fs.readdirSync(cwd), ['kept.heapsnapshot']);
    assert.equal((await open(report.snapshotFile)).kind, 'snapshot');
  });

  for (const user of Object.keys(USERS))
    test(`captures of a server that runs as ${user} arrive here`, async (t) => {
      const [server, cwd] = [await startContainer(t, buildApp(), { user }), scratch()];
      const { processes } = await printed(server.heapline(cwd, 'attach', 1, '--json'));
      assert.deepEqual(processes[0].threadIds, [0, 1]);
      const arrived = [];
      for (const kind of ['snapshot', 'profile', 'timeline']) {
        const flags = ['--json', '--kind', kind, '--duration', 200];
        for (const { file } of (await printed(server.heapline(cwd, 'capture', 1, ...flags)))
          .files) {
          assert.equal((await open(file)).kind, kind);
          arrived.push(path.relative(cwd, file));
        }
      }
      assert.equal(arrived.length, 6);
      assert.deepEqual(fs.readdirSync(cwd).sort(), arrived.sort());
      // What the command leaves behind falls to process 1, and Node never reaps it.
      const left = fs.readFileSync(`/proc/${server.pid}/task/${server.pid}/children`, 'utf8');
      assert.equal(left, '');
    });

  test('a second container finds the binary of the first in place', async (t) => {
    const [server, cwd] = [await startContainer(t, buildApp()), scratch()];
    await printed(server.heapline(cwd, 'attach', 1, '--json'));
    const withCopy = `cp -r "$0/prebuilds" . && mount --bind prebuilds "$0/prebuilds" && exec "$@"`;
    const command = [
      process.execPath,
      `${root}/lib/cli/heapline.js`,
      'attach',
      1,
      '--gzip',
      '--json',
    ];
    await printed(server.beside(scratch(), 'sh', '-c', withCopy, root, ...command));
    const copies = readProc(server.pid, 'maps').match(/\d+(?= +\/.*abi-\d+\.node)/g);
    assert.equal(new Set(copies).size, 1);
    assert.match((await printed(server.heapline(cwd, 'capture', 1, '--json'))).file, /\.gz$/);
  });

  test('a snapshot at the heap limit is refused where it would have no place', async (t) => {
    const server = await startContainer(t, buildApp());
    const { stderr } = await server.heapline(scratch(), 'attach', 1, '--on-oom').ended;
    assert.match(stderr, /is read-only for it.*--dir.*UNWRITABLE/);
    assert.doesNotMatch(server.stderr, /Debugger/);
  });

  test("the socket, which has no folder to guard it, answers only the server's user and root", async (t) => {
    const server = await startContainer(t, buildApp());
    await printed(server.heapline(scratch(), 'attach', 1, '--json'));
    const [name] = socketPathsOf(server.pid).filter((one) => one.startsWith('@'));
    const ask = `process.setuid(Number(process.argv[1]));
      net.connect('\\0${name.slice(1)}').on('error', () => {}).end('status 0\\n').pipe(process.stdout)`;
    const isAnswered = async (uid) =>
      (await server.beside(root, process.execPath, '-e', ask, uid).ended).stdout.includes(
        'threads',
      );
    assert.deepEqual(await Promise.all([0, 65534, 1].map(isAnswered)), [true, true, false]);
  });
});
