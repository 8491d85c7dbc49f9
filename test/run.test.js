'use strict';
// `heapline run` on real jobs.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { describe, test } = require('node:test');
const { formatReport } = require('heapline');
const { assertNear } = require('./support/assert.js');
const { markedLine } = require('./support/marked-line.js');
const { hasWalker, scratch } = require('./support/process.js');
const { reportOf, startRun } = require('./support/run-command.js');

const JOB = path.join(__dirname, 'fixtures/job.js');
const job = (kind, ...flags) => [process.execPath, ...flags, JOB, kind, '4'];
// A job that is ended from outside may have been meant to go on for ever.
const killedJob = (kind) => [...job(kind), 'killed'];
const script = (text) => [process.execPath, '-e', text];
const options = { skip: !hasWalker, concurrency: 2 };

function assertNames(report, holder, where = '') {
  const found = report.leaks.map((leak) => [leak.holder, leak.callSite?.line]);
  assert.deepEqual(found, [[holder + where, markedLine(JOB, holder)]], formatReport(report));
  return report.leaks[0];
}

describe('a job that grows gets its holder and its line', options, () => {
  test('in a loop that never yields', async () => {
    const running = startRun(killedJob('grows'));
    const report = await reportOf(running);
    const leak = assertNames(report, 'importedRows');
    // A row takes 600 bytes. On a busy machine the job falls behind its pace, and not evenly.
    const rate = (600 * /(\d+) rows/.exec(running.stderr)[1]) / 4;
    assertNear(leak.bytesPerRun, rate, rate / 2);
    assert.deepEqual(
      [report.unit, report.observed.signal, leak.thread],
      ['second', 'SIGTERM', undefined],
    );
    assert.match(report.reason, /SIGTERM .* still growing at the end/);
  });

  for (const [kind, holder] of [
    ['local', 'seenRows'],
    ['local-async', 'rowsById'],
  ])
    test(`in the variable ${holder}, which is gone by the exit`, async () => {
      const { verdict, because, leaks, peak } = await reportOf(startRun(job(kind)));
      assert.deepEqual([verdict, because.code, leaks], ['inconclusive', 'accumulates', []]);
      assert.equal(peak.holders[0].holder, `${holder} (in ${kind})`);
      assertNear(peak.bytes, 5e6 + 600 * 80_000, 20e6);
    });

  test('in small Buffers, which are no threat to the heap', async () => {
    const report = await reportOf(startRun(killedJob('buffers')));
    const { bytesPerRun, externalBytesPerRun } = assertNames(report, 'chunks');
    assertNear(externalBytesPerRun / bytesPerRun, 1, 0.1);
  });

  test('and not another array that takes its place at the end', async () => {
    assertNames(await reportOf(startRun(killedJob('replaces'))), 'collected');
  });

  test('in a child and in a Worker', async () => {
    const inChild = await reportOf(startRun(killedJob('child')));
    assert.deepEqual(assertNames(inChild, 'importedRows').thread, {
      pid: inChild.observed.pids[1],
      threadId: 0,
    });
    const inWorker = await reportOf(startRun(killedJob('worker')));
    assert.equal(assertNames(inWorker, 'importedRows').thread.threadId, 1);
  });

  test('when it is interrupted', async () => {
    const running = startRun(job('endless'));
    await running.waitFor(/enough/);
    running.child.kill('SIGINT');
    const report = await reportOf(running);
    assertNames(report, 'importedRows');
    assert.equal(report.observed.signal, 'SIGINT');
  });
});

describe('a death at the heap limit gets its holder and its line', options, () => {
  for (const [kind, holder, megabytes] of [
    ['dies', 'importedRows', 48],
    ['dies-local', 'allRows', 128],
  ])
    test(`${holder}, in ${megabytes} MB`, async () => {
      const cwd = scratch();
      const report = await reportOf(
        startRun(job(kind, `--max-old-space-size=${megabytes}`), { cwd }),
      );
      const { signal, pids, diedAtHeapLimit } = report.observed;
      assertNames(report, holder, kind === 'dies' ? '' : ` (in ${kind})`);
      assert.deepEqual([signal, diedAtHeapLimit], ['SIGABRT', [{ pid: pids[0], threadId: 0 }]]);
    });

  test('in a Worker, whose process lives on', async () => {
    const running = startRun(job('worker-dies'));
    const report = await reportOf(running);
    assert.equal(assertNames(report, 'importedRows').thread.threadId, 1);
    assert.deepEqual([report.observed.exitCode, running.stderr], [0, 'ERR_WORKER_OUT_OF_MEMORY\n']);
  });
});

describe('a job in bounded memory is clean', options, () => {
  for (const kind of ['streams', 'window', 'batches', 'loads-first'])
    test(kind, async () => {
      const report = await reportOf(startRun(job(kind)));
      assert.equal(report.verdict, 'clean', formatReport(report));
    });
});

describe('the command', options, () => {
  test('has its own stdin, output and status, and leaves nothing behind', async () => {
    const [temporary, page] = [scratch(), path.join(scratch(), 'run.html')];
    const running = startRun(
      script(
        "process.stdin.pipe(process.stdout); console.error('oops'); process.exitCode = 5; setTimeout(() => {}, 1000)",
      ),
      {
        flags: ['--html', page],
        env: { TMPDIR: temporary },
      },
    );
    running.child.stdin.end('a row\n');
    const { status, stdout, stderr } = await running.ended;
    assert.match(stdout, /^a row\n\nINCONCLUSIVE\nThe command exited with status 5 /);
    assert.deepEqual([status, stderr, fs.readdirSync(temporary)], [3, 'oops\n', []]);
    assert.match(fs.readFileSync(page, 'utf8'), /exited with status 5/);
  });

  for (const [whom, sign] of [
    ['heapline alone', 1],
    ['the whole group', -1],
  ])
    test(`gets a signal once, which is sent to ${whom}`, async () => {
      const text = `process.once('SIGTERM', () => setTimeout(() => process.exit(6), 1000));
        setInterval(() => {}, 1000);
        console.log('ready');`;
      const running = startRun(script(text), { detached: true });
      await running.waitFor(/ready/);
      process.kill(sign * running.child.pid, 'SIGTERM');
      assert.equal((await reportOf(running)).observed.exitCode, 6);
    });

  test('that leaves a process behind says so, and does not wait for it', async (t) => {
    const text = `const stays = "console.log('up'); setTimeout(() => {}, 170000)";
      const child = require('node:child_process').spawn(process.execPath, ['-e', stays]);
      child.stdout.once('data', () => process.exit());`;
    const { notes, observed } = await reportOf(startRun(script(text)));
    t.after(() => process.kill(observed.pids[1]));
    assert.match(notes.join(), new RegExp(`left Node running, as process ${observed.pids[1]}\\.`));
  });

  test("keeps the user's NODE_OPTIONS, and can use heapline's sampler itself", async () => {
    const text = `const sampler = require('heapline').startSampling();
      sampler.stop().then(() => console.log(process.title));`;
    const running = startRun(script(text), { env: { NODE_OPTIONS: '--title=importer' } });
    assert.equal((await reportOf(running)).observed.exitCode, 0, running.stderr);
    assert.equal(running.stderr, 'importer\n');
  });

  for (const [command, code] of [
    [['no-such-program'], 'COMMAND_FAILED'],
    [['true'], 'NOT_NODE'],
  ])
    test(`${command} gives ${code}`, async () => {
      const { status, stderr } = await startRun(command, { flags: [] }).ended;
      assert.deepEqual([status, /ERR_HEAPLINE_(\w+)/.exec(stderr)?.[1]], [2, code]);
    });
});
