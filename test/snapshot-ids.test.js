'use strict';
// DevTools' Comparison view, on two snapshots with default options.
const assert = require('node:assert/strict');
const path = require('node:path');
const { describe, test } = require('node:test');
const { open } = require('heapline');
const { assertNear } = require('./support/assert.js');
const { loadInDevTools } = require('./support/devtools-engine.js');
const { hasWalker, inChild, scratch } = require('./support/process.js');

const SHAPES = ['InMap', 'InSet', 'InArray', 'InQueue', 'InDictionary', 'InWeakMap', 'InClosure'];
const [UNTOUCHED, LEAKED] = [5000, 2000];

/** Between its two snapshots the heap is churned and compacted, and each container grows. */
async function program({ forceGC, writeSnapshot }, files, shapes, [untouched, leaked], options) {
  const Kinds = shapes.map((name) =>
    (0, eval)(`(class ${name} { constructor(n) { this.n = n; } })`),
  );
  const [map, set, array, queue, dictionary, weak, keys, closures] = [
    new Map(),
    new Set(),
    [],
    [],
    {},
    new WeakMap(),
    [],
    [],
  ];
  let garbage = [];
  function add(n) {
    const [a, b, c, d, e, f, g] = Kinds.map((Kind) => new Kind(n));
    map.set(`key ${n}`, a);
    set.add(b);
    array.push(c);
    queue.push(d);
    dictionary[`key ${n}`] = e;
    keys.push({ n });
    weak.set(keys.at(-1), f);
    closures.push(() => g);
    garbage.push({ n, text: `text ${n}` });
  }
  globalThis.keep = () => [add, garbage];
  for (let n = 0; n < untouched; n++) add(n);
  const take = (file) => writeSnapshot({ file, ...options });
  await take(files[0]);
  garbage = [];
  queue.splice(0, 100);
  forceGC();
  for (let n = 0; n < leaked; n++) add(untouched + n);
  forceGC();
  await take(files[1]);
}

async function comparisonOf(options) {
  const files = ['before', 'after'].map((name) => path.join(scratch(), `${name}.heapsnapshot`));
  await inChild(program, { args: [files, SHAPES, [UNTOUCHED, LEAKED], options] });
  const [before, after] = [await loadInDevTools(files[0]), await loadInDevTools(files[1])];
  const rows = after.calculateSnapshotDiff(
    '1',
    before.aggregatesForDiff(after.interfaceDefinitions()),
  );
  return { rowOf: (name) => Object.values(rows).find((row) => row.name === name) };
}

describe("in DevTools' comparison", { skip: !hasWalker }, () => {
  for (const options of [{}, { redact: true }])
    test(`untouched objects stay, and new ones are counted, with ${JSON.stringify(options)}`, async () => {
      const { rowOf } = await comparisonOf(options);
      for (const name of SHAPES) {
        const { addedCount, removedCount } = rowOf(name);
        assertNear(addedCount, LEAKED, 0.05 * LEAKED, name);
        assertNear(removedCount, name === 'InQueue' ? 100 : 0, 0.02 * UNTOUCHED, name);
      }
    });

  test('what a waiting function holds keeps its ids when others begin to wait', async () => {
    const files = ['a', 'b'].map((name) => path.join(scratch(), name));
    await inChild(
      ({ writeSnapshot }, files) => {
        const pending = (globalThis.pending = new Promise(() => {}));
        const wait = async () => await pending;
        (async () => {
          const kept = Array.from({ length: 100 }, () => new (class Kept {})());
          globalThis.far = { away: { from: { here: kept } } };
          await pending;
          return () => kept;
        })();
        for (const file of files) {
          writeSnapshot({ file, mode: 'inline' });
          wait();
        }
      },
      { args: [files] },
    );
    const [first, second] = await Promise.all(
      files.map(async (file) =>
        (await open(file)).select('globalThis.far.away.from.here[*]').rows({ limit: 100 }),
      ),
    );
    assert.equal(new Set([...first, ...second].map(({ id }) => id)).size, 100);
  });

  test('files that were written short of memory share no id', async () => {
    const files = ['a', 'b'].map((name) => path.join(scratch(), name));
    await inChild(
      async ({ writeSnapshot }, files) => {
        globalThis.kept = Array.from({ length: 1000 }, () => new (class Kept {})());
        globalThis.ballast = Array.from({ length: 100 }, () => new Array(250_000).fill(null));
        for (const file of files)
          await writeSnapshot({ file, memoryLimitBytes: process.memoryUsage.rss() + 80 * 2 ** 20 });
      },
      { args: [files] },
    );
    const [first, second] = await Promise.all(
      files.map(async (file) =>
        (await open(file)).select('globalThis.kept[*]').rows({ limit: 1000 }),
      ),
    );
    assert.equal(new Set([...first, ...second].map(({ id }) => id)).size, 2000);
  });
});
