'use strict';
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { before, test } = require('node:test');
const { open } = require('heapline');
const { coded } = require('./support/assert.js');
const { cli, inChild, isPosix, root, scratch, start } = require('./support/process.js');

const CLI = path.join(root, 'lib/cli/heapline.js');
let file;
let heap;

before(async () => {
  file = await inChild(
    async ({ startTracking }, file) => {
      class Needle {
        payload = new Array(200_000).fill(0);
      }
      const tracker = startTracking();
      const makeNeedle = () => new Needle();
      let haystack = { needle: makeNeedle() };
      globalThis.shortcut = new WeakRef(haystack.needle);
      tracker.mark('needle');
      for (let i = 0; i < 5000; i++) haystack = { next: haystack };
      globalThis.search = () => haystack;
      const name = '\x1b]0;title\x07\x9b2J\u202e';
      globalThis[name] = new {
        [name]: class {
          list = Array.from({ length: 20_000 }, () => [name]);
        },
      }[name]();
      return (await tracker.stop({ file })).file;
    },
    { args: [scratch()] },
  );
  heap = await open(file);
});

async function findNeedle() {
  const [{ key }] = await heap.classes({ filter: /^Needle$/ });
  return (await heap.instances({ classKey: key }))[0];
}

test('a path uses variables and properties, never a weak edge, and folds a list', async () => {
  const needle = await findNeedle();
  const steps = await heap.pathTo(needle.id);
  assert.deepEqual(
    steps.slice(-5).map((step) => step.edge),
    ['search', 'context', 'haystack', 'next', 'needle'].slice(-5),
  );
  assert.deepEqual(steps.at(-2).repeat, { steps: 1, times: 5000 });
  assert.equal(steps.at(-1).id, needle.id);
});

test('an object has retainers, children, dominators and a stack', async () => {
  const needle = await findNeedle();
  const retainers = await heap.retainers(needle.id);
  assert.deepEqual([retainers[0].edge, retainers.at(-1).edgeType], ['needle', 'weak']);
  assert.equal((await heap.retainers(needle.id, { limit: 1 })).length, 1);
  const [payload] = await heap.children(needle.id);
  assert.deepEqual(
    [payload.edge, payload.name, payload.selfBytes],
    ['payload', 'Array', 1_600_048],
  );
  const dominators = await heap.dominators(needle.id, { limit: Infinity });
  assert.equal(dominators[0].id, retainers[0].id);
  assert.ok(dominators.length > 5001);
  assert.equal(dominators.at(-1).retainedBytes, heap.totalBytes);
  assert.ok(heap.object(needle.id).stack.some((frame) => frame.functionName === 'makeNeedle'));
});

test('a range leads to its functions and stacks, and they lead to their objects', async () => {
  const { startMs: fromMs, endMs: toMs } = heap.timeline()[0];
  const [top] = await heap.allocations({ fromMs, toMs });
  const [{ stack, liveBytes }] = await heap.stacks({ fromMs, toMs });
  assert.ok(liveBytes >= 1_600_016 && stack.some((frame) => frame.functionName === 'makeNeedle'));
  assert.equal((await heap.instances({ frame: top }))[0].selfBytes, 1_600_048);
  assert.deepEqual(await heap.instances({ frame: top, fromMs: toMs }), []);
  assert.deepEqual(await heap.classes({ filter: 'needle', fromMs: toMs }), []);
  assert.equal((await heap.instances({ fromMs, toMs, limit: 3 })).length, 3);
});

test('wrong questions and a closed heap give coded errors', async () => {
  const own = await open(file);
  assert.throws(() => own.object(4e9), coded('NO_SUCH_OBJECT', /@4000000000/));
  assert.throws(() => own.object('@1'), coded('INVALID_OPTION'));
  await assert.rejects(own.instances({ classKey: 'Needle' }), coded('NO_SUCH_CLASS'));
  const pending = own.classes();
  own.close();
  own.close();
  assert.ok((await pending).length > 0);
  await assert.rejects(own.suspects(), coded('CLOSED'));
  assert.throws(() => own.object(1), coded('CLOSED'));
});

// A named pipe delivers the file only as fast as the test writes it.
async function pipeWithStartOfFile() {
  const pipe = path.join(scratch(), 'pipe');
  await start('mkfifo', [pipe]).ended;
  const text = fs.readFileSync(file);
  return {
    pipe,
    feed: (writer, from, to) =>
      new Promise((resolve) => writer.write(text.subarray(from, to), resolve)),
  };
}

test(
  'opening leaves the loop free, reports progress, and can be aborted',
  { skip: !isPosix },
  async () => {
    const { pipe, feed } = await pipeWithStartOfFile();
    const controller = new AbortController();
    const phases = new Set();
    const opening = open(pipe, {
      signal: controller.signal,
      onProgress: ({ phase }) => phases.add(phase),
    });
    const rejected = assert.rejects(opening, { ...coded('ABORTED'), name: 'AbortError' });
    const writer = fs.createWriteStream(pipe).on('error', () => {});
    await feed(writer, 0, 500_000);
    while (!phases.has('reading')) await new Promise((resolve) => setTimeout(resolve, 20));
    controller.abort();
    await feed(writer, 500_000);
    writer.destroy();
    await rejected;
  },
);

test('Ctrl-C ends a command that is reading', { skip: !isPosix }, async () => {
  const { pipe, feed } = await pipeWithStartOfFile();
  const running = start(process.execPath, [CLI, 'summary', pipe]);
  const writer = fs.createWriteStream(pipe).on('error', () => {});
  await feed(writer, 0, 500_000);
  running.child.kill('SIGINT');
  for (let at = 500_000; !writer.destroyed && running.child.exitCode === null; at += 20_000) {
    await feed(writer, at, at + 20_000);
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
  writer.destroy();
  const { status, stdout } = await running.ended;
  assert.deepEqual([status, stdout], [130, '']);
});

test('the commands print the answer first, and no control character raw', async () => {
  const needle = await findNeedle();
  const results = await Promise.all([
    cli('summary', file, '--objects'),
    cli('summary', file, '--json'),
    cli('retainers', file, `@${needle.id}`),
    cli('diff', file, file),
  ]);
  for (const { status, stdout, stderr } of results) {
    assert.deepEqual([status, stderr], [0, '']);
    assert.doesNotMatch(stdout.replaceAll('\n', ''), /[\p{Cc}\u202e]/u);
  }
  const [summary, json, retainers, diff] = results.map((result) => result.stdout);
  assert.match(
    summary,
    /^A timeline of [^]*█.* needle[^]*haystack holds 1\.\d MB[^]*\\u001b\]0;title/,
  );
  assert.deepEqual(JSON.parse(json).classes, (await heap.classes()).slice(0, 15));
  assert.match(
    retainers,
    /^Needle @\d+ takes [^]*\.next → .*\(this step 5,000 times\)[^]*makeNeedle/,
  );
  assert.match(diff, /^Nothing changed \(matched by object id\)/);
});

test('a wrong command line exits with 2, and --help with 0', async () => {
  for (const args of [
    ['retainers', file, 'x'],
    ['retainers', file, '@2222222221'],
    ['summary'],
    ['summary', file, '--wrong'],
    ['nonsense'],
    [],
  ]) {
    const { status, stdout, stderr } = await cli(...args);
    assert.deepEqual([status, stdout], [2, ''], args.join(' '));
    assert.doesNotMatch(stderr, /^\s+at /m);
  }
  assert.match((await cli('diff', '--help')).stdout, /--json/);
});
