'use strict';
// Whatever might crash or hang runs in a process of its own.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { binaryPath } = require('../lib/native/binary-path.js');
const { hasWalker, inChild, node, root, scratch, scriptOf } = require('./support/process.js');

test('a sampler taken by --heap-prof is reported, and keeps running', async () => {
  const folder = scratch();
  const code = await inChild(
    ({ startSampling }) => (async () => startSampling())().catch((error) => error.code),
    { flags: ['--heap-prof', `--heap-prof-dir=${folder}`] },
  );
  assert.equal(code, 'ERR_HEAPLINE_SAMPLER_BUSY');
  assert.equal(fs.readdirSync(folder).length, 1);
});

for (const [what, commands] of [
  ['disconnects', []],
  [
    'records a timeline of its own',
    ['HeapProfiler.startTrackingHeapObjects', 'HeapProfiler.stopTrackingHeapObjects'],
  ],
]) {
  test(`a debugger that ${what} interrupts the tracker with an error`, async () => {
    const result = await inChild(
      async ({ startTracking }, commands) => {
        const tracker = startTracking();
        tracker.mark('before');
        const session = new (require('node:inspector').Session)();
        session.connect();
        for (const command of commands) session.post(command);
        if (commands.length === 0) session.disconnect();
        await new Promise((resolve) => setTimeout(resolve, 200));
        const codes = [
          await tracker.stop().catch((error) => error.code),
          await tracker.stop().catch((error) => error.code),
        ];
        return { codes, next: (await startTracking().stop()).kind };
      },
      { args: [commands] },
    );
    assert.deepEqual(result, {
      codes: Array(2).fill('ERR_HEAPLINE_INTERRUPTED'),
      next: 'timeline',
    });
  });
}

test('a debugger that stops the sampler interrupts it, and its handle cannot reach the next', async () => {
  const result = await inChild(async ({ startSampling }) => {
    const lost = startSampling();
    const session = new (require('node:inspector').Session)();
    session.connect();
    session.post('HeapProfiler.startSampling');
    session.disconnect();
    const next = startSampling();
    return [await lost.stop().catch((error) => error.code), (await next.stop()).kind];
  });
  assert.deepEqual(result, ['ERR_HEAPLINE_INTERRUPTED', 'profile']);
});

test('captures work under --track-heap-objects', async () => {
  const kinds = await inChild(
    async ({ open, startTracking, writeSnapshot }, file) => {
      const options = { file, mode: 'inline', engine: 'v8' };
      const first = await open((await writeSnapshot(options)).file);
      const second = await open((await writeSnapshot(options)).file);
      return [first.kind, second.kind, (await startTracking().stop()).kind];
    },
    { args: [scratch()], flags: ['--track-heap-objects'] },
  );
  assert.deepEqual(kinds, ['snapshot', 'snapshot', 'timeline']);
});

test('each Worker records its own heap', async () => {
  const names = await inChild(
    async ({ startSampling, startTracking }, root) => {
      const { Worker } = require('node:worker_threads');
      const source = `
        const heapline = require(${JSON.stringify(root)});
        const [sampler, tracker] = [heapline.startSampling(), heapline.startTracking()];
        globalThis.kept = (function inWorker() { return new Array(200000); })();
        sampler.stop().then(async (profile) => require('node:worker_threads').parentPort.postMessage(
          [profile.top()[0].functionName, (await (await tracker.stop()).allocations())[0].functionName]));`;
      const own = [startSampling(), startTracking({ stacks: false })];
      const answers = await Promise.all(
        [1, 2].map(() =>
          require('node:events').once(new Worker(source, { eval: true }), 'message'),
        ),
      );
      await Promise.all(own.map((recorder) => recorder.stop()));
      return answers.flat(2);
    },
    { args: [root] },
  );
  assert.deepEqual(names, Array(4).fill('inWorker'));
});

test('Workers can be terminated at any point of a recording', async () => {
  const ended = await inChild(
    async (_, root) => {
      const { Worker } = require('node:worker_threads');
      const endings = [
        'setInterval(() => {}, 5)',
        'for (;;) globalThis.x = [{}]',
        'for (;;) tracker.mark("m")',
        'tracker.stop().then((r) => r.classes())',
        'for (;;) await heapline.settle()',
        'process.exit(0)',
      ];
      let ended = 0;
      for (const ending of endings) {
        const worker = new Worker(
          `const heapline = require(${JSON.stringify(root)});
           heapline.startSampling();
           const tracker = heapline.startTracking();
           require('node:worker_threads').parentPort.postMessage('recording');
           (async () => { ${ending} })();`,
          { eval: true },
        );
        await require('node:events').once(worker, 'message');
        await new Promise((resolve) => setTimeout(resolve, 60));
        await worker.terminate();
        ended++;
      }
      return ended;
    },
    { args: [root] },
  );
  assert.equal(ended, 6);
});

test('a process that exits or throws while recording ends as it would have', async () => {
  for (const [ending, status] of [
    ['exit', 7],
    ['throw', 1],
  ]) {
    const folder = scratch();
    const script = scriptOf(
      ({ startSampling, startTracking }, ending, file) => {
        startSampling({ file });
        startTracking({ file });
        setTimeout(() => (ending === 'exit' ? process.exit(7) : JSON.parse('{')), 100);
      },
      [ending, folder],
    );
    assert.equal((await node([script])).status, status);
    assert.deepEqual(fs.readdirSync(folder), []);
  }
});

test('evaluating lib again, as Jest does, still finds the running recorder', async () => {
  const code = await inChild(
    async ({ startSampling }, root) => {
      startSampling();
      for (const file of Object.keys(require.cache)) delete require.cache[file];
      return (async () => require(root).startSampling())().catch((error) => error.code);
    },
    { args: [root] },
  );
  assert.equal(code, 'ERR_HEAPLINE_ALREADY_STARTED');
});

test('a binary for another Node major is refused, with the command that fixes it', async () => {
  const copy = path.join(scratch(), 'node_modules/heapline');
  fs.cpSync(path.join(root, 'lib'), path.join(copy, 'lib'), { recursive: true });
  const load = async () => {
    const pretend = "Object.defineProperty(process.versions, 'modules', { value: '999' })";
    const { stdout } = await node(
      ['-e', `${pretend}; try { require('./lib') } catch (e) { console.log(e.code, e.message) }`],
      { cwd: copy },
    );
    return stdout;
  };
  assert.match(await load(), /^ERR_HEAPLINE_BINARY_MISSING .*ABI 999.*`npx heapline build`/);
  fs.cpSync(binaryPath, path.join(copy, 'build/Release/heapline.node'));
  assert.match(
    await load(),
    new RegExp(
      `^ERR_HEAPLINE_BINARY_MISMATCH .*built for Node ${parseInt(process.versions.node)} .*\`npx heapline build\``,
    ),
  );
});

test('the package loads with import too, and prints and starts nothing', async () => {
  const source =
    "import all, { forceGC } from 'heapline'; process.exitCode = all.forceGC === forceGC ? 0 : 1";
  assert.deepEqual(await node(['--input-type=module', '-e', source]), {
    status: 0,
    signal: null,
    stdout: '',
    stderr: '',
  });
});

// A read of freed memory here goes unnoticed unless ASan is on, as in `npm test -- long`.
test(
  'a census reads an object whose fields overflow the cache of hidden classes',
  { skip: !hasWalker },
  async () => {
    const { leaks } = await inChild(
      ({ findLeaks }) => {
        const objectOf = (prefix, count, valueAt) => {
          const fields = Array.from(
            { length: count },
            (_, at) => `${prefix}_${at}: valueAt(${at})`,
          );
          return new Function('valueAt', `return { ${fields} }`)(valueAt);
        };
        // A census names the light fields of a heavy object while it goes through them.
        const fieldOf = (i) => (at) =>
          at ? objectOf(`light${i}_${at}`, 20, () => null) : new Array(5000).fill(i);
        globalThis.heavy = Array.from({ length: 400 }, (_, i) => objectOf('heavy', 8, fieldOf(i)));
        const openCarts = [];
        return findLeaks((i) => void openCarts.push(new Array(40).fill(i)), { expiryMs: 0 });
      },
      { env: { HEAPLINE_ENGINE: 'walker' } },
    );
    assert.equal(leaks[0].holder, 'openCarts');
  },
);
