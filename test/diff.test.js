'use strict';
const assert = require('node:assert/strict');
const path = require('node:path');
const { test } = require('node:test');
const { diff, open } = require('heapline');
const { assertNear, coded } = require('./support/assert.js');
const { node, resultOf, scratch } = require('./support/process.js');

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
  nested: /^shop\.byCustomer(\.get\(…\))?$/,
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

test('three files give what was born between the first two and lives in the third', async () => {
  const [first, second, final] = await heapsOf('exported', 'ours', 100, 800, 2000);
  const orders = (await diff(first, second, { final })).survivors.find(
    (row) => row.name === 'Order',
  );
  assert.equal(orders.count, 700);
  assert.ok(orders.path.some((step) => step.edge === 'exportedOrders'));
  assert.equal(orders.path.at(-1).name, 'Order');
  await assert.rejects(diff(first, 'file'), coded('INVALID_OPTION', /after must be a snapshot/));
});
