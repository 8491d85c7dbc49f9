'use strict';
// Every object and every class, against DevTools' own engine.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { open } = require('heapline');
const { launchBrowser } = require('./support/browser.js');
const { loadInDevTools } = require('./support/devtools-engine.js');
const { inChild, scratch } = require('./support/process.js');

function assertSameClasses(rows, aggregates) {
  const theirs = Object.entries(aggregates).map(
    ([key, { name, count, self, maxRet, distance }]) => ({
      key,
      name,
      count,
      selfBytes: self,
      retainedBytes: maxRet,
      distance,
    }),
  );
  const byKey = (a, b) => (a.key < b.key ? -1 : 1);
  assert.deepEqual(rows.sort(byKey), theirs.sort(byKey));
}

async function assertSameNumbers(file) {
  const [heap, reference] = await Promise.all([open(file), loadInDevTools(file)]);
  assert.equal(heap.nodeCount, reference.nodeCount);
  assert.equal(heap.totalBytes, reference.rootNode().retainedSize());
  const nodeAt = (ordinal) => reference.createNode(ordinal * reference.nodeFieldCount);
  const ids = Array.from({ length: reference.nodeCount }, (_, ordinal) => nodeAt(ordinal).id());
  const uses = new Map();
  for (const id of ids) uses.set(id, (uses.get(id) ?? 0) + 1);
  for (const [ordinal, id] of ids.entries()) {
    // Node 20 takes some native ids from addresses, and those can collide.
    if (uses.get(id) > 1) continue;
    const node = nodeAt(ordinal);
    const { selfBytes, retainedBytes, distance } = heap.object(id);
    if (
      selfBytes !== node.selfSize() ||
      retainedBytes !== node.retainedSize() ||
      distance !== node.distance()
    ) {
      assert.deepEqual(
        [selfBytes, retainedBytes, distance],
        [node.selfSize(), node.retainedSize(), node.distance()],
        `@${id} ${node.name()}`,
      );
    }
  }
  assert.ok(uses.size > 0.999 * ids.length);
  assertSameClasses(await heap.classes(), reference.aggregatesWithFilter({}));
  return { heap, reference };
}

test("real libraries' heaps, from us and from Node, have DevTools' numbers", async () => {
  const files = await inChild(
    async ({ writeSnapshot }, folder) => {
      const React = require('react');
      const Vue = require('vue');
      const pages = [
        require('react-dom/server').renderToString(React.createElement('p', null, 'é 堆')),
        await require('vue/server-renderer').renderToString(
          Vue.createSSRApp({ data: () => ({ n: 1 }), template: '<p>{{ n }}</p>' }),
        ),
      ];
      const keys = Array.from({ length: 50 }, (_, id) => ({
        id,
        'odd, "key"': `${id}`,
        ['k'.repeat(id * 3)]: {},
      }));
      const weak = new WeakMap(keys.map((key, id) => [key, id % 2 ? { key } : `line\n${id}`]));
      globalThis.kept = {
        pages,
        keys,
        weak,
        ref: new WeakRef(keys),
        buffer: Buffer.alloc(1e5),
        bound: Array.bind(null, keys),
        rope: pages[0] + pages[1],
      };
      const { writeHeapSnapshot } = require('node:v8');
      return [
        (await writeSnapshot({ file: folder })).file,
        writeHeapSnapshot(`${folder}/internals`, {
          exposeInternals: true,
          exposeNumericValues: true,
        }),
      ];
    },
    { args: [scratch()] },
  );
  for (const file of files) await assertSameNumbers(file);
});

test("a timeline has DevTools' numbers, ranges and stacks", async () => {
  const file = await inChild(
    async ({ startTracking }, file) => {
      class Ticket {
        seats = [{ row: 1 }];
      }
      globalThis.kept = [];
      const tracker = startTracking();
      for (let round = 1; round <= 3; round++) {
        for (let i = 0; i < 100 * round; i++) globalThis.kept.push(new Ticket());
        tracker.mark(`round ${round}`);
      }
      return (await tracker.stop({ file })).file;
    },
    { args: [scratch()] },
  );
  const { heap, reference } = await assertSameNumbers(file);
  const { timestamps, lastAssignedIds } = reference.getSamples();
  assert.deepEqual(
    heap.timeline().map((bar) => bar.endMs),
    timestamps.slice(1),
  );
  const rows = await heap.classes({ fromMs: timestamps[1], toMs: timestamps[2], filter: 'ticket' });
  const aggregates = Object.entries(
    reference.aggregatesWithFilter({
      minNodeId: lastAssignedIds[1],
      maxNodeId: lastAssignedIds[2],
    }),
  );
  assertSameClasses(
    rows,
    Object.fromEntries(aggregates.filter(([, { name }]) => name === 'Ticket')),
  );
  assert.equal(rows[0].count, 200);
  const [{ id }] = await heap.instances({ classKey: rows[0].key });
  const theirs = reference.allocationStack(reference.nodeIndexForId(id)).slice(0, -1);
  assert.deepEqual(
    heap.object(id).stack.map((frame) => [frame.line, frame.column]),
    theirs.map((frame) => [frame.line, frame.column]),
  );
});

test("a Chromium page has DevTools' numbers, and its detached nodes are shown as such", async (t) => {
  const { context } = await launchBrowser();
  t.after(() => context.close());
  const page = await context.newPage();
  await page.setContent(`<main></main><script>
    window.closedDialogs = Array.from({ length: 40 }, (_, n) => {
      const dialog = document.querySelector('main').appendChild(document.createElement('dialog'));
      dialog.className = 'dialog' + n;
      dialog.innerHTML = '<p><b>text</b></p>';
      if (n < 25) dialog.remove();
      return dialog;
    });</script>`);
  const session = await context.newCDPSession(page);
  const file = path.join(scratch(), 'page.heapsnapshot');
  session.on('HeapProfiler.addHeapSnapshotChunk', ({ chunk }) => fs.appendFileSync(file, chunk));
  await session.send('HeapProfiler.takeHeapSnapshot');
  const { heap } = await assertSameNumbers(file);
  const [detached] = await heap.classes({ filter: 'Detached <dialog>' });
  assert.equal(detached.count, 25);
  const [dialog] = await heap.instances({ classKey: detached.key });
  assert.match(dialog.name, /^Detached <dialog/);
  assert.ok((await heap.pathTo(dialog.id)).some((step) => step.edge === 'closedDialogs'));
});
