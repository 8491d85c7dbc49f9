'use strict';
// A capture at the heap limit has to name the holder, and to change nothing about how the program ends.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { describe, test } = require('node:test');
const { open } = require('heapline');
const { snapshotChildrenOf, startArmed } = require('./support/armed.js');
const { hasWalker } = require('./support/process.js');

// What each call keeps.
const LEAKS = {
  'small objects': "{ id: n, name: 'user' + n, tags: [n] }",
  arrays: 'new Array(500).fill(n)',
  'large arrays': 'new Array(40000).fill(0.5)',
  strings: "JSON.stringify([n, 'x'.repeat(2000)])",
  closures: '((row) => () => row)([n, n, n])',
  promises: 'new Promise(() => {}).then(() => n)',
};
const DRIVERS = {
  'in optimized code': 'for (;;) leak();',
  'from a timer': 'setInterval(() => { for (let i = 0; i < 3000; i++) leak(); }, 0);',
};
const programOf = (leak, driver) =>
  `const hoard = new Map(); let n = 0; const leak = () => hoard.set(n++, ${leak}); ${driver}`;

const startLimited = (t, source, env) =>
  startArmed(t, source, { HEAPLINE_ON_OOM: '1', ...env }, [
    '-r',
    'heapline/register',
    '--max-old-space-size=32',
    '--max-semi-space-size=4',
  ]);

async function assertOneFileWithHolder(app, holder) {
  const files = fs.readdirSync(app.dir);
  assert.match(files.join(), /^[^,]*-oom\.heapsnapshot$/, app.stderr);
  const heap = await open(path.join(app.dir, files[0]));
  assert.match((await heap.suspects())[0].holder, holder);
  heap.close();
}

async function assertDiesWithFile(app, holder = /^hoard$/) {
  const { signal, stderr } = await app.ended;
  assert.equal(signal, 'SIGABRT', stderr);
  assert.match(stderr, /heap out of memory/);
  await assertOneFileWithHolder(app, holder);
}

describe('at the heap limit', { concurrency: 2, skip: process.platform === 'win32' }, () => {
  for (const [what, leak] of Object.entries(LEAKS)) {
    for (const [how, driver] of Object.entries(DRIVERS)) {
      test(`a leak of ${what} ${how} leaves a file with its holder`, (t) =>
        assertDiesWithFile(startLimited(t, programOf(leak, driver))));
    }

    test(`a Worker that leaks ${what} leaves a file, and only the Worker dies`, async (t) => {
      const app = startArmed(
        t,
        `const { Worker, isMainThread } = require('node:worker_threads');
         const resourceLimits = { maxOldGenerationSizeMb: 24, maxYoungGenerationSizeMb: 8 };
         if (isMainThread) new Worker(__filename, { resourceLimits }).on('error', (error) => console.log(error.code));
         else { ${programOf(leak, DRIVERS['from a timer'])} }`,
        { HEAPLINE_ON_OOM: '1' },
      );
      const { status, stdout, stderr } = await app.ended;
      assert.deepEqual([status, stdout], [0, 'ERR_WORKER_OUT_OF_MEMORY\n'], stderr);
      await assertOneFileWithHolder(app, /^hoard$/);
    });
  }

  test('a Worker whose young generation is larger than its limit takes no process with it', async (t) => {
    const app = startArmed(
      t,
      `const { Worker, isMainThread } = require('node:worker_threads');
       const resourceLimits = { maxOldGenerationSizeMb: 40, maxYoungGenerationSizeMb: 96 };
       if (isMainThread) new Worker(__filename, { resourceLimits }).on('error', (error) => console.log(error.code));
       else { ${programOf(LEAKS.strings, DRIVERS['from a timer'])} }`,
      { HEAPLINE_ON_OOM: '1' },
    );
    const { status, stdout, stderr } = await app.ended;
    assert.deepEqual([status, stdout], [0, 'ERR_WORKER_OUT_OF_MEMORY\n'], stderr);
  });

  test('what only a local variable holds is in the file', (t) =>
    assertDiesWithFile(
      startLimited(
        t,
        '(function load() { const rows = []; for (;;) rows.push(new Array(500).fill(1)); })()',
      ),
      /^rows \(in load\)$/,
    ));

  for (const env of [
    { HEAPLINE_ENGINE: 'v8' },
    { HEAPLINE_MODE: 'inline' },
    { HEAPLINE_MODE: 'inline', HEAPLINE_ENGINE: 'v8' },
  ]) {
    test(`it works too with ${Object.entries(env)}`, (t) =>
      assertDiesWithFile(
        startLimited(t, programOf(LEAKS.arrays, DRIVERS['in optimized code']), env),
      ));
  }

  test(
    "V8's generator runs in the process itself if its children get stuck",
    { skip: !hasWalker },
    async (t) => {
      const source = programOf(LEAKS['small objects'], DRIVERS['in optimized code']);
      const app = startLimited(t, source, { HEAPLINE_ENGINE: 'v8' });
      const stopped = new Set();
      const stopper = setInterval(() => {
        for (const pid of snapshotChildrenOf(app.child.pid).filter((one) => !stopped.has(one))) {
          process.kill(pid, 'SIGSTOP');
          stopped.add(pid);
        }
      }, 5);
      await assertDiesWithFile(app).finally(() => clearInterval(stopper));
      assert.ok(stopped.size > 0);
    },
  );

  test("Node's own --heapsnapshot-near-heap-limit still gets its turn", async (t) => {
    const source = `process.chdir(__dirname); console.log(__dirname); ${programOf(LEAKS.arrays, DRIVERS['from a timer'])}`;
    const app = startLimited(t, source, { NODE_OPTIONS: '--heapsnapshot-near-heap-limit=1' });
    await assertDiesWithFile(app);
    assert.match(fs.readdirSync(app.stdout.trim()).join(), /Heap\.\d+.*\.heapsnapshot/);
  });

  // The collection that gives out the ids is the one that finds the heap over its limit.
  for (const engine of ['auto', 'v8']) {
    test(`a signal that arrives just then cannot deadlock (${engine})`, async (t) => {
      const app = startLimited(
        t,
        `const hoard = []; globalThis.keep = () => hoard;
         const { getHeapStatistics } = require('node:v8');
         const grow = () => hoard.push(new Array(500).fill(0.5));
         while (getHeapStatistics().used_heap_size < 32.5 * 2 ** 20) grow();
         process.kill(process.pid, 'SIGUSR2');
         for (const end = Date.now() + 500; Date.now() < end; );
         for (;;) grow();`,
        { HEAPLINE_KEEP_IDS: '1', HEAPLINE_ENGINE: engine },
      );
      const { signal, stderr } = await app.ended;
      assert.equal(signal, 'SIGABRT');
      assert.match(stderr, /wrote .*-oom\.heapsnapshot/);
    });
  }
});
