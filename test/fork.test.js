'use strict';
// Forked snapshots, and each way in which one can fail.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { describe, test } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const { diff, open } = require('heapline');
const { troublemaker } = require('./support/addon.js');
const { readProc, snapshotChildrenOf } = require('./support/armed.js');
const {
  hasAsan,
  hasWalker,
  inChild,
  node,
  resultOf,
  root,
  scratch,
  scriptOf,
  start,
} = require('./support/process.js');

// A server with a heap that takes a while. It prints how its snapshot went, and what is left.
function startCapturing(folder, engine) {
  const script = scriptOf(
    async ({ writeSnapshot }, folder, engine) => {
      const fs = require('node:fs');
      globalThis.kept = Array.from({ length: engine === 'v8' ? 150_000 : 1_500_000 }, (_, id) => ({
        id,
      }));
      const server = require('node:net').createServer().listen(0, '127.0.0.1');
      process.on('exit', () => fs.appendFileSync(`${folder}/../exits-${process.pid}`, 'x'));
      let answered = false;
      process.on('SIGUSR2', () => (answered = true));
      const advised = () => fs.readFileSync('/proc/self/smaps', 'utf8').match(/ dc /g)?.length ?? 0;
      const before = advised();
      const result = await writeSnapshot({ file: `${folder}/out`, engine }).catch(
        ({ code, message }) => ({
          code,
          message,
        }),
      );
      server.close();
      const children = fs.readFileSync(`/proc/self/task/${process.pid}/children`, 'utf8');
      return {
        ...result,
        answered,
        children,
        left: fs.readdirSync(folder),
        keptAdvice: advised() >= before / 2,
      };
    },
    [folder, engine],
  );
  const running = start(process.execPath, [script]);
  const { pid } = running.child;
  const seen = new Set();
  running.nextChild = async () => {
    for (; running.child.exitCode === null; await sleep(2)) {
      const child = snapshotChildrenOf(pid).find((id) => !seen.has(id));
      if (child) return seen.add(child) && child;
    }
  };
  return running;
}

function outputFolder() {
  const folder = path.join(scratch(), 'out');
  fs.mkdirSync(folder);
  return folder;
}

for (const [engine, niceness] of [
  ['walker', 0],
  ['v8', 10],
]) {
  const skip = engine === 'v8' ? process.platform !== 'linux' : !hasWalker;
  describe(`a snapshot forked for ${engine}`, { concurrency: 2, skip }, () => {
    test("lets the program run, touches nothing of the parent's, and is tried again if its child is stuck", async () => {
      const folder = outputFolder();
      const running = startCapturing(folder, engine);
      const child = await running.nextChild();
      process.kill(child, 'SIGSTOP');
      running.child.kill('SIGUSR2');
      const files = fs
        .readdirSync(`/proc/${child}/fd`)
        .map((fd) => fs.readlinkSync(`/proc/${child}/fd/${fd}`));
      assert.deepEqual(
        files.filter(
          (file) => file !== '/dev/null' && !file.startsWith(folder) && !file.startsWith('/proc/'),
        ),
        [],
      );
      assert.equal(readProc(`${child}/oom_score_adj`), '1000\n');
      assert.equal(
        Number(readProc(`${child}/stat`).split(' ')[18]),
        Math.max(niceness, os.getPriority()),
      );
      const { mode, attempts, answered, children, left, keptAdvice, file } = resultOf(
        await running.ended,
      );
      assert.deepEqual(
        { mode, answered, children, left, keptAdvice },
        { mode: 'fork', answered: true, children: '', left: ['out'], keptAdvice: true },
      );
      assert.ok(attempts >= 2);
      assert.equal((await (await open(file)).suspects())[0].holder, 'globalThis.kept');
      assert.deepEqual(fs.readdirSync(`${folder}/..`).sort(), [
        `exits-${running.child.pid}`,
        'out',
      ]);
    });

    for (const [what, signal, message] of [
      ['keeps crashing', 'SIGSEGV', /failed 5 times.*crashed/],
      ['is killed for lack of memory', 'SIGKILL', /lack of memory/],
    ]) {
      test(`whose child ${what} is an error, and leaves nothing`, async () => {
        const running = startCapturing(outputFolder(), engine);
        for (let child; (child = await running.nextChild());) process.kill(child, signal);
        const result = resultOf(await running.ended);
        assert.deepEqual(
          [result.code, result.left, result.children],
          ['ERR_HEAPLINE_CAPTURE_FAILED', [], ''],
        );
        assert.match(result.message, message);
      });
    }

    test('is finished even if the parent dies', async () => {
      const folder = outputFolder();
      const running = startCapturing(folder, engine);
      const child = await running.nextChild();
      running.child.kill('SIGKILL');
      while (/State:\s+[^Z\s]/.test(readProc(`${child}/status`))) await sleep(20);
      assert.ok((await open(path.join(folder, 'out'))).nodeCount > 150_000);
    });
  });
}

describe('a forked snapshot', { concurrency: 2, skip: process.platform !== 'linux' }, () => {
  test('can be compared by path, or by id with keepIds', async () => {
    const files = await inChild(
      async ({ releaseIds, writeSnapshot }, file) => {
        const receipts = (globalThis.receipts = []);
        const files = [];
        for (const keepIds of [false, false, true, true]) {
          for (let i = 0; i < 3000; i++) receipts.push({ lines: new Array(20).fill(i) });
          files.push((await writeSnapshot({ file, keepIds, mode: 'fork' })).file);
        }
        releaseIds();
        return files;
      },
      { args: [scratch()] },
    );
    const heaps = await Promise.all(files.map((file) => open(file)));
    for (const [first, method] of [
      [0, 'path'],
      [2, 'id'],
    ]) {
      const { matchedBy, holders } = await diff(heaps[first], heaps[first + 1]);
      assert.deepEqual(
        [matchedBy, holders[0].holder, holders[0].countDelta],
        [method, 'globalThis.receipts', 6000],
      );
    }
  });

  test('gives up on parking a busy helper thread, lets the program run, and tries again', async () => {
    const { attempts, nodeCount } = await inChild(
      async ({ open, writeSnapshot }, addon, file) => {
        const { occupyHelperThread, releaseHelperThread, wasHelperFree } = require(addon);
        occupyHelperThread();
        // The thread stays busy until this loop has seen the others parked for long, and freed.
        let parkedTurns = 0;
        const timer = setInterval(() => {
          if (!wasHelperFree()) return parkedTurns++;
          if (parkedTurns > 20) releaseHelperThread();
          parkedTurns = 0;
        }, 50);
        const result = await writeSnapshot({ file, engine: 'v8' });
        clearInterval(timer);
        return { ...result, nodeCount: (await open(result.file)).nodeCount };
      },
      { args: [troublemaker(), scratch()] },
    );
    assert.ok(attempts >= 2 && nodeCount > 10_000, `${[attempts, nodeCount]}`);
  });

  test(
    'is valid every time amid Workers, files, crypto and child processes',
    { skip: hasAsan },
    async () => {
      const { status, stdout, stderr } = await node([
        path.join(root, 'scripts/stress-fork.js'),
        '5',
      ]);
      assert.equal(status, 0, stdout + stderr);
      assert.match(stdout, /5 of 5 valid/);
    },
  );
});

test(
  'a lack of descriptors is not blamed on the file or on /proc',
  { skip: !hasWalker },
  async () => {
    const script = scriptOf(
      async ({ open, writeSnapshot }, folder) => {
        const fs = require('node:fs');
        const write = () => writeSnapshot({ file: folder, mode: 'fork' });
        const { file } = await write();
        const read = () => open(file);
        await read();
        const taken = [];
        try {
          for (;;) taken.push(fs.openSync('/dev/null'));
        } catch {
          // There are none left now.
        }
        const messageOf = (call) => call().catch(({ message }) => message);
        const messages = [await messageOf(read), await messageOf(write)];
        fs.closeSync(taken.pop());
        messages.push(await messageOf(write));
        for (const descriptor of taken) fs.closeSync(descriptor);
        return messages;
      },
      [scratch()],
    );
    const limited = start('sh', ['-c', 'ulimit -n 100; exec "$@"', 'sh', process.execPath, script]);
    for (const message of resultOf(await limited.ended))
      assert.match(message, /No more files can be opened.*ulimit -n/);
  },
);
