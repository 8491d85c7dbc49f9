'use strict';
// The walker by itself: when it is used, what its files say, and heaps that are hard to walk.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { describe, test } = require('node:test');
const zlib = require('node:zlib');
const { diff, open } = require('heapline');
const { troublemaker } = require('./support/addon.js');
const { IDLE, WROTE, startArmed } = require('./support/armed.js');
const { tally } = require('./support/engine-comparison.js');
const { cli, hasWalker, inChild, scratch } = require('./support/process.js');

// Runs `build(...args)` in a new process, keeps its result, and returns the walker's file.
function walk(build, { args = [], options = {}, flags } = {}) {
  return inChild(
    async ({ writeSnapshot }, source, args, options) => {
      globalThis.require = require;
      globalThis.kept = await require('node:vm').runInThisContext(source)(...args);
      return (await writeSnapshot({ engine: 'walker', ...options })).file;
    },
    { args: [`(${build})`, args, { file: scratch(), ...options }], flags },
  );
}

async function countOf(file, name) {
  const heap = await open(file);
  const rows = await heap.classes({ filter: new RegExp(`^${name}$`) });
  heap.close();
  return rows.reduce((sum, row) => sum + row.count, 0);
}

const stringsIn = (file) => JSON.parse(fs.readFileSync(file, 'utf8')).strings;

describe('the walker', { concurrency: 2, skip: !hasWalker }, () => {
  test("is the default, and V8's generator says why it has taken over", async () => {
    const results = await inChild(
      async ({ releaseIds, writeSnapshot }, file) => {
        const attempt = (options) =>
          writeSnapshot({ file, ...options }).then(
            ({ mode, engine, engineReason }) => [mode, engine, engineReason].join(' ').trim(),
            (error) => error.code,
          );
        const results = [];
        for (const options of [
          {},
          { engine: 'v8' },
          { mode: 'inline' },
          { mode: 'inline', engine: 'v8' },
          { engine: 'walker', keepIds: true },
          { keepIds: true },
          {},
        ])
          results.push(await attempt(options));
        releaseIds();
        results.push(await attempt());
        process.env.HEAPLINE_ENGINE = 'walker';
        results.push(await attempt({ keepIds: true }));
        releaseIds();
        for (const engine of ['v8', 'turbo']) {
          process.env.HEAPLINE_ENGINE = engine;
          results.push(await attempt());
        }
        delete process.env.HEAPLINE_ENGINE;
        delete globalThis.WeakRef;
        return [...results, await attempt()];
      },
      { args: [scratch()] },
    );
    const forIds = "fork v8 only V8's generator has the object ids that keepIds asks for";
    assert.deepEqual(results, [
      'fork walker',
      'fork v8',
      'inline walker',
      'inline v8',
      'ERR_HEAPLINE_INVALID_OPTION',
      forIds,
      forIds,
      'fork walker',
      forIds,
      'fork v8',
      'ERR_HEAPLINE_INVALID_OPTION',
      "fork v8 the program has removed built-ins that the walker's checks need",
    ]);
  });

  test('serves the socket, in the main thread and in Workers', async (t) => {
    const app = startArmed(
      t,
      `const { Worker, isMainThread, threadId } = require('node:worker_threads');
       if (isMainThread) new Worker(__filename);
       globalThis[['of0', 'of1'][threadId]] = Array.from({ length: 50000 }, (_, id) => ({ id }));
       ${IDLE}`,
    );
    await app.waitFor(/ready[^]*ready/);
    const { files } = JSON.parse((await cli('capture', app.child.pid, '--json')).stdout);
    const describeFile = async ({ engine, file }) => [
      engine,
      (await (await open(file)).suspects())[0].holder,
    ];
    assert.deepEqual(await Promise.all(files.map(describeFile)), [
      ['walker', 'globalThis.of1'],
      ['walker', 'globalThis.of0'],
    ]);
  });

  for (const [constant, change, finding] of [
    ['JSFunction__shared__SharedFunctionInfo', 8, /known (object|function) has the wrong/],
    ['BytecodeArray__data__uintptr_t', -8, /have another size/],
    ['BytecodeArray__data__uintptr_t', 8, /have another size|overlap/],
    [
      'JSArrayBuffer__byte_length__size_t',
      -8,
      /known buffer has the wrong size|cannot be read|child crashed/,
    ],
  ]) {
    for (const mode of ['fork', 'inline'])
      test(`notices that ${constant} is off by ${change}, and leaves the file to V8, in mode ${mode}`, async () => {
        const [result, refusal, left] = await inChild(
          async ({ writeSnapshot }, addon, constant, change, file, mode) => {
            require(addon).shiftConstant(`v8dbg_class_${constant}`, change);
            return [
              await writeSnapshot({ file, mode }),
              await writeSnapshot({ file, mode, engine: 'walker' }).catch(
                (error) => `${error.code} ${error.message}`,
              ),
              require('node:fs').readdirSync(file),
            ];
          },
          { args: [troublemaker(), constant, change, scratch(), mode] },
        );
        assert.deepEqual([result.engine, left], ['v8', [path.basename(result.file)]]);
        assert.match(result.engineReason, finding);
        assert.match(refusal, /CAPTURE_FAILED.*engine: 'v8'/);
        assert.ok((await open(result.file)).nodeCount > 10_000);
      });
  }

  test('outlives wrong pointers in the process itself, which then goes on working', async () => {
    const reasons = await inChild(
      async ({ writeSnapshot }, addon, file) => {
        require(addon).shiftConstant('v8dbg_class_JSFunction__context__Context', 2 ** 30);
        const take = async () => (await writeSnapshot({ file, mode: 'inline' })).engineReason;
        const reasons = [await take(), await take()];
        // WebAssembly's traps need Node's own handler of faults to be back in place.
        const outOfBounds =
          '0061736d010000000105016000017f030201000503010001070501016600000a09010700417f2802000b';
        const { f } = (await WebAssembly.instantiate(Buffer.from(outOfBounds, 'hex'))).instance
          .exports;
        require('node:assert').throws(f, WebAssembly.RuntimeError);
        return reasons;
      },
      { args: [troublemaker(), scratch()] },
    );
    for (const reason of reasons) assert.match(reason, /memory that cannot be read/);
  });

  test('stands aside on a V8 that it does not know, and a signal says so', async (t) => {
    const app = startArmed(t, `require(${JSON.stringify(troublemaker())}).disguiseV8(); ${IDLE}`);
    await app.waitFor(/ready/);
    app.child.kill('SIGUSR2');
    assert.equal((await open((await app.waitFor(WROTE))[1])).kind, 'snapshot');
    assert.match(app.stderr, /used V8's generator, because the walker does not know V8 9\d\./);
  });

  test('writes every kind of text as it is', async () => {
    const texts = ['q"uo\\te/\n\r\t\0\x1f\x7f', 'café ÿ', '€ 😀 \u2028', 'lone \ud83d half', ' '];
    texts.push(
      ...Array.from({ length: 17 }, (_, at) => `${'a'.repeat(at)}"${'b'.repeat(16 - at)}`),
    );
    const file = await walk(
      (texts, addon) => [
        texts,
        JSON.parse(`"${'z'.repeat(5000)}"`),
        Buffer.alloc(2 ** 21, 'external ').toString('latin1'),
        require(addon).uncachedText(),
      ],
      { args: [texts, troublemaker()] },
    );
    const strings = new Set(stringsIn(file));
    const others = [
      'z'.repeat(1024),
      'external '.repeat(114).slice(0, 1024),
      'only its owner knows this text',
    ];
    assert.deepEqual(
      [...texts, ...others].filter((text) => !strings.has(text)),
      [],
    );
  });

  test('finds lines and variables in scripts of any length, offset and line ending', async () => {
    const file = await walk(() =>
      [0, 3, 700, 20000].flatMap((lines) =>
        ['\n', '\r\n', '\r', '\u2028'].map((ending) => {
          const names = Array.from({ length: lines === 3 ? 90 : 2 }, (_, at) => `v${at}`);
          const source = `${`// ü${ending}`.repeat(lines)}{ let ${names.map((name) => `${name} = []`)};${lines ? ending : ''}(function at${lines}() { return [${names}] }) }`;
          return require('node:vm').runInThisContext(source, { lineOffset: 10, columnOffset: 100 });
        }),
      ),
    );
    const { locations, references } = tally(file);
    const places = Object.keys(locations).flatMap(
      (key) => /^at(\d+)\(\) at \d+:(.*)/.exec(key)?.slice(1).join(' ') ?? [],
    );
    assert.deepEqual(
      new Set(places),
      new Set(['0 10:135', '3 14:13', '700 711:15', '20000 20011:17']),
    );
    const variables = Object.keys(references).flatMap(
      (key) => /^system \/ Context context (v\d+) /.exec(key)?.[1] ?? [],
    );
    assert.equal(new Set(variables).size, 90);
  });

  test('gzips the same file as it goes', async () => {
    const file = await walk(
      () => Array.from({ length: 5000 }, () => new (globalThis.Row ??= class Row {})()),
      {
        options: { gzip: true },
      },
    );
    const plain = path.join(scratch(), 'plain');
    fs.writeFileSync(plain, zlib.gunzipSync(fs.readFileSync(file)));
    assert.deepEqual([tally(plain).counts.Row, await countOf(file, 'Row')], [5000, 5000]);
  });

  test('redacts equal texts alike, differently in each file, and keeps where functions are', async () => {
    const files = await inChild(
      async ({ writeSnapshot }, file) => {
        class Copies {
          a = ['same', 'text'].join(' ');
          b = ['same', 'text'].join(' ');
          c = ['other', 'text'].join(' ');
        }
        globalThis.copies = new Copies();
        const capture = async () =>
          (await writeSnapshot({ file, redact: true, engine: 'walker' })).file;
        return [await capture(), await capture()];
      },
      { args: [scratch()] },
    );
    const namesIn = async (file) => {
      const heap = await open(file);
      const [{ key }] = await heap.classes({ filter: /^Copies$/ });
      const [{ id }] = await heap.instances({ classKey: key });
      const children = await heap.children(id);
      return [...'abc'].map((edge) => children.find((child) => child.edge === edge).name);
    };
    const [[a, b, c], [later]] = await Promise.all(files.map(namesIn));
    assert.match(a, /^redacted_\d+$/);
    assert.deepEqual([a === b, a === c, a === later], [true, false, false]);
    assert.ok(stringsIn(files[0]).some((text) => text.endsWith('/child.js')));
  });

  test("is never compared by id, not even with itself or with Node's own file", async () => {
    const [own, nodes] = await inChild(
      async ({ writeSnapshot }, file) => [
        (await writeSnapshot({ file })).file,
        require('node:v8').writeHeapSnapshot(`${file}/node`),
      ],
      { args: [scratch()] },
    );
    for (const other of [own, nodes])
      assert.equal((await diff(await open(own), await open(other))).matchedBy, 'path');
  });

  const HARD_HEAPS = {
    'a list whose every link has a load': (make) => {
      let head;
      for (let i = 0; i < 200_000; i++) head = { load: [make()], next: head };
      return head;
    },
    'one wide array of arrays': (make) => Array.from({ length: 200_000 }, () => [make()]),
    'a list whose links are in a WeakMap': (make) => {
      const links = new WeakMap();
      for (let i = 0, key = links; i < 200_000; i++) links.set(key, (key = make()));
      return links;
    },
    'one key in many WeakMaps': (make) =>
      Array.from({ length: 200_000 }, () => new WeakMap([[make, make()]])).concat(make),
    'a chain of WeakMaps, each with a key that comes later': (make) => {
      let next;
      for (let i = 0; i < 200_000; i++) {
        const key = make();
        next = { map: new WeakMap([[key, next]]), via: { a: { b: { key } } } };
      }
      return next;
    },
    'many shapes with one huge prototype': (make) => {
      const base = Object.fromEntries(
        Array.from({ length: 200_000 }, (_, at) => [`key${at}`, make()]),
      );
      return Array.from({ length: 20_000 }, (_, at) =>
        Object.assign(Object.create(base), { [`a${at % 200}`]: 1, [`b${at}`]: 1 }),
      );
    },
    'a dictionary with as many symbols': (make) =>
      Object.fromEntries(Array.from({ length: 200_000 }, (_, at) => [Symbol(at), make()])),
  };
  for (const [what, build] of Object.entries(HARD_HEAPS)) {
    test(`finds every object of ${what}`, async () => {
      const file = await walk(`() => { class Counted {} return (${build})(() => new Counted()); }`);
      assert.equal(await countOf(file, 'Counted'), 200_000);
    });
  }

  test('finds what only the stack, a microtask or the async context holds, also below an addon', async () => {
    const file = path.join(scratch(), 'out');
    await inChild(
      ({ writeSnapshot }, addon, file) => {
        const make = (name) => [new (require('node:vm').runInThisContext(`(class ${name} {})`))()];
        ((held) => queueMicrotask(() => held))(make('InMicrotask'));
        const local = make('InOuterFrame');
        new (require('node:async_hooks').AsyncLocalStorage)().enterWith(make('InAsyncContext'));
        require(addon).callWithoutFramePointer(() => {
          const inner = make('InInnerFrame');
          writeSnapshot({ file, engine: 'walker' });
          while (!require('node:fs').existsSync(file));
          return inner;
        });
        return local.length;
      },
      { args: [troublemaker(), file] },
    );
    const { counts } = tally(file);
    assert.deepEqual(
      [counts.InMicrotask, counts.InOuterFrame, counts.InAsyncContext, counts.InInnerFrame],
      [1, 1, 1, 1],
    );
  });

  test('still passes its checks when its own code has become hot', async () => {
    const engines = await inChild(
      async ({ writeSnapshot }, file) => {
        const { makeKnownObjects } = require(`${process.cwd()}/lib/capture/known-objects.js`);
        const engines = new Set();
        for (let round = 0; round < 40; round++) {
          for (let call = 0; call < round * 10; call++) makeKnownObjects();
          engines.add((await writeSnapshot({ file })).engine);
        }
        return [...engines];
      },
      { args: [path.join(scratch(), 'out')] },
    );
    assert.deepEqual(engines, ['walker']);
  });

  test('counts right when it interrupts optimized code amid collections', async () => {
    const results = await inChild(
      async ({ open, writeSnapshot }, folder, rounds) => {
        const fs = require('node:fs');
        class Entry {
          bytes = new Uint8Array(8);
        }
        class Note {}
        const [entries, notes] = [new Array(30_000), new WeakMap()];
        const replace = (at) => notes.set((entries[at % entries.length] = new Entry()), new Note());
        let at = 0;
        while (at < entries.length) replace(at++);
        const results = [];
        for (let round = 0; round < rounds; round++) {
          const file = `${folder}/${round}`;
          const pending = writeSnapshot({ file });
          while (!fs.existsSync(file)) for (let i = 0; i < 5000; i++) replace((at += 7919));
          const { engine, engineReason, attempts } = await pending;
          const heap = await open(file);
          const rows = await heap.classes({ filter: /^(Entry|Note)$/ });
          heap.close();
          fs.rmSync(file);
          results.push({ engine, engineReason, attempts, counts: rows.map((row) => row.count) });
        }
        return results;
      },
      { args: [scratch(), Number(process.env.ROUNDS ?? 6)] },
    );
    // A frame can have an entry that is on its way in, or still name one that has gone out.
    const isRight = ({ engine, counts }) =>
      engine === 'walker' &&
      counts.length === 2 &&
      counts.every((count) => count >= 29_999 && count <= 30_008);
    assert.deepEqual(
      results.filter((result) => !isRight(result)),
      [],
    );
    if (process.env.ROUNDS)
      console.log(`${results.filter(({ attempts }) => attempts > 1).length} needed another try`);
  });
});
