'use strict';
// Captures that meet each other, a killed one's remains, or a system that has run out of something.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { describe, test } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const { open } = require('heapline');
const { IDLE, WROTE, readProc, snapshotChildrenOf, startArmed } = require('./support/armed.js');
const { cli, inChild, scratch } = require('./support/process.js');

const LARGE_HEAP =
  'globalThis.rows = Array.from({ length: 700000 }, (_, id) => ({ id, tags: [id] }));';

async function nextChildOf(pid) {
  while (snapshotChildrenOf(pid).length === 0) await sleep(1);
  return snapshotChildrenOf(pid)[0];
}

describe('captures', { concurrency: 2, skip: process.platform !== 'linux' }, () => {
  test("of a cluster's workers take turns", async (t) => {
    const app = startArmed(
      t,
      `const cluster = require('node:cluster');
       if (cluster.isPrimary) for (let i = 0; i < 3; i++) cluster.fork();
       else { ${LARGE_HEAP} console.log('worker', process.pid); }`,
    );
    const workers = (await app.waitFor(/worker (\d+)\nworker (\d+)\nworker (\d+)\n/)).slice(1);
    app.child.kill('SIGUSR2');
    let isOver = false;
    const written = app.waitFor(/(wrote [^]*){4}/).finally(() => (isOver = true));
    const seen = new Set();
    for (; !isOver; await sleep(2)) {
      const children = workers.flatMap(snapshotChildrenOf);
      for (const child of children) seen.add(child);
      // One can end and the next begin while the list is being made.
      assert.ok(children.filter((child) => readProc(`${child}/comm`)).length <= 1);
    }
    await written;
    assert.equal(seen.size, 3);
  });

  test('from code go on while a recording waits for its time', async (t) => {
    const app = startArmed(
      t,
      `process.on('SIGUSR2', () => setTimeout(() => require(${JSON.stringify(require.resolve('heapline'))})
         .writeSnapshot({ file: __dirname }).then(({ engine }) => console.log('done by', engine)), 100));
       ${IDLE}`,
      { HEAPLINE_KIND: 'profile', HEAPLINE_DURATION: '1h' },
    );
    await app.waitFor(/ready/);
    app.child.kill('SIGUSR2');
    await app.waitFor(/done by \w+/);
  });

  for (const kind of ['snapshot', 'profile']) {
    test(`of one thread do not wait for another that is blocked (${kind})`, async (t) => {
      const app = startArmed(
        t,
        `const fs = require('node:fs');
         const { Worker, isMainThread } = require('node:worker_threads');
         const pipe = __filename + '.fifo';
         if (isMainThread) {
           require('node:child_process').execFileSync('mkfifo', [pipe]);
           new Worker(__filename).on('message', () => {
             fs.writeSync(1, 'waiting for ' + pipe + '\\n');
             fs.readFileSync(pipe);
           });
         } else {
           require('node:worker_threads').parentPort.postMessage('armed');
         }
         setInterval(() => {}, 1e6);`,
        { HEAPLINE_KIND: kind, HEAPLINE_DURATION: '20' },
      );
      const writer = await fs.promises.open((await app.waitFor(/waiting for (.*)\n/))[1], 'w');
      app.child.kill('SIGUSR2');
      await app.waitFor(/wrote .*-1-signal/);
      await writer.close();
      await app.waitFor(/wrote .*-0-signal/);
    });
  }

  test('of two recordings that overlap are both made', async (t) => {
    const app = startArmed(t, IDLE);
    await app.waitFor(/ready/);
    const record = () => cli('capture', app.child.pid, '--kind', 'profile', '--duration', '700ms');
    const files = (await Promise.all([record(), record()])).map(({ stdout }) => stdout.trim());
    assert.deepEqual(
      fs.readdirSync(app.dir).sort(),
      files.map((file) => path.basename(file)).sort(),
    );
  });

  test('that were killed leave a file that the next start removes, unlike one being written', async (t) => {
    const dir = scratch();
    const partials = () => fs.readdirSync(dir).filter((name) => name.endsWith('.tmp'));
    const app = startArmed(t, `${LARGE_HEAP} ${IDLE}`, { HEAPLINE_DIR: dir });
    await app.waitFor(/ready/);
    app.child.kill('SIGUSR2');
    const child = await nextChildOf(app.child.pid);
    for (const pid of [app.child.pid, child]) process.kill(pid, 'SIGSTOP');
    fs.writeFileSync(path.join(dir, '.heapline-notes.tmp'), '');
    for (const name of partials()) fs.utimesSync(path.join(dir, name), 1, 1);
    // A request waits behind the start's sweep, and a profile needs no turn.
    const restart = async () => {
      const next = startArmed(t, IDLE, { HEAPLINE_DIR: dir });
      await next.waitFor(/ready/);
      await cli('capture', next.child.pid, '--kind', 'profile', '--duration', '1');
    };
    await restart();
    assert.equal(partials().length, 2);
    for (const pid of [app.child.pid, child]) process.kill(pid, 'SIGKILL');
    await app.ended;
    await restart();
    assert.deepEqual(partials(), ['.heapline-notes.tmp']);
  });

  test("in mode 'fork' say so, and leave the server alive, when no thread or process can be made", async (t) => {
    const dir = scratch();
    fs.chmodSync(dir, 0o777);
    const app = startArmed(
      t,
      `const { arm, writeSnapshot } = require(${JSON.stringify(require.resolve('heapline'))});
       if (process.getuid() === 0) process.setuid(40000 + process.pid % 20000); // Root has no such limit.
       arm({ dir: process.env.HEAPLINE_DIR, mode: 'fork', rssThresholdBytes: 150e6, heapThresholdBytes: 50e6 });
       require('node:child_process').execFileSync('prlimit', ['--pid', String(process.pid), '--nproc=1']);
       process.on('SIGHUP', () => { ${LARGE_HEAP} globalThis.filler = Buffer.alloc(150e6, 1); gc(); });
       process.on('SIGINT', () => writeSnapshot({ file: process.env.HEAPLINE_DIR, mode: 'fork' }).catch((error) => console.log(error.code)));
       ${IDLE}`,
      { HEAPLINE_DIR: dir },
      ['--expose-gc'],
    );
    await app.waitFor(/ready/);
    const refusals = (count) => app.waitFor(new RegExp(`(refused to fork[^]*){${count}}`));
    app.child.kill('SIGUSR2');
    await refusals(1);
    app.child.kill('SIGHUP');
    await refusals(3);
    app.child.kill('SIGINT');
    await app.waitFor(/^ERR_HEAPLINE_CAPTURE_FAILED$/m);
    assert.match((await cli('capture', app.child.pid)).stderr, /refused to fork/);
    const profile = await cli('capture', app.child.pid, '--kind', 'profile', '--duration', '10');
    assert.equal((await open(profile.stdout.trim())).kind, 'profile');
    assert.equal(WROTE.exec(app.stderr)?.[1] ?? profile.stdout.trim(), profile.stdout.trim());
  });

  test('leave V8 following no object after releaseIds(), however they went', async () => {
    const followed = await inChild(
      async ({ releaseIds, writeSnapshot }, file) => {
        const fs = require('node:fs');
        const { native } = require(`${process.cwd()}/lib/native/load.js`);
        const witness = {};
        const keep = () => writeSnapshot({ file, keepIds: true });
        const untilChild = async () => {
          const children = () => fs.readFileSync(`/proc/self/task/${process.pid}/children`, 'utf8');
          while (!children()) await new Promise(setImmediate);
          return Number(children());
        };
        const courses = {
          'a plain one between': async () => [await keep(), await writeSnapshot({ file })],
          'an inline one between': async () => [
            await keep(),
            await writeSnapshot({ file, mode: 'inline' }),
          ],
          async 'released while the child writes'() {
            const pending = keep();
            await untilChild();
            releaseIds();
            await pending;
          },
          async 'a child that was killed'() {
            const pending = keep();
            process.kill(await untilChild(), 'SIGKILL');
            await pending.catch(() => {});
          },
        };
        await keep();
        const followed = native.objectId(witness) > 0 ? ['before'] : [];
        for (const [name, course] of Object.entries(courses)) {
          await course();
          releaseIds();
          if (native.objectId(witness) > 0) followed.push(name);
        }
        return followed;
      },
      { args: [scratch()] },
    );
    assert.deepEqual(followed, ['before']);
  });
});
