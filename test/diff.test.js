'use strict';
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { diff, open } = require('heapline');
const { assertNear, coded } = require('./support/assert.js');
const { cli, inChild, node, resultOf, scratch } = require('./support/process.js');

async function heapsOf(kind, writer, ...counts) {
  const folder = scratch();
  resultOf(
    await node([
      path.join(__dirname, 'fixtures/holders.mjs'),
      kind,
      folder,
      writer,
      ...counts.map(String),
    ]),
  );
  return Promise.all(counts.map((_, step) => open(path.join(folder, String(step)))));
}

// An Order with its array takes 408 bytes, and a piece of the string 448.
for (const [kind, holder] of Object.entries({
  exported: /^exportedOrders$/,
  nested: /^shop\.byCustomer(\.get\((…|"\w")\))?$/,
  dictionary: /^shop\.byKey$/,
  stack: /^latest$/,
  queue: /^shop\.queue\.head$/,
  string: /^journal$/,
  immutable: /^state\.orders$/,
})) {
  test(`the holder of a growing ${kind} is found by id, by path, and from one snapshot`, async () => {
    const [[before, after], [other]] = await Promise.all([
      heapsOf(kind, 'ours', 1000, 5000),
      heapsOf(kind, 'node', 1000),
    ]);
    for (const [earlier, matchedBy] of [
      [before, 'id'],
      [other, 'path'],
    ]) {
      const result = await diff(earlier, after);
      const [top, second] = result.holders;
      assert.equal(result.matchedBy, matchedBy);
      assert.match(top.holder, holder, matchedBy);
      assertNear(top.bytesDelta / 4000, 460, 60, `by ${matchedBy}, the bytes per entry`);
      assert.ok(second.bytesDelta < top.bytesDelta / 5 && top.path.length <= 30);
      const freed = (await diff(after, earlier)).holders.at(-1);
      assert.match(freed.holder, holder, `freed, by ${matchedBy}`);
      assertNear(freed.bytesDelta / 4000, -460, 60, `by ${matchedBy}, the bytes freed per entry`);
      if (kind !== 'string')
        assert.equal(result.classes.find((row) => row.name === 'Order').countDelta, 4000);
    }
    const [suspect] = await after.suspects();
    assert.match(suspect.holder, holder);
    assertNear(suspect.heldBytes / 5000, 460, 60);
    assertNear(suspect.share, suspect.heldBytes / after.totalBytes, 1e-9);
  });
}

test('what is both in a full cache and in a growing Set is charged to the Set', async () => {
  const { holders } = await diff(...(await heapsOf('behindCache', 'ours', 1000, 1400)));
  assert.equal(holders[0].holder, 'archive');
  assertNear(holders[0].countDelta, 800, 5);
});

test("Node's own files are matched by id only if they come from one process", async () => {
  const [[a1, a2], [b1, b2]] = await Promise.all([
    heapsOf('stack', 'node', 100, 3000),
    heapsOf('stack', 'node', 100, 3000),
  ]);
  const methods = async (...pairs) =>
    Promise.all(pairs.map(async (pair) => (await diff(...pair)).matchedBy));
  assert.deepEqual(await methods([a1, a2], [a2, a1], [a1, a1]), ['id', 'id', 'id']);
  assert.deepEqual(await methods([a1, b2], [a2, b2], [b2, a1]), ['path', 'path', 'path']);
  assert.deepEqual((await diff(a1, a1)).holders, []);
  assert.ok((await diff(a2, a1)).holders.at(-1).bytesDelta < -1e6);
  await assert.rejects(
    diff(a1, b2, { final: b1 }),
    coded('IDS_NOT_SHARED', /first and second.*keepIds/),
  );
  await assert.rejects(diff(a1, a2, { final: b2 }), coded('IDS_NOT_SHARED', /second and third/));
});

test('a holder that each heap reaches by another path has not grown or gone', async () => {
  const program = `const [file, ...names] = process.argv.slice(1);
    globalThis.app = ((rows) => Object.fromEntries(names.map((name) => [name, { rows }])))(
      Array.from({ length: 20_000 }, (_, id) => ({ id })),
    );
    require('node:v8').writeHeapSnapshot(file);`;
  const heaps = [];
  for (const names of [
    ['shop', 'admin'],
    ['admin', 'shop'],
  ]) {
    const file = path.join(scratch(), 'heap');
    await node(['-e', program, file, ...names]);
    heaps.push(await open(file));
  }
  const [one, other] = await Promise.all(heaps.map((heap) => heap.suspects()));
  assert.deepEqual(
    [one, other].map((all) => all.map(({ holder }) => holder)),
    [['globalThis.app.shop.rows'], ['globalThis.app.admin.rows']],
  );
  const { holders } = await diff(...heaps);
  assert.deepEqual(
    holders.filter(({ bytesDelta }) => Math.abs(bytesDelta) > 100_000),
    [],
  );
});

test('three files give what was born between the first two and lives in the third', async () => {
  const [first, second, final] = await heapsOf('exported', 'ours', 100, 800, 2000);
  const { survivors } = await diff(first, second, { final });
  const at = (name) => survivors.findIndex((row) => row.name === name);
  assert.ok(at('Order') < at('(compiled code)'));
  const orders = survivors[at('Order')];
  assert.equal(orders.count, 700);
  assert.ok(orders.path.some((step) => step.edge === 'exportedOrders'));
  assert.equal(orders.path.at(-1).name, 'Order');
  await assert.rejects(diff(first, 'file'), coded('INVALID_OPTION', /after must be a snapshot/));
});

test('what was freed is named as the earlier heap had it, and comes first in the text', async () => {
  const files = await inChild(
    async ({ writeSnapshot }, file) => {
      const rows = (count) => Array.from({ length: count }, () => new Array(200).fill(0));
      let sessions = new Map(rows(4000).entries());
      const shop = { cache: rows(2000), pending: rows(1000), log: [] };
      globalThis.read = () => [sessions, shop];
      const first = await writeSnapshot({ file, keepIds: true });
      sessions = null;
      delete shop.cache;
      shop.pending.length = 0;
      shop.log.push(...rows(500));
      return [first.file, (await writeSnapshot({ file, keepIds: true })).file];
    },
    { args: [scratch()] },
  );
  const { holders } = await diff(await open(files[0]), await open(files[1]));
  const changed = holders.filter((row) => Math.abs(row.bytesDelta) > 500_000);
  assert.deepEqual(
    changed.map((row) => [row.holder, Math.round(row.countDelta / 100)]),
    [
      ['shop.log', 5],
      ['shop.pending', -10],
      ['shop.cache', -20],
      ['sessions', -40],
    ],
  );
  assert.match(
    (await cli('diff', ...files)).stdout,
    /^The heap shrank by .*\n\nHolders that shrank\n +sessions +-6\.\d MB[^]*Classes that shrank[^]*Holders that grew\n +shop\.log/,
  );
  assert.match((await cli('diff', files[0], files[0])).stdout, /^Nothing changed .*\n$/);
});

test('classes of one name are told apart by location, also after their lines have moved', async () => {
  const project = scratch();
  async function heapWith(header, counts) {
    for (const name of Object.keys(counts))
      fs.writeFileSync(
        path.join(project, name),
        `${header}module.exports = class Item { constructor() {} };`,
      );
    return inChild(
      async ({ writeSnapshot }, project, counts) => {
        globalThis.items = Object.entries(counts).map(([name, length]) =>
          Array.from({ length }, () => new (require(`${project}/${name}`))()),
        );
        return (await writeSnapshot({ file: project })).file;
      },
      { args: [project, counts] },
    );
  }
  const files = [
    await heapWith('', { 'cart.js': 100, 'stock.js': 3000, 'menu.js': 50 }),
    await heapWith('\n\n', { 'cart.js': 9000, 'stock.js': 1000, 'menu.js': 50 }),
  ];
  const [before, after] = await Promise.all(files.map((file) => open(file)));
  const where = ({ location }) => `${path.basename(location.file)}:${location.line}`;
  assert.deepEqual(
    (await after.classes({ filter: /^Item$/, locations: true })).map((row) => [
      where(row),
      row.count,
    ]),
    [
      ['cart.js:3', 9000],
      ['stock.js:3', 1000],
      ['menu.js:3', 50],
    ],
  );
  const item = (await diff(before, after)).classes.find((row) => row.name === 'Item');
  assert.equal(item.countDelta, 6900);
  assert.deepEqual(
    item.byLocation.map((part) => [where(part), part.countDelta]),
    [
      ['cart.js:3', 8900],
      ['stock.js:3', -2000],
    ],
  );
  assert.match((await cli('diff', ...files)).stdout, /\+8,900 +Item +\S*cart\.js:3:/);
  assert.match(
    (await cli('summary', files[1], '--filter', 'Item')).stdout,
    /Item +\S*stock\.js:3:/,
  );
});
