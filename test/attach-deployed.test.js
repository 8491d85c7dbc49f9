'use strict';
// Reaching processes as they are deployed: behind launchers, as other users, and in containers.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { describe, test } = require('node:test');
const { open } = require('heapline');
const { childrenByParent } = require('../lib/attach/proc.js');
const { tcpSocketsOf } = require('../lib/attach/sockets.js');
const {
  OBEDIENT,
  appFolder,
  fails,
  startGroup,
  startPlain,
  succeeds,
} = require('./support/attach.js');
const { RAISE_LOOPBACK, hasNamespaces } = require('./support/container.js');
const { freePort } = require('./support/port.js');
const { root, start } = require('./support/process.js');

const isLinux = process.platform === 'linux';
const ARM = `require(${JSON.stringify(root)}).arm();`;
const NOBODY = 65534;
const CLUSTER = `
  const cluster = require('node:cluster');
  if (cluster.isPrimary) [1, 2].forEach(() => cluster.fork());
  else require('node:http').createServer().listen(0, '127.0.0.1', () => console.log('worker', process.pid));`;

const sorted = (rows) => rows.map(({ pid }) => pid).sort((a, b) => a - b);
const childOf = (pid) => childrenByParent().get(pid)[0];

describe('attaching to a launcher', { skip: !isLinux, concurrency: 2 }, () => {
  test('arms the program behind npm start, and not npm', async (t) => {
    const scripts = { start: 'node --inspect-port=0 app.js' };
    const cwd = appFolder({ 'app.js': OBEDIENT, 'package.json': JSON.stringify({ scripts }) });
    const npm = startGroup(t, ['npm', 'start', '--no-update-notifier'], { cwd });
    const pid = Number((await npm.waitFor(/ready (\d+)\n/))[1]);
    assert.deepEqual(sorted((await succeeds('capture', '--attach', npm.child.pid)).files), [pid]);
    await fails(/NOT_ARMED/, 'capture', npm.child.pid);
  });

  test("arms a cluster's workers, which share one port, and never signals the primary", async (t) => {
    const ownPort = `process.debugPort = ${await freePort()};`;
    const app = await startPlain(t, ownPort + CLUSTER);
    await app.waitFor(/(worker \d+\n[^]*){2}/);
    const workers = app.stdout.match(/(?<=worker )\d+/g).map((pid) => ({ pid: Number(pid) }));
    await fails(/cluster's primary.*NO_INSPECTOR/, 'attach', '--no-children', app.pid);
    assert.deepEqual(sorted((await succeeds('attach', app.pid)).processes), sorted(workers));
    assert.deepEqual(
      sorted((await succeeds('capture', '--attach', app.pid)).files),
      sorted(workers),
    );
    assert.equal(app.stderr.match(/Debugger listening/g).length, 2);
    for (const { pid } of workers) assert.deepEqual(tcpSocketsOf(pid), []);
  });

  test('takes a server with a helper for no launcher, and a job only if told', async (t) => {
    const helper = `require('node:child_process').spawn(process.execPath,
      ['--inspect-port=0', '-e', 'console.log("helper", process.pid); setInterval(Object, 1e6)'], { stdio: [0, 1, 2] });`;
    const server = await startPlain(
      t,
      `require('node:net').createServer().listen(0, '127.0.0.1');${helper}`,
    );
    const job = await startPlain(t, helper);
    await server.waitFor(/helper/);
    const jobsHelper = Number((await job.waitFor(/helper (\d+)\n/))[1]);
    for (const [args, pid] of [
      [[server.pid], server.pid],
      [[job.pid], jobsHelper],
      [[job.pid, '--no-children'], job.pid],
    ])
      assert.deepEqual(sorted((await succeeds('attach', ...args)).processes), [pid]);
  });
});

describe('a process in namespaces of its own', { skip: !hasNamespaces, concurrency: 2 }, () => {
  const ownIds = ['unshare', '--pid', '--fork', '--mount-proc'];
  const covering = (folder) => [
    'unshare',
    '--mount',
    'sh',
    '-c',
    'mount -t tmpfs none "$0" && exec "$@"',
    folder,
  ];

  const isInTmp = [root, process.execPath].some((file) => file.startsWith('/tmp/'));
  test('is reached behind a private /tmp, and so is its file', { skip: isInTmp }, async (t) => {
    const command = [process.execPath, '--inspect-port=0', '-e', OBEDIENT];
    const app = startGroup(t, [...covering('/tmp'), ...command]);
    await app.waitFor(/ready/);
    await succeeds('attach', app.child.pid, '--dir', '/tmp/heaps');
    const { file } = await succeeds('capture', app.child.pid);
    assert.equal(path.dirname(file), `/proc/${app.child.pid}/root/tmp/heaps`);
    assert.equal((await open(file)).kind, 'snapshot');
  });

  test('keeps its socket beside another with the same id', async (t) => {
    const apps = [
      await startPlain(t, ARM, { via: ownIds }),
      await startPlain(t, '', { via: ownIds }),
    ];
    await succeeds('attach', apps[1].pid);
    for (const app of apps) {
      assert.equal(await app.ask('process.pid'), 1);
      assert.equal(path.dirname((await succeeds('capture', childOf(app.pid))).file), app.dir);
    }
    apps[1].child.stdin.end();
    await apps[1].ended;
    await succeeds('capture', childOf(apps[0].pid));
  });

  test("brings its cluster's workers, by the ids that we know", async (t) => {
    const app = await startPlain(t, ARM + CLUSTER, { via: ownIds, flags: [] });
    await app.waitFor(/(worker \d+\n[^]*){2}/);
    const primary = childOf(app.pid);
    const family = [primary, ...childrenByParent().get(primary)].map((pid) => ({ pid }));
    assert.deepEqual(sorted((await succeeds('capture', primary)).files), sorted(family));
  });

  test('gets no signal if it has its own network, or can see neither heapline nor the command', async (t) => {
    for (const [via, pattern] of [
      [['unshare', '--net'], /docker exec.*OUT_OF_REACH/],
      [
        [...ownIds, ...covering(path.join(root, 'prebuilds'))],
        /cannot see heapline's binary.*OUT_OF_REACH/,
      ],
    ]) {
      const app = await startPlain(t, '', { via });
      await fails(pattern, 'attach', app.pid);
      assert.equal(await app.inspectorUrl(), null);
      assert.doesNotMatch(app.stderr, /Debugger/);
    }
  });

  test('needs to see none of our JavaScript', async (t) => {
    const app = await startPlain(t, '', { via: covering(path.join(root, 'lib')) });
    assert.equal(
      (await open((await succeeds('capture', '--attach', app.pid)).file)).kind,
      'snapshot',
    );
  });

  test('has an inspector closed at once that turns out to be exposed', async (t) => {
    // The network is the test's own, so nothing else can reach that inspector.
    const via = ['unshare', '--net', 'sh', '-c', 'python3 -c "$0" && exec "$@"', RAISE_LOOPBACK];
    const flags = ['--inspect-port=0.0.0.0:0'];
    const app = await startPlain(t, "process.title = 'shop';", { via, flags });
    const command = [process.execPath, 'lib/cli/heapline.js', 'attach', app.pid];
    const { stderr } = await start('nsenter', ['--target', app.pid, '--net', ...command]).ended;
    assert.match(stderr, /closed at once.*INSPECTOR_EXPOSED/);
    assert.equal(await app.inspectorUrl(), null);
    await fails(/NOT_ARMED/, 'capture', app.pid);
  });
});

describe("another user's process", { skip: !isLinux || process.geteuid() !== 0 }, () => {
  test('is reached by root, if it was armed before it changed its user', async (t) => {
    const app = await startPlain(t, `${ARM} process.setuid(${NOBODY});`);
    fs.chmodSync(app.dir, 0o777);
    assert.equal(fs.statSync((await succeeds('capture', app.pid)).file).uid, NOBODY);
  });

  test('is refused to a user who may not signal it', async (t) => {
    const app = await startPlain(t);
    const program = `const { processesBehind } = require('./lib/attach/attach.js');
      process.setuid(${NOBODY});
      processesBehind(${app.pid}, true);`;
    const { stderr } = await start(process.execPath, ['-e', program]).ended;
    assert.match(stderr, /another user[^]*OUT_OF_REACH/);
  });
});
