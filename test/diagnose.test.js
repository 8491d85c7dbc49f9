'use strict';
// `heapline diagnose` on real programs that were started without heapline.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { describe, test } = require('node:test');
const { formatReport } = require('heapline');
const { ObservedProcess } = require('../lib/diagnose/observed-process.js');
const { Target } = require('../lib/diagnose/target.js');
const { assertNear, printedReport } = require('./support/assert.js');
const { fails, startGroup, startPlain, succeeds, until } = require('./support/attach.js');
const { markedLine } = require('./support/marked-line.js');
const { cli, hasWalker, root, scratch, start } = require('./support/process.js');

const FIXTURE = path.join(root, 'test/fixtures/diagnosed.js');
const lineOf = (name) => markedLine(FIXTURE, name);
const FOR = ['--for', '10s'];

async function startProgram(t, names, env, flags = []) {
  const command = [process.execPath, '--inspect-port=0', ...flags, FIXTURE, ...names];
  const app = startGroup(t, command, { env: { WARM_UP: 10_000, ...env } });
  await app.waitFor(/ready/);
  return app.child.pid;
}

const diagnose = async (pid, ...flags) =>
  printedReport(await cli('diagnose', pid, '--json', ...FOR, ...flags));

const holdersOf = (rows) => rows.map(({ holder }) => holder);

describe('diagnose', { skip: !hasWalker, concurrency: 3 }, () => {
  test('names a hot leak alone beside a cache that turns over, with its line and rate', async (t) => {
    const pid = await startProgram(t, ['orders', 'turnover', 'inFlight']);
    const html = path.join(scratch(), 'report.html');
    const report = await diagnose(pid, '--html', html);
    const [leak] = report.leaks;
    assert.deepEqual([report.unit, holdersOf(report.leaks)], ['second', ['recentOrders']]);
    assert.deepEqual([leak.callSite.file, leak.callSite.line], [FIXTURE, lineOf('orders')]);
    assert.equal(leak.stack[0].functionName, 'remember');
    // A string of 400 characters, an object with two fields, and a slot of the Map.
    assertNear(report.bytesPerRun, 2000 * (416 + 40 + 28), 100_000);
    assertNear(report.growth.heap, report.bytesPerRun, 200_000);
    assert.ok(
      report.excused.some((row) => row.holder === 'pageCache' && row.because.code === 'turnsOver'),
    );
    assert.deepEqual(holdersOf(report.largest).slice(0, 2).sort(), ['pageCache', 'recentOrders']);
    assert.match(
      formatReport(report, { colour: false }),
      /^LEAK: [\d.]+ GB an hour\. At this rate the heap is full in about \d+ \w+\.\n[^]*1\. recentOrders keeps/,
    );
    assert.match(fs.readFileSync(html, 'utf8'), /recentOrders/);
  });

  test('tells leaks of every shape apart, each with its line', async (t) => {
    const holders = {
      listeners: 'prices._events.change',
      subscribers: 'rates.observers',
      numbers: 'latencies',
      pools: 'pools[*].waiting',
      list: 'history (chain of previous)',
      buffers: 'uploads',
      timers: 'timerListMap[3600000]',
      neverPruned: 'sessions',
    };
    const { leaks, growth } = await diagnose(
      await startProgram(t, Object.keys(holders), { RATE: 1000, WARM_UP: 5000 }),
    );
    assert.deepEqual(
      Object.fromEntries(
        leaks.map(({ holder, callSite }) => [holder.replace(/ \(from .*/, ''), callSite?.line]),
      ),
      Object.fromEntries(Object.entries(holders).map(([name, holder]) => [holder, lineOf(name)])),
    );
    assertNear(growth.buffers, 1e6, 1e5);
  });

  test('finds a leak in a Worker, and lets it be ignored', async (t) => {
    const pid = await startProgram(t, ['worker']);
    const { leaks } = await diagnose(pid);
    assert.deepEqual(
      leaks.map(({ holder, thread }) => [holder, thread]),
      [['recentOrders', { pid, threadId: 1 }]],
    );
    const { verdict, excused } = await diagnose(pid, '--ignore', 'recentOrders');
    assert.deepEqual([verdict, excused[0].because.code], ['clean', 'ignored']);
  });

  test("reads a cache's limit from the census, in a library too", async (t) => {
    const { verdict, reason, excused } = await diagnose(
      await startProgram(t, ['limited', 'library', 'turnover', 'lookups']),
    );
    assert.equal(verdict, 'clean', reason);
    assert.deepEqual(
      excused.flatMap(({ because }) => because.limit ?? []).sort(),
      [200_000, 300_000],
    );
  });

  test('takes a limit that the heap cannot hold for none, and does without a sampler', async (t) => {
    const flags = ['--heap-prof', `--heap-prof-dir=${scratch()}`];
    const { leaks, notes } = await diagnose(
      await startProgram(t, ['limited'], { LIMIT: 1e9 }, flags),
    );
    assert.match(leaks[0].advice, /limit of 1,000,000,000.*cannot hold/);
    assert.match(notes.join(), /no stacks/);
  });

  test('says that native memory grows', async (t) => {
    const ADDON = require('./support/addon.js').troublemaker();
    const { leaks, growth } = await diagnose(await startProgram(t, ['malloc'], { ADDON }));
    assert.deepEqual(holdersOf(leaks), ['(native code)']);
    assertNear(growth.native, 6e6, 1.5e6);
  });

  test('is inconclusive without traffic, and says how long to watch', async (t) => {
    const { verdict, because, reason } = await diagnose(
      await startProgram(t, ['turnover'], { RATE: 5, WARM_UP: 0 }),
    );
    assert.deepEqual([verdict, because.code], ['inconclusive', 'quiet']);
    assert.match(reason, /--for \d+[mh]/);
  });

  test("lets no text of the program's out, unless keys are asked for", async (t) => {
    const pid = await startProgram(t, ['tenants']);
    await succeeds('attach', pid);
    async function censusOf(showsKeys) {
      const target = new Target(pid, new AbortController().signal);
      // The process may not have seen the last connection end yet.
      await until(() => target.begin(showsKeys).then(Boolean, () => false));
      return String((await target.takeCensus(0).finally(() => target.end())).body);
    }
    const [hidden, shown] = [await censusOf(false), await censusOf(true)];
    assert.match(hidden, /"byToken"/);
    assert.doesNotMatch(hidden, /secretTOKEN|(\d+) \1 \1 /);
    assert.match(shown, /secretTOKEN/);
    assert.doesNotMatch(shown, /(\d+) \1 \1 /);
    assert.deepEqual(holdersOf((await diagnose(pid)).leaks), ['byToken[…]']);
  });

  for (const signal of ['SIGINT', 'SIGKILL'])
    test(`observes alone, and stops sampling on ${signal}`, async (t) => {
      const app = await startPlain(
        t,
        "const session = new (require('node:inspector').Session)(); session.connect();",
      );
      const isSampling = () =>
        app.ask(
          "let isOn; session.post('HeapProfiler.getSamplingProfile', (error) => (isOn = !error)); isOn",
        );
      const command = start(process.execPath, [
        'lib/cli/heapline.js',
        'diagnose',
        app.pid,
        '--for',
        '1h',
      ]);
      await until(isSampling);
      await fails(/Another .heapline diagnose.*ALREADY_STARTED/, 'diagnose', app.pid);
      command.child.kill(signal);
      assert.equal((await command.ended).status, signal === 'SIGINT' ? 130 : null);
      await until(async () => !(await isSampling()));
      assert.equal(await app.inspectorUrl(), null);
    });

  test('does not keep a process alive, and is never clean about one that has ended', async (t) => {
    const app = await startPlain(t, 'process.exitCode = 5;');
    const command = start(process.execPath, [
      'lib/cli/heapline.js',
      'diagnose',
      app.pid,
      '--for',
      '1m',
    ]);
    await command.waitFor(/observing/);
    setTimeout(() => app.child.stdin.end(), 2000);
    assert.equal((await app.ended).status, 5);
    const { status, stdout, stderr } = await command.ended;
    assert.match(
      `${status} ${stdout}${stderr}`,
      /^3 INCONCLUSIVE\nA process ended|^2 [^]*PROCESS_ENDED/,
    );
  });

  test('gives up on an armed process that is blocked, or stopped', async (t) => {
    const app = await startPlain(t);
    const [attached] = (await succeeds('attach', app.pid)).processes;
    const target = new ObservedProcess(attached, { signal: t.signal, timeoutMs: 500 });
    await target.begin(false);
    const child =
      "require('node:child_process').execSync('echo blocked; sleep 600', { stdio: [0, 1] })";
    app.ask(child).catch(() => {});
    await app.waitFor(/blocked/);
    await target.look();
    assert.match(target.threads[0].failure.message, /blocked in native code/);
    target.end();
    process.kill(app.pid, 'SIGSTOP');
    await Promise.all(
      ['diagnose', 'capture'].map((name) => fails(/is stopped.*OUT_OF_REACH/, name, app.pid)),
    );
  });

  test('is refused without headroom, and leaves the process unharmed', async (t) => {
    const app = await startPlain(t, '', { env: { HEAPLINE_MEMORY_LIMIT: '50MB' } });
    await fails(/A census.*stated limit.*NO_HEADROOM/, 'diagnose', app.pid);
    assert.equal(await app.ask('1 + 1'), 2);
  });
});
