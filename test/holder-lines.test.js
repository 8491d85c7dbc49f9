'use strict';
// The names and lines that a file of Node's own gives, with no stacks.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { before, describe, test } = require('node:test');
const { diff, open } = require('heapline');
const { cli, node, scratch } = require('./support/process.js');

const PROGRAM = `const { EventEmitter } = require('node:events');
const { writeHeapSnapshot } = require('node:v8');
const text = (i) => Buffer.alloc(1500, i + ' ').toString();
const bus = new EventEmitter().setMaxListeners(0); // bus
class Order { constructor(i) { this.note = text(i); } }
class Shop {
  constructor() {
    this.orders = new Map(); // orders
  }
  add(i) {
    this.orders.set(i, new Order(i)); // an order
  }
}
const shop = new Shop();
const state = {
  cleanups: [], // cleanups
};
function serve(i) {
  shop.add(i);
  listen(text(i));
  const page = text(i);
  exports.measure = () => page.length;
  state.cleanups.push(() => i); // a cleanup
}
function listen(page) {
  bus.on('change', () => page); // a listener
}
exports.serve = serve;
for (let i = 0; i < 2000; i++) {
  serve(i);
  if (i % 1000 === 999) writeHeapSnapshot(__dirname + '/' + (i + 1) + '.heapsnapshot');
}
`;
const lineOf = (mark) => PROGRAM.split('\n').findIndex((line) => line.endsWith(`// ${mark}`)) + 1;
const EXPECTED = {
  'bus._events.change': [lineOf('bus'), lineOf('a listener'), true, undefined],
  'shop.orders': [lineOf('orders'), lineOf('an order'), false, undefined],
  'state.cleanups': [lineOf('cleanups'), lineOf('a cleanup'), true, 'sharedScope'],
};
const linesOf = (rows) =>
  Object.fromEntries(
    rows
      .filter(({ holder }) => holder in EXPECTED)
      .map(({ holder, declaredAt, site, dragsAlong }) => [
        holder,
        [declaredAt?.line, site?.line, site?.exact, dragsAlong?.through],
      ]),
  );

for (const how of ['as written', 'minified']) {
  describe(`the holders of a program ${how}`, () => {
    const folder = scratch();
    const [source, first, second] = ['app.js', '1000.heapsnapshot', '2000.heapsnapshot'].map(
      (name) => path.join(folder, name),
    );
    const script = how === 'minified' ? path.join(folder, 'min.js') : source;
    before(async () => {
      fs.writeFileSync(source, PROGRAM);
      const options = { entryPoints: [source], outfile: script, minify: true, sourcemap: true };
      if (script !== source) require('esbuild').buildSync({ ...options, format: 'cjs' });
      assert.equal((await node([script])).status, 0);
    });

    test('have their lines in suspects() and diff(), whichever way that is taken', async (t) => {
      const heaps = [await open(first), await open(second)];
      t.after(() => heaps.forEach((heap) => heap.close()));
      const suspects = await heaps[1].suspects();
      assert.deepEqual(linesOf(suspects), EXPECTED);
      assert.equal(suspects.find(({ holder }) => holder === 'shop.orders').site.file, source);
      assert.deepEqual(linesOf((await diff(heaps[0], heaps[1])).holders), EXPECTED);
      const freed = (await diff(heaps[1], heaps[0])).holders;
      assert.equal(linesOf(freed)['shop.orders'][0], lineOf('orders'));
    });

    test('have them in the text of summary and diff', async () => {
      for (const args of [
        ['summary', second],
        ['diff', first, second],
      ]) {
        const { stdout } = await cli(...args);
        assert.match(stdout, new RegExp(`Declared +\\S*app\\.js:${lineOf('orders')}:`));
        assert.match(stdout, /> +\d+ \| +bus\.on\('change'/);
      }
    });

    test('get no exact line from a script that has changed, and none of a script that is gone', async () => {
      for (const change of [
        () => fs.writeFileSync(script, `// A new line\n${fs.readFileSync(script)}`),
        () => fs.rmSync(script),
      ]) {
        change();
        const heap = await open(second);
        const suspects = await heap.suspects();
        heap.close();
        assert.ok(suspects.length >= 3);
        assert.ok(suspects.every(({ site }) => !site?.exact));
        if (!fs.existsSync(script)) assert.ok(suspects.every(({ declaredAt }) => !declaredAt));
      }
    });
  });
}

test("Node's cache of modules is put down to no line of one of them", async () => {
  const file = path.join(scratch(), 'modules.heapsnapshot');
  const load = `${JSON.stringify(['rxjs', 'eslint'].map((name) => require.resolve(name)))}.forEach((one) => require(one));
    for (const loaded of [module, ...Object.values(require.cache)]) loaded.children.length = 0;
    require('v8').writeHeapSnapshot(process.argv[1]);`;
  await node(['-e', load, file]);
  const heap = await open(file);
  const cache = (await heap.suspects()).find(({ holder }) => holder.endsWith('cache'));
  heap.close();
  assert.equal(cache.site, undefined);
});
