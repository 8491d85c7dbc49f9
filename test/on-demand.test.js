'use strict';
// heapline/register, `heapline capture`, and the thresholds.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { describe, test } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const { open } = require('heapline');
const { IDLE, WROTE, startArmed } = require('./support/armed.js');
const { cli, hasWalker, inChild, node, scratch, start } = require('./support/process.js');

const HOARD = 'globalThis.hoard = []; const grow = () => hoard.push(new Array(20000).fill(0));';

describe('an armed process', { concurrency: 3, skip: process.platform === 'win32' }, () => {
  // First, because it waits a minute while the others run.
  test('that is blocked in native code says so after a minute, and is captured once it returns', async (t) => {
    const app = startArmed(
      t,
      `const fs = require('node:fs');
       const pipe = __filename + '.fifo';
       require('node:child_process').execFileSync('mkfifo', [pipe]);
       fs.writeSync(1, 'waiting for ' + pipe + '\\n');
       fs.readFileSync(pipe);
       ${IDLE}`,
    );
    const [, pipe] = await app.waitFor(/waiting for (.*)\n/);
    const writer = await fs.promises.open(pipe, 'w');
    assert.match((await cli('capture', app.child.pid)).stderr, /blocked in native code.*FAILED/);
    const second = cli('capture', app.child.pid);
    await require('node:timers/promises').setTimeout(2000);
    await writer.close();
    assert.equal((await open((await second).stdout.trim())).kind, 'snapshot');
  });

  test('takes no request from another user', { skip: process.getuid?.() !== 0 }, async (t) => {
    const app = startArmed(t, IDLE);
    await app.waitFor(/ready/);
    // It drops its rights only once it has loaded, since the checkout may be root's alone.
    const asNobody = (load, act) =>
      node([
        '-e',
        `${load}; process.setuid(65534); ${act}`,
        'heapline',
        'capture',
        `${app.child.pid}`,
      ]);
    const command = await asNobody(
      "const program = new (require('commander').Command)(); require('./lib/cli/capture.js').addTo(program)",
      "program.parseAsync(process.argv.slice(2), { from: 'user' })",
    );
    assert.match(command.stderr, /belongs to another user.*NOT_ARMED/);
    const direct = await asNobody(
      '',
      `net.connect('/tmp/heapline-0/${app.child.pid}').on('error', (error) => console.log(error.code))`,
    );
    assert.deepEqual([direct.stdout, fs.existsSync(app.dir)], ['EACCES\n', false]);
  });

  test('can be captured as process 1 of a container', async (t) => {
    const script = path.join(scratch(), 'app.js');
    fs.writeFileSync(
      script,
      `require('node:child_process').execFile(process.execPath, ['lib/cli/heapline.js', 'capture', '1'],
         (error, stdout) => console.log(error ?? stdout));`,
    );
    // Another test run could have a process 1 too, so the sockets' folder is private.
    const sockets = '/tmp/heapline-0';
    const command = `mkdir -p -m 700 ${sockets} && mount -t tmpfs -o mode=700 tmpfs ${sockets} && echo mounted && exec "$@"`;
    const { stdout } = await start(
      'unshare',
      [
        '-rmpf',
        '--mount-proc',
        'sh',
        '-c',
        command,
        'sh',
        process.execPath,
        '-r',
        'heapline/register',
        script,
      ],
      { env: { HEAPLINE_DIR: scratch() } },
    ).ended;
    if (!stdout.startsWith('mounted')) return t.skip('this system allows no private namespace');
    assert.equal((await open(/^.*-1-0-request\.heapsnapshot$/m.exec(stdout)[0])).kind, 'snapshot');
  });

  test("makes one capture for a burst of signals, and keeps the application's handler", async (t) => {
    const app = startArmed(t, `process.on('SIGUSR2', () => console.log('mine')); ${IDLE}`);
    await app.waitFor(/ready/);
    for (let i = 0; i < 20; i++) app.child.kill('SIGUSR2');
    const [, file] = await app.waitFor(WROTE);
    await app.waitFor(/mine/);
    // A request waits for any capture in progress.
    const requested = (await cli('capture', app.child.pid)).stdout.trim();
    assert.deepEqual(
      fs.readdirSync(app.dir),
      [file, requested].map((name) => path.basename(name)),
    );
    assert.equal((await open(file)).kind, 'snapshot');
  });

  for (const kind of ['snapshot', 'profile', 'timeline']) {
    test(`gives a ${kind} while it is stuck in a loop`, async (t) => {
      const env = {
        HEAPLINE_SIGNAL: 'hup',
        HEAPLINE_KIND: kind,
        HEAPLINE_DURATION: '200ms',
        HEAPLINE_GZIP: '1',
      };
      const app = startArmed(t, "require('node:fs').writeSync(1, 'ready\\n'); for (;;);", env, [
        '--import',
        'heapline/register',
      ]);
      await app.waitFor(/ready/);
      app.child.kill('SIGHUP');
      const captured = await open((await app.waitFor(WROTE))[1]);
      assert.equal(captured.kind, kind);
      if (kind === 'timeline') assert.equal(captured.hasSampledStacks, hasWalker);
    });
  }

  test('gives a file for each Worker and each cluster process, by signal and by command', async (t) => {
    const app = startArmed(
      t,
      `const cluster = require('node:cluster');
       const { Worker, isMainThread } = require('node:worker_threads');
       if (isMainThread && cluster.isPrimary) { cluster.fork(); new Worker(__filename); }
       ${IDLE}`,
      { HEAPLINE_KIND: 'profile', HEAPLINE_DURATION: '50' },
    );
    await app.waitFor(/ready[^]*ready[^]*ready/);
    app.child.kill('SIGUSR2');
    await app.waitFor(/(wrote [^]*){3}/);
    const { files, file } = JSON.parse((await cli('capture', app.child.pid, '--json')).stdout);
    assert.deepEqual(
      files.map(({ pid, threadId }) => [pid === app.child.pid, threadId]),
      [
        [false, 0],
        [true, 1],
        [true, 0],
      ],
    );
    assert.equal(file, files[2].file);
    for (const { file } of files) assert.equal((await open(file)).kind, 'snapshot');
    assert.equal(fs.readdirSync(app.dir).length, 6);
  });

  test('deletes its own oldest files, says which, and keeps each baseline', async (t) => {
    const dir = scratch();
    const app = startArmed(t, IDLE, { HEAPLINE_DIR: dir, HEAPLINE_MAX_FILES: '3' });
    await app.waitFor(/ready/);
    const named = (second, name) => `heapline-20200101T00000${second}.000Z-${name}`;
    const others = [
      named(0, '1-0.heapsnapshot'),
      named(0, '1-0-signal.heapsnapshot.keep'),
      'notes.heapsnapshot',
    ];
    const ofEnded = [0, 1].map((second) => named(second, '4999999-0-oom.heapsnapshot'));
    const ofRunning = [2, 3, 4].map((second) =>
      named(second, `${process.pid}-0-signal.heapsnapshot`),
    );
    for (const name of [...others, ...ofEnded, ...ofRunning]) {
      fs.writeFileSync(path.join(dir, name), 'x');
      fs.utimesSync(path.join(dir, name), 1, 1);
    }
    const capture = async (kind) => {
      const flags = ['--kind', kind, '--duration', '10ms', '--json'];
      const { file, deleted } = JSON.parse((await cli('capture', app.child.pid, ...flags)).stdout);
      return { file: path.basename(file), deleted: deleted.map((one) => path.basename(one)) };
    };
    const first = await capture('profile');
    assert.deepEqual(first.deleted, [ofEnded[1], ofRunning[1], ofRunning[2]]);
    await app.waitFor(new RegExp(`heapline: deleted .*${ofRunning[2]}`));
    const second = await capture('timeline');
    assert.deepEqual(second.deleted, [ofEnded[0]]);
    assert.deepEqual(
      fs.readdirSync(dir).sort(),
      [...others, ofRunning[0], first.file, second.file].sort(),
    );
  });

  test('keeps to its cap while Workers come and go', async (t) => {
    const app = startArmed(
      t,
      `const { Worker, isMainThread } = require('node:worker_threads');
      let worker = isMainThread && new Worker(__filename);
      if (isMainThread) process.stdin.on('data', () => worker.terminate().then(() => (worker = new Worker(__filename))));
      ${IDLE}`,
      { HEAPLINE_MAX_FILES: '3' },
    );
    const firsts = [];
    for (let round = 0; round < 5; round++) {
      await app.waitFor(new RegExp(`(ready\\n){${round + 2}}`));
      const flags = ['--kind', 'profile', '--duration', '10ms', '--json'];
      const { files } = JSON.parse((await cli('capture', app.child.pid, ...flags)).stdout);
      firsts.push(files.find(({ threadId }) => threadId === 0).file);
      await sleep(600); // Files of the last half second count as one capture, and stay.
      app.child.stdin.write('\n');
    }
    assert.equal(fs.readdirSync(app.dir).length, 3);
    assert.ok(fs.existsSync(firsts[0]));
  });

  test('says why there is no file, and lives on', async (t) => {
    const app = startArmed(t, IDLE, { HEAPLINE_DIR: path.join(__filename, 'impossible') });
    await app.waitFor(/ready/);
    const { status, stderr } = await cli('capture', app.child.pid);
    assert.deepEqual([status, app.child.exitCode], [2, null]);
    assert.match(stderr, /UNWRITABLE/);
    await app.waitFor(/^heapline: no snapshot of process \d+.*UNWRITABLE\]$/m);
    assert.equal(fs.statSync(`/tmp/heapline-${process.geteuid()}`).mode & 0o777, 0o700);
  });

  test('exits as it would have, and refuses a wrong setting at the start', async (t) => {
    assert.deepEqual(await startArmed(t, 'process.exitCode = 5').ended, {
      status: 5,
      signal: null,
      stdout: '',
      stderr: '',
    });
    assert.match(
      (await startArmed(t, '', { HEAPLINE_SIGNAL: 'SIGUSR1' }).ended).stderr,
      /HEAPLINE_SIGNAL must be one of/,
    );
  });

  test('that is not armed is left alone by the command', async (t) => {
    const app = startArmed(t, IDLE, {}, []);
    await app.waitFor(/ready/);
    const { status, stderr } = await cli('capture', app.child.pid);
    assert.deepEqual([status, app.child.exitCode, app.child.signalCode], [2, null, null]);
    assert.match(stderr, /not armed.*NOT_ARMED/);
  });

  test('can be armed and disarmed from code', async () => {
    const result = await inChild(({ arm }) => {
      const first = arm();
      const codes = [];
      try {
        arm();
      } catch (error) {
        codes.push(error.code);
      }
      first.disarm();
      arm({ signal: 'SIGHUP' }).disarm();
      return [...codes, process.listenerCount('SIGUSR2')];
    });
    assert.deepEqual(result, ['ERR_HEAPLINE_ALREADY_STARTED', 0]);
  });

  for (const env of [{ HEAPLINE_HEAP_THRESHOLD: '20MB' }, { HEAPLINE_RSS_THRESHOLD: '90MB' }]) {
    test(`captures at ${Object.keys(env)}`, async (t) => {
      const app = startArmed(
        t,
        `${HOARD} setInterval(() => { for (let i = 0; i < 10 && hoard.length < 400; i++) grow(); }, 5);`,
        env,
      );
      const [, file] = await app.waitFor(WROTE);
      assert.ok((await open(file)).totalBytes > 20e6);
    });
  }
});
