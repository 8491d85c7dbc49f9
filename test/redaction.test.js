'use strict';
const assert = require('node:assert/strict');
const { randomBytes, randomInt } = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');
const { before, test } = require('node:test');
const { open, redact } = require('heapline');
const { coded } = require('./support/assert.js');
const { loadInDevTools } = require('./support/devtools-engine.js');
const {
  hasWalker,
  inChild,
  node,
  resultOf,
  root,
  scratch,
  scriptOf,
} = require('./support/process.js');

const SECRET = `s${randomBytes(6).toString('hex')}`;
const NUMBER = randomInt(1e9, 2e9);
const folder = scratch();
let script;

before(async () => {
  script = scriptOf(
    async ({ startTracking, writeSnapshot }, folder) => {
      const { SECRET: secret, NUMBER: number } = process.env;
      class CustomerVault {
        #privateNote = `${secret} note`;
        accessToken = `Bearer ${secret}`.repeat(3);
        read = () => this.#privateNote;
      }
      const tracker = startTracking();
      const key = {};
      const customerVaults = [new CustomerVault(), new CustomerVault()];
      globalThis.kept = [
        () => customerVaults,
        {
          [secret]: {},
          [`${secret} x`]: {},
          [number]: {},
          [Symbol(secret)]: {},
          get [`${secret}g`]() {
            return 1;
          },
        },
        { [`${secret}f`]: () => [{}] }[`${secret}f`],
        new { [`${secret}c`]: class {} }[`${secret}c`](),
        [
          new RegExp(secret),
          new Error(secret),
          Symbol.for(secret),
          BigInt(number),
          new URL(`https://x/${secret}`),
          key,
          new WeakMap([[key, secret]]),
        ],
        require('node:vm').runInThisContext(
          `(function ${secret}v() { let ${secret}l = {}; return () => ${secret}l; })()`,
          { filename: `/${secret}.js` },
        ),
      ];
      for (let i = 0; i < 10_000; i++) globalThis.kept.last = globalThis.kept[2]();
      tracker.mark(secret);
      await tracker.stop({ file: `${folder}/timeline` });
      await writeSnapshot({ file: `${folder}/live`, redact: true });
      require('node:v8').writeHeapSnapshot(`${folder}/internals`, {
        exposeInternals: true,
        exposeNumericValues: true,
      });
    },
    [folder],
  );
  resultOf(await node([script], { env: { SECRET, NUMBER } }));
});

function assertNoSecret(file) {
  const text = fs.readFileSync(file, 'latin1');
  for (const secret of [SECRET, NUMBER])
    assert.equal(new RegExp(`.{0,60}${secret}.{0,60}`).exec(text)?.[0], undefined);
  return text;
}

test('a redacted snapshot has the names from code, and no run-time text', async () => {
  const text = assertNoSecret(path.join(folder, 'live'));
  for (const name of [
    'CustomerVault',
    'accessToken',
    'customerVaults',
    'toLocaleUpperCase',
    '(GC roots)',
  ])
    assert.ok(text.includes(`"${name}"`), name);
  assert.ok(!text.includes('Bearer'));
});

for (const name of ['timeline', 'internals']) {
  test(`redacting an existing file (${name}) keeps every size, and DevTools agrees`, async () => {
    const [input, output] = [path.join(folder, name), path.join(folder, `${name}.redacted`)];
    assert.ok(fs.readFileSync(input, 'latin1').includes(SECRET));
    await redact(input, output);
    assertNoSecret(output);
    const [original, redacted] = [await loadInDevTools(input), await loadInDevTools(output)];
    for (const table of ['retainedSizes', 'nodeDistances', 'dominatorsTree'])
      assert.ok(
        Buffer.from(original[table].buffer).equals(Buffer.from(redacted[table].buffer)),
        table,
      );
    if (name !== 'timeline') return;
    const totals = async (file) => (await open(file)).timeline().map(({ label: _, ...bar }) => bar);
    assert.deepEqual(await totals(output), await totals(input));
    const allocated = (snapshot) =>
      snapshot.allocationTracesTops().reduce((sum, top) => sum + top.size, 0);
    assert.equal(allocated(redacted), allocated(original));
  });
}

test('the index of a scattered element is in no edge, with either engine', async () => {
  const files = await inChild(
    async ({ writeSnapshot }, file) => {
      globalThis.byCustomer = new Array(100_000);
      globalThis.byCustomer[73_451] = {};
      const capture = async (engine) => (await writeSnapshot({ file, engine, redact: true })).file;
      return [await capture('auto'), await capture('v8')];
    },
    { args: [scratch()] },
  );
  for (const file of files) {
    const { snapshot, edges, strings } = JSON.parse(fs.readFileSync(file, 'utf8'));
    const labelAt = (at) =>
      /element|hidden/.test(snapshot.meta.edge_types[0][edges[at - 1]])
        ? edges[at]
        : strings[edges[at]];
    assert.ok(!edges.some((_, at) => at % 3 === 1 && Number(labelAt(at)) === 73_451), file);
  }
});

test('equal texts get one stand-in in a file of either engine', async () => {
  for (const engine of ['v8', ...(hasWalker ? ['walker'] : [])]) {
    const file = await inChild(
      async ({ writeSnapshot }, file, engine) => {
        globalThis.copies = Array.from({ length: 5000 }, () => Buffer.alloc(200, 'x').toString());
        return (await writeSnapshot({ file, engine })).file;
      },
      { args: [path.join(scratch(), 'plain.heapsnapshot'), engine] },
    );
    await redact(file, `${file}.redacted`);
    const heap = await open(`${file}.redacted`);
    const [{ id }] = await heap.suspects();
    const copies = (await heap.children(id)).filter(({ type }) => type === 'string');
    heap.close();
    assert.ok(copies.length > 50);
    assert.equal(new Set(copies.map(({ name }) => name)).size, 1, engine);
  }
});

test('where the scripts have moved, names stay only with --sources', async () => {
  const sources = scratch();
  fs.renameSync(script, path.join(sources, 'moved.js'));
  const hasClass = async (...flags) => {
    const output = path.join(scratch(), 'moved');
    const { status, stderr } = await node([
      path.join(root, 'lib/cli/heapline.js'),
      'redact',
      path.join(folder, 'timeline'),
      output,
      ...flags,
    ]);
    assert.equal(status, 0, stderr);
    return assertNoSecret(output).includes('"CustomerVault"');
  };
  assert.deepEqual([await hasClass(), await hasClass('--sources', sources)], [false, true]);
  await assert.rejects(
    redact(path.join(folder, 'live'), path.join(folder, 'live')),
    coded('INVALID_OPTION', /is a capture/),
  );
});
