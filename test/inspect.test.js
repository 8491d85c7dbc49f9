'use strict';
// Questions about what is in a heap, against what the program put there.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { before, describe, test } = require('node:test');
const { inspect } = require('node:util');
const fc = require('fast-check');
const { open } = require('heapline');
const { parseSelector } = require('../lib/results/selector.js');
const { spellHolder } = require('../lib/text/holder-text.js');
const { assertNear, coded } = require('./support/assert.js');
const { writeBundle } = require('./support/bundle.js');
const { cli, hasWalker, inChild, node, resultOf, root, scratch } = require('./support/process.js');

async function shopHeap(options) {
  const file = path.join(scratch(), 'shop.heapsnapshot');
  const fixture = path.join(root, 'test/fixtures/shop-heap.js');
  const freedBytes = resultOf(await node([fixture, file, JSON.stringify(options)]));
  return { file, freedBytes, heap: await open(file) };
}

const countsOf = (rows, field = 'value') => rows.map((row) => [row[field], row.count]);

for (const engine of ['v8', ...(hasWalker ? ['walker'] : [])])
  describe(`in a file of the engine ${engine}`, () => {
    let file, freedBytes, heap;
    before(async () => ({ file, freedBytes, heap } = await shopHeap({ engine })));

    test('each kind of selector finds its objects', async () => {
      const [{ id }] = await heap.select('orders').rows();
      for (const [selector, count] of Object.entries({
        orders: 1,
        'orders[*]': 10_000,
        'orders.get(…).tenant': 10_000,
        'orders.get("draft/5")': 1,
        'recent[3].lines[*]': 50,
        'class:Order': 10_000,
        'Tenant.name': 2,
        'globalThis.shop → recent[*]': 2500,
        'labels.get(recent[*])': 2500,
        'newest (chain of previous)': 10_000,
        [`@${id}[*]`]: 10_000,
      }))
        assert.equal(await heap.select(selector).count(), count, selector);
    });

    test('entries are grouped by their keys and by a field, and filtered by one', async () => {
      const orders = heap.select('orders');
      assert.deepEqual(countsOf(await orders.keys()), [
        ['order:eu:', 8000],
        ['draft/', 2000],
      ]);
      const groups = await orders.groupBy('tenant.name');
      assert.deepEqual(countsOf(groups), [
        ['acme corp', 9000],
        ['globex corp', 1000],
      ]);
      assertNear(groups[0].bytes / groups[1].bytes, 9, 0.5);
      const ofGlobex = orders.where('tenant.name', 'globex corp');
      assert.deepEqual(countsOf(await ofGlobex.holders(), 'holder'), [
        ['orders', 1000],
        ['recent', 500],
      ]);
      assert.equal(await ofGlobex.where('region', 'south-1-of-the-long-river').count(), 0);
    });

    test('what emptying frees is what the process then gives back', async () => {
      const found = JSON.parse((await cli('inspect', file, 'orders', '--json')).stdout);
      assert.deepEqual([found.count, found.entries], [1, 10_000]);
      assertNear(found.entriesFreeBytes, freedBytes, freedBytes / 20);
      assert.equal(await heap.select('recent[*]').frees(), 0);
      assertNear(await heap.select('labels.get(recent[*])').frees(), 2500 * 208, 2500 * 8);
    });

    test('a holder is broken down by field and class, and summary does that for its first', async () => {
      const { fields, classes } = await heap.select('orders').breakdown();
      assert.deepEqual([fields[0].name, classes[0].name], ['lines', 'Array']);
      assertNear(fields[0].bytes / fields[0].count, 448, 8);
      const { stdout } = await cli('summary', file);
      assert.match(
        stdout,
        /Made of +bytes +count +field\n.* lines\n[^]*heapline inspect \S+ \w+\n/,
      );
      assert.ok((await cli('summary', file, '--json')).stdout.length < 15_000);
    });

    test("a heap's text stays text in the terminal", async () => {
      for (const question of [[], ['--group-by', 'note'], ['--json']]) {
        const { stdout } = await cli('inspect', file, 'orders[*]', ...question);
        assert.match(stdout, /\[2J\\+u202e note/);
        assert.ok(!stdout.includes('\x1b') && !stdout.includes('\u202e'));
      }
    });

    test('a wrong selector gets the nearest names', async () => {
      for (const [selector, message] of Object.entries({
        ordrs: /no variable or class `ordrs`. The nearest names are: orders,/,
        'class:order': /The nearest names are: Order,/,
        'orders[*].tennant.name': /`tennant`. The nearest names are: tenant,/,
      }))
        await assert.rejects(heap.select(selector).count(), coded('NO_MATCH', message));
      for (const selector of ['', 'orders[', 'orders[x]', '.a', 'a.get(b', 'a["\\x"]'])
        assert.throws(() => heap.select(selector), coded('INVALID_SELECTOR'), selector);
      await assert.rejects(heap.select('@9999999999').count(), (error) =>
        /^ERR_HEAPLINE/.test(error.code),
      );
    });

    test('numbers are there, or the answer says that they are not', async () => {
      const { stdout } = await cli('inspect', file, 'orders.get("order:eu:7")');
      assert.match(stdout, engine === 'v8' ? /has no small integers/ : /id: 7,\n +total: 7\.5,/);
      if (engine === 'v8') return;
      assert.deepEqual(countsOf(await heap.select('hits').keys()), [['page ', 10_000]]);
      assert.equal((await heap.select('class:Order').where('id', 70).rows())[0].id > 0, true);
    });

    test('in a redacted file equal texts group together, and no number is left', async () => {
      const redacted = await shopHeap({ engine, redact: true });
      const groups = await redacted.heap.select('orders').groupBy('region');
      assert.deepEqual(
        groups.map(({ count }) => count),
        [5000, 5000],
      );
      assert.doesNotMatch(JSON.stringify(groups), /north-0/);
      const [{ text }] = await redacted.heap.select('recent[1234]').rows();
      assert.doesNotMatch(text, /\b4936\b/);
      const orders = redacted.heap.select('orders');
      assert.equal(await orders.where('region', groups[0].value).count(), 5000);
      for (const asked of [
        orders.where('region', 'north-0'),
        redacted.heap.select('orders.get("a/1")'),
      ])
        await assert.rejects(asked.count(), {
          code: 'ERR_HEAPLINE_NO_MATCH',
          message: /is redacted/,
        });
    });
  });

test('values are printed as util.inspect prints them', { skip: !hasWalker }, async () => {
  const key = fc.stringMatching(/^[a-z][a-z -]{0,6}$/);
  const { value } = fc.letrec((again) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(
        fc.integer(),
        fc.double({ noNaN: true, noDefaultInfinity: true }).map((number) => number + 0),
        fc.string({ maxLength: 30 }),
        fc.constantFrom(null, undefined, true, false),
        fc.date({ noInvalidDate: true }),
      ),
      fc.array(again('value'), { maxLength: 6 }),
      fc.dictionary(key, again('value'), { maxKeys: 5, noNullPrototype: true }),
      fc
        .array(fc.tuple(fc.oneof(key, fc.integer()), again('value')), { maxLength: 9 })
        .map((pairs) => new Map(pairs)),
      fc.array(again('value'), { maxLength: 9 }).map((members) => new Set(members)),
    ),
  }));
  const samples = fc.sample(value, { seed: 25, numRuns: 300 }).map((one) => ({ one }));
  const [source, file] = ['values', 'values.heapsnapshot'].map((name) =>
    path.join(scratch(), name),
  );
  fs.writeFileSync(source, require('node:v8').serialize(samples));
  await inChild(
    async ({ writeSnapshot }, source, file) => {
      globalThis.samples = require('node:v8').deserialize(require('node:fs').readFileSync(source));
      await writeSnapshot({ file, engine: 'walker' });
    },
    { args: [source, file] },
  );
  const heap = await open(file);
  const rows = await heap.select('globalThis.samples[*]').rows({ limit: Infinity, depth: 9 });
  assert.deepEqual(
    rows.map((row) => row.value),
    samples.map((one) => inspect(one, { depth: 9 })),
  );
});

test('every holder that a report can spell is a selector', () => {
  const name = fc.stringMatching(/^[A-Za-z_$][\w$]{2,8}$/);
  const segment = fc.oneof(
    fc.record({ kind: fc.constantFrom('property', 'mapValue'), name: fc.string({ minLength: 1 }) }),
    fc.record({
      kind: fc.constantFrom('leadsTo', 'madeBy', 'pinnedBy', 'weakMapValue', 'chain', 'symbol'),
      name,
    }),
    fc.record({ kind: fc.constantFrom('anyEntry', 'withheld') }),
  );
  fc.assert(
    fc.property(name, fc.array(segment, { maxLength: 5 }), (root, segments) => {
      const steps = parseSelector(
        spellHolder({ root: { kind: 'variable', name: root }, segments }),
      );
      const named = segments.filter(({ kind }) => !/By$/.test(kind));
      assert.deepEqual(
        steps.map((step) => step.name.replace(/^<symbol (.*)>$/, '$1')),
        [root, ...named.map((one) => one.name ?? '')],
      );
    }),
    { seed: 25, numRuns: 500 },
  );
});

test('a minified holder is selected by the name in its source', async () => {
  const folder = scratch();
  const file = path.join(folder, 'built.heapsnapshot');
  await inChild(
    async ({ writeSnapshot }, bundle, file) => {
      for (let i = 0; i < 5000; i++) require(bundle).step(i);
      await writeSnapshot({ file });
    },
    { args: [writeBundle(folder, 0.05).file, file] },
  );
  const heap = await open(file);
  assert.equal(await heap.select('auditTrail[*].details').count(), 5000);
  await assert.rejects(heap.select('auditTrial').count(), coded('NO_MATCH', /are: auditTrail,/));
});
