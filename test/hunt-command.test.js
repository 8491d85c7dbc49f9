'use strict';
const assert = require('node:assert/strict');
const { once } = require('node:events');
const fs = require('node:fs');
const net = require('node:net');
const path = require('node:path');
const { describe, test } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const { assertStopped, hunt, startHunt } = require('./support/hunt-command.js');
const { root, scratch } = require('./support/process.js');

const SERVER = [process.execPath, path.join(__dirname, 'fixtures/server.js')];
const QUICK = ['--expiry', '0'];
const LEAKY_REQUEST = [
  '-X',
  'put',
  '-H',
  'X-Token: token-{{i}}',
  '--body',
  `{{i}}${'x'.repeat(500)}`,
];

describe('heapline hunt', { concurrency: 3 }, () => {
  test('gives each route its own verdict, behind npm start', async () => {
    const cwd = scratch();
    fs.writeFileSync(
      path.join(cwd, 'package.json'),
      JSON.stringify({ scripts: { start: `node ${SERVER[1]}` } }),
    );
    const running = await startHunt(
      ['/fine', '/leak'],
      [...QUICK, ...LEAKY_REQUEST, '--json'],
      ['npm', 'start'],
      { cwd },
    );
    const { status, stdout, stderr } = await running.ended;
    assert.deepEqual([status, stderr], [1, '']);
    const { verdict, leaks, routes } = JSON.parse(stdout);
    assert.deepEqual([verdict, routes.map((route) => route.verdict)], ['leak', ['clean', 'leak']]);
    assert.deepEqual(
      leaks.map((leak) => [leak.holder, leak.site.functionName]),
      [['bodiesByToken', 'handle']],
    );
    assert.deepEqual(routes[1].statuses, { 200: routes[1].runs });
    await assertStopped(running.pidFile);
  });

  test('sends a cluster all its requests to the worker that it profiles', async () => {
    const { bytesPerRun } = JSON.parse(
      (await hunt(['/leak'], [...QUICK, ...LEAKY_REQUEST, '--json'], [...SERVER, 'cluster']))
        .stdout,
    );
    assert.ok(bytesPerRun > 540 && bytesPerRun < 700, `${bytesPerRun} bytes per request`);
  });

  for (const [example, route, finding] of [
    [
      'react-ssr/server.js',
      '/product/{{i}}',
      /LEAK: [^]*1\. exchangeRates\.subscribers keeps[^]*LeakyPriceTag +examples/,
    ],
    [
      'vue-ssr/server.mjs',
      '/article/{{i}}',
      /LEAK: [^]*1\. theme\.dep\.subs \(chain of prevSub\) keeps[^]*Your line +examples[^]*watch\(theme[^]*@vue\/reactivity@3[^]*createStore +examples/,
    ],
  ]) {
    test(`finds the leak in ${example}, and none once it is fixed`, async () => {
      const command = [process.execPath, path.join(root, 'examples', example)];
      const leaky = await hunt([route], QUICK, command);
      assert.equal(leaky.status, 1, leaky.stdout + leaky.stderr);
      assert.match(leaky.stdout, finding);
      const fixed = await hunt([route], QUICK, [...command, '--fixed']);
      assert.equal(fixed.status, 0, fixed.stdout + fixed.stderr);
    });
  }

  for (const [what, route, flags, command, message] of [
    [
      'crashes',
      '/crash',
      [],
      SERVER,
      /exited with status 1 in mid-hunt.*SERVER_CRASHED[^]*the disk is on fire/,
    ],
    ['answers only with errors', '/fail', [], SERVER, /only with errors \(500 × \d+\)[^]*\| ready/],
    [
      'does not answer',
      '/hang',
      ['--request-timeout', '300ms'],
      SERVER,
      /no complete answer within 300 ms/,
    ],
    [
      'never listens',
      '/',
      ['--start-timeout', '2s'],
      ['sh', '-c', 'echo migrating; sleep 100'],
      /did not answer.*SERVER_NOT_LISTENING[^]*\| migrating/,
    ],
    [
      'ends before it listens',
      '/',
      [],
      ['sh', '-c', 'echo no config >&2; exit 4'],
      /status 4 before it listened[^]*\| no config/,
    ],
    ['does not exist', '/', [], ['no-such-program'], /could not start.*ENOENT/],
  ]) {
    test(`reports a server that ${what}`, async () => {
      const { status, stdout, stderr } = await hunt([route], flags, command);
      assert.deepEqual([status, stdout], [2, ''], stderr);
      assert.match(stderr, message);
    });
  }

  test('exits with 3 when the budget is too small', async () => {
    const { status, stdout } = await hunt(['/'], ['--max-runs', '20', '--expiry', '0'], SERVER);
    assert.equal(status, 3);
    assert.match(stdout, /INCONCLUSIVE[^]*--max-runs/);
  });

  test('refuses a port that is already taken', async (t) => {
    const other = net.createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
    t.after(() => other.close());
    await once(other, 'listening');
    assert.match(
      (await hunt(['/'], [], SERVER, { port: other.address().port })).stderr,
      /PORT_IN_USE/,
    );
  });

  for (const signal of ['SIGINT', 'SIGKILL']) {
    test(`leaves no server behind after ${signal}`, async () => {
      const running = await startHunt(['/hang'], [], SERVER);
      while (!fs.existsSync(`${running.pidFile}.hanging`)) await sleep(20);
      running.child.kill(signal);
      assert.equal((await running.ended).status, signal === 'SIGINT' ? 130 : null);
      await assertStopped(running.pidFile);
    });
  }
});
