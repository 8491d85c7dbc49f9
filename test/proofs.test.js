'use strict';
// What a report says that a change would do, against what the change does; and the names that lead to it.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { describe, test } = require('node:test');
const { formatReport } = require('heapline');
const { assertNear } = require('./support/assert.js');
const { cli, hasWalker, inChild, node, resultOf, root, scratch } = require('./support/process.js');

const ENGINES = ['v8', ...(hasWalker ? ['walker'] : [])];
const FIXTURE = path.join(root, 'test/fixtures/proofs.js');
const LINES = fs.readFileSync(FIXTURE, 'utf8').split('\n');

async function leakOf(name, engine) {
  const report = resultOf(await node([FIXTURE, name], { env: { HEAPLINE_ENGINE: engine } }));
  const text = formatReport(report, { colour: false });
  assert.equal(report.leaks.length, 1, text);
  return { ...report.leaks[0], text };
}

for (const engine of ENGINES)
  describe(`with the engine ${engine}`, { concurrency: 2 }, () => {
    test('what emptying a holder frees is what the process then gives back', async () => {
      const { suspect, alone, together, file } = await inChild(
        async ({ heapDelta, open, writeSnapshot }, file, engine) => {
          const [byId, bySession] = [new Map(), new Map()];
          globalThis.tables = () => [byId, bySession];
          for (let id = 0; id < 20_000; id++) {
            const user = { id, rows: new Array(100).fill(id) };
            byId.set(id, user);
            bySession.set(`session ${id}`, user);
          }
          await writeSnapshot({ file, engine });
          const [suspect] = await (await open(file)).suspects();
          const [first, second] = suspect.holder === 'byId' ? [byId, bySession] : [bySession, byId];
          const alone = -(await heapDelta(() => first.clear(), { runs: 1, warmup: 0 })).bytes;
          const more = -(await heapDelta(() => second.clear(), { runs: 1, warmup: 0 })).bytes;
          return { suspect, alone, together: alone + more, file };
        },
        { args: [path.join(scratch(), 'shared.heapsnapshot'), engine] },
      );
      assert.deepEqual([suspect.entries, suspect.sharedWith.length], [20_000, 1]);
      assertNear(suspect.freesBytes, alone, 300_000);
      assertNear(suspect.sharedWith[0].freesTogetherBytes, together, 600_000);
      assert.match(
        (await cli('summary', file)).stdout,
        /by\w+ holds .* in 20,000 entries.*\n +Emptying it frees .*Together with by\w+,/,
      );
    });

    test('one large object that all entries share is not what they drag along', async () => {
      assert.equal((await leakOf('sharedOnce', engine)).dragsAlong, undefined);
    });

    test('a reference is the one to cut only if cutting it frees the bytes', async () => {
      const [alone, twice] = await Promise.all(
        ['onePath', 'twoPaths'].map((name) => leakOf(name, engine)),
      );
      assert.equal(alone.dragsAlong.path.at(-1).edge, 'page');
      assert.match(alone.text, /Cutting the last step/);
      assert.equal(twice.dragsAlong, undefined, twice.text);
    });

    test('holders that keep the same objects by different ways are one leak, which needs both cuts', async () => {
      const { holder, freesBytes, sharedWith, text } = await leakOf('together', engine);
      assert.deepEqual([holder, sharedWith[0].holder].sort(), ['requests', 'responses'], text);
      assert.ok(freesBytes < sharedWith[0].freesTogetherBytes / 5, text);
      assert.match(text, /Shared +Emptying it frees .* Together with re\w+,/);
    });

    test('a chain is named by its link, which the path shows', async () => {
      const { holder, text, store } = await leakOf('chain', engine);
      assert.equal(holder, 'current (chain of parentTheme)');
      assert.match(text, /\.parentTheme → Theme +\(this step \d+ times\)/);
      assert.equal(store, undefined, 'The statement that moves the head does not make it longer.');
    });

    test("a chain's line is the one that leaves its head set", async () => {
      const { callSite, store, text } = await leakOf('unbalanced', engine);
      assert.match(LINES[store.line - 1], /active = this;/, text);
      assert.equal(callSite.line, store.line, text);
    });

    test('small Buffers count once, and as outside the heap', async () => {
      const { bytesPerRun, externalBytesPerRun, text } = await leakOf('smallBuffers', engine);
      assertNear(externalBytesPerRun, 2000, 200, text);
      assertNear(bytesPerRun, 2500, 300, text);
    });

    test('a WeakMap has its own name', async () => {
      assert.equal((await leakOf('weakMap', engine)).holder, 'readersOf.get(settings)');
    });

    test("a Map's value goes by its key, unless that is data", async () => {
      assert.equal((await leakOf('byEvent', engine)).holder, 'handlers.get("destroy")');
      assert.equal((await leakOf('bySecret', engine)).holder, 'handlers.get(…)');
    });

    test('WeakMaps that the leaked objects own are part of that leak', async () => {
      assert.equal((await leakOf('ownWeakMaps', engine)).holder, 'apps');
    });

    test('the line to change is the call of subscribe, and not the statement inside it', async () => {
      const { callSite, store } = await leakOf('subscription', engine);
      assert.match(LINES[callSite.line - 1], /prices\.subscribe/);
      assert.match(LINES[store.line - 1], /subscribers\.add/);
    });

    test('counts are right or absent, and the classes add up to no more than the leak', async () => {
      const { kept, bytesPerRun } = await leakOf('timers', engine);
      assertNear(kept.find(({ name }) => name === 'Timeout')?.countPerRun ?? 1, 1, 0.3);
      assert.ok(kept.reduce((all, one) => all + one.bytesPerRun, 0) <= 1.001 * bytesPerRun);
    });
  });

test(
  'a comparison invents no objects where a file has a name twice',
  { skip: !hasWalker },
  async () => {
    const classes = await inChild(
      async ({ diff, open, writeSnapshot }, folder) => {
        globalThis.pages = Array.from({ length: 30_000 }, (_, id) => ({
          id,
          url: '/',
          title: 'Home',
        }));
        await writeSnapshot({ file: `${folder}/before` });
        require('node:v8').writeHeapSnapshot(`${folder}/between`);
        await writeSnapshot({ file: `${folder}/after` });
        return (await diff(await open(`${folder}/before`), await open(`${folder}/after`))).classes;
      },
      { args: [scratch()] },
    );
    assert.deepEqual(
      classes.filter(({ countDelta }) => Math.abs(countDelta) > 10_000),
      [],
    );
  },
);

test("in a bundle without a map, a package's code is not the user's line", async () => {
  const folder = scratch();
  const files = {
    'node_modules/router/package.json': '{ "version": "1.2.3" }',
    'node_modules/router/index.js': `exports.handle = (socket, id) => {
      socket.on('close', () => id);
    };`,
    'socket.js': "module.exports = new (require('node:events'))().setMaxListeners(0);",
    'main.js': `const { handle } = require('router');
    const socket = require('./socket.js');
    require('heapline').findLeaks((id) => {
      handle(socket, id);
    }, { expiryMs: 0 }).then((report) => console.log('RESULT', JSON.stringify(report)));`,
  };
  fs.mkdirSync(path.join(folder, 'node_modules/router'), { recursive: true });
  fs.symlinkSync(root, path.join(folder, 'node_modules/heapline'));
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(folder, name), text);
  const outfile = path.join(folder, 'dist/main.js');
  require('esbuild').buildSync({
    absWorkingDir: folder,
    entryPoints: ['main.js'],
    outfile,
    bundle: true,
    platform: 'node',
    external: ['heapline'],
  });
  const [leak] = resultOf(await node([outfile])).leaks;
  assert.deepEqual(leak.package, { name: 'router', version: '1.2.3' });
  assert.match(
    fs.readFileSync(outfile, 'utf8').split('\n')[leak.callSite.line - 1],
    /handle\(socket, id\);/,
  );
});
