'use strict';
// `heapline hunt` under each kind of workload, on a real server.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { describe, test } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const { assertNear, printedReport } = require('./support/assert.js');
const { assertStopped, startHunt } = require('./support/hunt-command.js');
const { scratch } = require('./support/process.js');

const SERVER = path.join(__dirname, 'fixtures/workload-server.js');
const CERTIFICATE = path.join(__dirname, 'fixtures/localhost.pem');
const FIXED = { env: { FIXED: 1 } };
/** The fixture's array of 128 numbers, with its headers and its slot. */
const ENTRY_BYTES = 1080;

const begin = (route, flags, { mode = 'http', env, scheme } = {}) =>
  startHunt([route], ['--expiry', '0', ...flags], [process.execPath, SERVER, mode], {
    scheme,
    env: { CERTIFICATE, ...env },
  });

const reportOn = async (route, flags = [], how = {}) =>
  printedReport(await (await begin(route, [...flags, '--json'], how)).ended);

async function errorOf(route, flags, how) {
  const { status, stdout, stderr } = await (await begin(route, flags, how)).ended;
  assert.deepEqual([status, stdout], [2, ''], stderr);
  return stderr;
}

function saved(name, text) {
  const file = path.join(scratch(), name);
  fs.writeFileSync(file, text);
  return file;
}

const holdersOf = ({ leaks }) => leaks.map(({ holder }) => holder);

function assertLeaksAnEntry(report) {
  assert.deepEqual(holdersOf(report), ['visits'], report.reason);
  assertNear(report.leaks[0].bytesPerRun, ENTRY_BYTES, 100);
}

describe('a hunt that misses its code', { concurrency: 3 }, () => {
  test('is inconclusive behind a login, and keeps the query to itself', async () => {
    const report = await reportOn('/account');
    assert.deepEqual([report.verdict, report.because.code], ['inconclusive', 'missed']);
    assert.match(report.reason, /redirected to \/login\. .*--scenario/);
    assert.doesNotMatch(JSON.stringify(report), /secret/);
  });

  test('is inconclusive under a rate limit', async () => {
    assert.match((await reportOn('/limited')).reason, /429 × .*rate limit off/);
  });

  test('is not one if the user asks for errors', async () => {
    assertLeaksAnEntry(await reportOn('/fail', ['--expect-status', '5xx']));
  });

  test('counts each reset connection, and sends nothing twice', async () => {
    const report = await reportOn('/reset', ['--body', 'order']);
    const [{ traffic, statuses, runs }] = report.routes;
    assertLeaksAnEntry(report);
    assert.deepEqual([traffic.parts[0].sent, traffic.received], [runs, runs]);
    assert.equal(statuses.ECONNRESET, Math.floor(runs / 3));
  });

  test('takes 101 for an answer', async () => {
    const headers = [
      'Connection: Upgrade',
      'Upgrade: websocket',
      'Sec-WebSocket-Version: 13',
      `Sec-WebSocket-Key: ${Buffer.alloc(16).toString('base64')}`,
    ].flatMap((header) => ['-H', header]);
    const report = await reportOn('/feed', headers);
    assert.deepEqual(
      [holdersOf(report), report.routes[0].statuses],
      [['members'], { 101: report.runs }],
    );
  });
});

describe('a leak is found', { concurrency: 3 }, () => {
  for (const [mode, scheme] of [
    ['https', 'https'],
    ['h2', 'https'],
    ['h2c', 'http'],
  ])
    test(`over ${mode}, with 40 KB of headers`, async () =>
      assertLeaksAnEntry(await reportOn('/big', [], { mode, scheme })));

  test('in the Worker that listens', async () => {
    const report = await reportOn('/leak', [], { mode: 'worker' });
    assertLeaksAnEntry(report);
    assert.deepEqual(report.leaks[0].thread, { pid: report.routes[0].pid, threadId: 1 });
  });

  for (const mode of ['sockets', 'jobs'])
    test(`in a child that is handed the ${mode}`, async () => {
      const running = await begin('/leak', ['--json'], { mode });
      const report = JSON.parse((await running.ended).stdout);
      const pid = Number(fs.readFileSync(`${running.pidFile}.child`));
      assertLeaksAnEntry(report);
      assert.deepEqual(report.leaks[0].thread, { pid, threadId: 0 });
      await assertStopped(`${running.pidFile}.child`);
    });
});

describe('--abort', { concurrency: 4 }, () => {
  const ABORT = ['--abort', '-c', '64', '--expiry', '150ms'];
  const kindsOf = ({ leaks }) => leaks.map(({ holder, abort }) => [holder, abort]);

  test('finds what a client leaves behind before the first byte', async () => {
    assert.deepEqual(kindsOf(await reportOn('/query', ABORT)), [['queries', 'beforeAnswer']]);
  });

  test('finds what it leaves in mid-body, over HTTP/2 too', async () => {
    const report = await reportOn('/download', ABORT, { mode: 'h2c' });
    assert.deepEqual(kindsOf(report), [['downloads', 'midAnswer']]);
    assert.match(report.reason, /It leaks with clients that hang up in mid-body/);
    // The route begins its answer at once, so no client can leave before that.
    assert.match(report.routes[0].reason, /hung up only after the server had begun its answer/);
  });

  test('finds what it leaves in mid-upload', async () => {
    const report = await reportOn('/upload', [...ABORT, '-X', 'POST']);
    assert.deepEqual(kindsOf(report), [['uploads', 'midUpload']]);
  });

  test('clears the repaired form', async () => {
    const { verdict, reason } = await reportOn('/download', ABORT, FIXED);
    assert.equal(verdict, 'clean', reason);
    assert.doesNotMatch(reason, /--abort/);
  });
});

describe('compression', { concurrency: 3 }, () => {
  for (const mode of ['http', 'h2c'])
    test(`runs over ${mode}, as it does for a browser`, async () =>
      assertLeaksAnEntry(await reportOn('/packed', [], { mode })));

  test('can be turned off', async () => {
    const { verdict } = await reportOn('/packed', ['-H', 'Accept-Encoding: identity']);
    assert.equal(verdict, 'clean');
  });

  test("is undone by a scenario's fetch", async () => {
    const text = `exports.run = async (i, { fetch }) =>
      require('node:assert').equal((await (await fetch('/packed')).json()).name, 'Ada');`;
    assertLeaksAnEntry(await reportOn('/', ['--scenario', saved('packed.cjs', text)]));
  });
});

describe('--scenario', { concurrency: 3 }, () => {
  const VISIT = `
    import { once } from 'node:events';
    export const setup = ({ fetch }) => fetch('/login', { method: 'POST' });
    export async function run(i, { fetch, WebSocket }) {
      const { name } = await (await fetch('/account')).json();
      const chat = new WebSocket('/chat');
      await once(chat, 'open');
      chat.send(name);
      await once(chat, 'message');
      chat.close();
    }
    export const teardown = () => console.log('torn down');`;
  const scenario = (name, text) => ['--scenario', saved(name, text), '-c', '4'];

  test('keeps cookies for requests and sockets, and says what each line sent', async () => {
    const report = await reportOn('/', scenario('visit.mjs', VISIT));
    assert.deepEqual([report.unit, holdersOf(report).sort()], ['run', ['members', 'visits']]);
    const account = report.routes[0].traffic.parts.find(({ line }) => line.endsWith('visit.mjs:5'));
    assert.deepEqual(account.statuses, { 200: report.runs });
  });

  test('clears the repaired form, and tears down', async () => {
    const running = await begin('/', scenario('visit.mjs', VISIT), FIXED);
    const { status, stdout, stderr } = await running.ended;
    assert.deepEqual([status, stderr], [0, 'torn down\n'], stdout);
  });

  test('follows server-sent events', async () => {
    const text = `exports.run = async (i, { fetch }) => {
      const events = (await fetch('/events')).body.getReader();
      await events.read();
      await events.cancel();
    };`;
    assert.deepEqual(holdersOf(await reportOn('/', scenario('events.cjs', text))), ['listeners']);
  });

  test('is inconclusive if it sends nothing', async () => {
    const report = await reportOn('/', scenario('idle.cjs', 'exports.run = () => {};'));
    assert.match(`${report.verdict}: ${report.reason}`, /^inconclusive: .*sent nothing/);
  });

  for (const [what, name, text, message] of [
    ['throws', 'a.cjs', 'exports.run = (i) => {\n  null.id;\n};', /a\.cjs:2[^]*null\.id/],
    ['cannot be parsed', 'b.mjs', '\n\nexport function run( {', /b\.mjs:3/],
    ['has no run()', 'c.cjs', 'exports.go = () => {};', /c\.cjs.*run/],
    ['exits', 'd.cjs', 'exports.run = () => process.exit();', /Remove process\.exit/],
    ['never yields', 'e.cjs', 'exports.run = () => { for (;;); };', /endless loop/],
  ])
    test(`reports one that ${what}`, async () => {
      const stderr = await errorOf('/', [...scenario(name, text), '--request-timeout', '5s']);
      assert.match(stderr, /SCENARIO_FAILED/);
      assert.match(stderr, message);
    });
});

describe('--load', { concurrency: 3 }, () => {
  // Each run of it is shorter than a hunt, and longer than a batch.
  const client = saved(
    'client.js',
    `require('node:fs').writeFileSync(process.env.PID_FILE, String(process.pid));
    const get = () => new Promise((done) =>
      require('node:http').get('http://127.0.0.1:' + process.env.PORT + '/leak', (answer) => answer.resume().on('end', done)));
    (async () => { for (let i = 0; i < Number(process.argv[2]); i++) await get(); })();`,
  );
  const load = (requests) => ['--load', `"${process.execPath}" ${client} ${requests}`];

  test('runs the command as often as needed, and counts in the server', async () => {
    const report = await reportOn('/', load(700));
    assertLeaksAnEntry(report);
    assert.deepEqual(report.routes[0].statuses, { 200: report.runs });
  });

  test('reports a command that fails, or that misses the server', async () => {
    assert.match(
      await errorOf('/', ['--load', 'echo no luck; exit 7']),
      /status 7.*LOAD_FAILED[^]*no luck/,
    );
    assert.match(await errorOf('/', ['--load', 'true']), /no HTTP request/);
  });

  for (const signal of ['SIGINT', 'SIGKILL'])
    test(`leaves no command behind after ${signal}`, async () => {
      const running = await begin('/', load(Infinity));
      while (!fs.statSync(running.pidFile, { throwIfNoEntry: false })?.size) await sleep(20);
      running.child.kill(signal);
      await running.ended;
      await assertStopped(running.pidFile);
    });
});

test('--urls narrows a leak down to its route, and clears the others together', async () => {
  const pages = Array.from({ length: 7 }, (_, at) => `/page/${at}`);
  const file = saved('urls.txt', pages.toSpliced(3, 0, 'POST /leak').join('\n'));
  const report = await reportOn('/', ['--urls', file]);
  assertLeaksAnEntry(report);
  assert.match(report.leaks[0].url, /\/leak$/);
  const clean = report.routes.filter(({ verdict }) => verdict === 'clean');
  assert.deepEqual(
    clean.map(({ traffic }) => traffic.parts.length),
    [pages.length],
  );
  assert.match(clean[0].reason, /Clients that hang up were not tried/);
});
