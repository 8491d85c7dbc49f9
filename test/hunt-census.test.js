'use strict';
// Hunts by census, which large heaps get. It must tell what V8's tracker tells, in little memory.
const assert = require('node:assert/strict');
const { describe, test } = require('node:test');
const checkCase = require('./fixtures/cases/check.js');
const cases = require('./fixtures/cases/index.js');
const { troublemaker } = require('./support/addon.js');
const { assertNear } = require('./support/assert.js');
const { hasWalker, inChild, isMusl, node, resultOf } = require('./support/process.js');
const { sweep } = require('./support/sweep.js');

const MB = 2 ** 20;
// Each has a shape of its own in a census: entries, a bare store, a string, a chain, turnover.
const CASES = [
  'lodash memoize',
  'twenty bytes a run',
  'flattened string',
  'promise chain',
  'one object in two indexes',
  'cache of a thousand large entries',
];

describe('a hunt by census', { concurrency: 3, skip: !hasWalker }, () => {
  for (const name of sweep(CASES))
    test(`${name} is ${cases[name].leaks ? 'found and explained' : 'no leak'}`, async () => {
      const args = [
        require.resolve('./fixtures/cases/run.js'),
        name,
        '{"maxMs":120000,"expiryMs":0}',
      ];
      checkCase(cases[name], resultOf(await node(args, { env: { HEAPLINE_ENGINE: 'walker' } })));
    });

  test('tries no claim after three children have failed, and still finds the leak', async () => {
    const hunt = async ({ findLeaks }, addon) => {
      const [pages, byId] = [[], new Map()];
      const run = (i) => void pages.push(byId.set(i, new Array(100).fill(i)).get(i));
      if (addon) require(addon).endMostChildren();
      return findLeaks(run, { expiryMs: 0, maxRuns: 3000, maxMs: 120_000 });
    };
    for (const addon of ['', troublemaker()]) {
      const { leaks } = await inChild(hunt, { args: [addon], env: { HEAPLINE_ENGINE: 'walker' } });
      assert.match(leaks[0].holder, /^(pages|byId)$/);
      assert.equal('freesBytes' in leaks[0], !addon);
    }
  });

  for (const kind of ['functions', 'hidden classes', 'prototypes'])
    test(`counts the ${kind} that each entry owns, as the tracker does`, async () => {
      const hunt = ({ findLeaks }, kind) => {
        const templates = [];
        const compile = (i) => new Function('page', `return ${`page.a${i} + `.repeat(60)}0`);
        const make = kind === 'functions' ? compile : (i) => ({ [`a${i}`]: 1, [`b${i}`]: 2 });
        const inherit = (i) =>
          (templates[0] = Object.assign(Object.create(templates[0] ?? null), {
            text: Buffer.alloc(200, i).toString('hex'),
          }));
        const run = kind === 'prototypes' ? inherit : (i) => templates.push(make(i));
        return findLeaks((i) => void run(i), { expiryMs: 0, maxRuns: 6000 });
      };
      const [census, tracker] = await Promise.all(
        ['walker', 'v8'].map((name) =>
          inChild(hunt, { args: [kind], env: { HEAPLINE_ENGINE: name } }),
        ),
      );
      assert.match(census.leaks[0].holder, /^templates/);
      assertNear(
        census.leaks[0].bytesPerRun,
        tracker.leaks[0].bytesPerRun,
        tracker.bytesPerRun / (kind === 'prototypes' ? 4 : 2),
      );
    });

  for (const engine of ['walker', 'v8'])
    test(`charges no WeakMap's key with what holds that WeakMap, by ${engine}`, async () => {
      const { leaks } = await inChild(
        ({ findLeaks }) => {
          globalThis.theme = {};
          globalThis.app = { pages: { current: { layout: { body: { views: [] } } } } };
          function openView(id) {
            const view = { rows: new Array(200).fill(id), styles: new WeakMap() };
            view.styles.set(globalThis.theme, { view });
            globalThis.app.pages.current.layout.body.views.push(view);
          }
          return findLeaks(openView, { expiryMs: 0 });
        },
        { env: { HEAPLINE_ENGINE: engine } },
      );
      assert.match(leaks[0].holder, /body\.views$/);
      assertNear(leaks[0].bytesPerRun, 1900, 400);
    });

  test('tells apart the objects that optimized code allocates as one', async () => {
    const { leaks } = await inChild(
      ({ findLeaks }) => {
        const orders = [];
        const run = (id) => void orders.push({ id, rows: new Array(100).fill(id) });
        return findLeaks(run, { expiryMs: 0, warmup: 20_000, minRuns: 20_000 });
      },
      { env: { HEAPLINE_ENGINE: 'walker' } },
    );
    const [arrays, objects] = leaks[0].kept;
    assert.deepEqual([arrays.name, objects.name], ['Array', '{id, rows}']);
    // Each run keeps one of each. Charged to the first alone, the block would count as twenty.
    assert.ok(arrays.bytesPerRun > 5 * objects.bytesPerRun);
    for (const { countPerRun = 1 } of [arrays, objects])
      assert.ok(countPerRun > 0.2 && countPerRun < 4, JSON.stringify(leaks[0].kept));
  });

  test('gives way to the tracker where no file can be written', async () => {
    const { leaks } = await inChild(
      ({ findLeaks }) => {
        globalThis.catalogue = Array.from({ length: 200_000 }, (_, id) => ({ id }));
        const openCarts = [];
        return findLeaks((i) => void openCarts.push(new Array(40).fill(i)), { expiryMs: 0 });
      },
      { env: { TMPDIR: '/no/such/folder' } },
    );
    assert.equal(leaks[0].holder, 'openCarts');
  });

  test('finds a leak and its line beside a large heap, in less memory than that heap', async () => {
    const { leaks, heapBytes, extraBytes } = await inChild(async ({ findLeaks }) => {
      globalThis.catalogue = Array.from({ length: 600_000 }, (_, id) => ({
        id,
        prices: new Array(16).fill(id),
      }));
      const openCarts = new Map();
      const { rss, heapUsed } = process.memoryUsage();
      const addToCart = (i) => void openCarts.set(i, { lines: new Array(40).fill(i) });
      const report = await findLeaks(addToCart, { expiryMs: 0 });
      const peak = process.resourceUsage().maxRSS * 1024;
      return { ...report, heapBytes: heapUsed, extraBytes: peak - rss };
    });
    assert.deepEqual(
      leaks.map(({ holder, site }) => [holder, site.exact]),
      [['openCarts', true]],
    );
    // musl's malloc has more overhead on small blocks.
    assert.ok(
      heapBytes > 128 * MB && extraBytes < heapBytes * (isMusl ? 1.25 : 1),
      `${extraBytes} beside ${heapBytes}`,
    );
  });
});
