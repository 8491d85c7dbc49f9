'use strict';
// The report page's comparisons, search, ranges, theme and narrow layout, in real Chromium.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { after, before, test } = require('node:test');
const { launchBrowser } = require('./support/browser.js');
const { showPage } = require('./support/page.js');
const { inChild, scratch } = require('./support/process.js');

const MB = 2 ** 20;
const MARKS = ['after the log-in', 'a rather long name for a mark', 'the cart', 'the stock'];
const PHONE = { width: 360, height: 640 };
let browser, files;

// `main` calls each function. `parseBody` allocates its megabytes through a built-in.
function profileOf(megabytes) {
  const samples = [];
  let id = 0;
  function call(functionName, url, size, children = []) {
    id++;
    for (let left = size; left > 0; left--)
      samples.push({ size: Math.min(left, 1) * MB, nodeId: id, ordinal: samples.length });
    const callFrame = { functionName, url, lineNumber: url ? id : -1, columnNumber: url ? 0 : -1 };
    return { callFrame, selfSize: size * MB, id, children };
  }
  const script = '/srv/shop/src/routes/products/render.js';
  const calls = Object.entries(megabytes).map(([name, size]) =>
    name === 'parseBody'
      ? call(name, script, 0, [call('parse', '', size)])
      : call(name, script, size),
  );
  const head = call('(root)', '', 0, [call('main', script, 0, calls)]);
  const file = path.join(scratch(), 'a.heapprofile');
  fs.writeFileSync(file, JSON.stringify({ head, samples }));
  return file;
}

before(async () => {
  const folder = scratch();
  for (const name of ['cart.js', 'stock.js'])
    fs.writeFileSync(path.join(folder, name), 'module.exports = class Item { constructor() {} };');
  files = await inChild(
    async ({ findLeaks, startTracking, writeSnapshot }, file, marks) => {
      class Order {
        lines = new Array(200).fill(0);
      }
      const [CartItem, StockItem] = ['cart', 'stock'].map((name) => require(`${file}/${name}.js`));
      const many = (length, Class) => Array.from({ length }, () => new Class());
      const shop = (globalThis.shop = {});
      const tracker = startTracking({ intervalMs: 1e6 });
      // Three paths and stacks are larger than that of the late orders.
      (function loadEarly() {
        shop.open = many(3000, Order);
        shop.paid = (() => many(500, Order))();
        shop.sent = (() => many(400, Order))();
      })();
      tracker.mark(marks[0]);
      (function loadLate() {
        shop.late = many(70, Order);
      })();
      tracker.mark(marks[1]);
      shop.cart = many(300, CartItem);
      tracker.mark(marks[2]);
      shop.stock = many(200, StockItem);
      tracker.mark(marks[3]);
      const timeline = await tracker.stop({ file });
      const full = await writeSnapshot({ file, keepIds: true });
      delete shop.open;
      shop.log = many(100, Order);
      const fixed = await writeSnapshot({ file, keepIds: true });
      const visits = [];
      const report = await findLeaks((i) => visits.push({ i }), { expiryMs: 0, maxRuns: 4000 });
      const hunt = `${file}/hunt.json`;
      require('node:fs').writeFileSync(hunt, JSON.stringify(report));
      return { timeline: timeline.file, full: full.file, fixed: fixed.file, hunt };
    },
    { args: [folder, MARKS] },
  );
  const others = Object.fromEntries(Array.from({ length: 30 }, (_, at) => [`format${at}`, 1]));
  files.slow = profileOf({ parseBody: 60, renderProductRows: 30, log: 2, tiny: 1 / 64, ...others });
  files.fast = profileOf({ parseBody: 5, renderProductRows: 20, log: 7, tiny: 1 / 64, ...others });
  browser = await launchBrowser();
});
after(() => browser?.context.close());

const show = (t, ...args) => showPage(browser, t, ...args);
const textOf = (page, selector) => page.locator(selector).first().innerText();

async function chooseBar(page, bar) {
  const plot = page.locator('.plot').first();
  await plot.press('Home');
  for (let at = 0; at < bar; at++) await plot.press('ArrowRight');
}

test('two profiles open on the greatest change, with its bytes, when it is a fall', async (t) => {
  const { page, rows, answer } = await show(t, files.slow, files.fast);
  assert.equal(answer, 'Allocation shrank by 60.0 MB (-49%)');
  assert.match(
    await textOf(page, '.answer p'),
    /parseBody .* shrank by 55\.0 MB\. log .* grew by 5\.0 MB/,
  );
  assert.match(
    await rows('Functions'),
    /^parseBody .*\t-55\.0 MB\t60\.0 MB\t5\.0 MB\t-92%\nrenderProductRows .*\t-10\.0 MB.*\nlog .*\t\+5\.0 MB/,
  );
});

test('two snapshots open on what was freed, and one with itself on no change', async (t) => {
  const { page, rows, answer } = await show(t, files.full, files.fixed);
  assert.match(answer, /^globalThis\.shop\.open shrank by 4\.\d MB/);
  assert.match(
    await textOf(page, '.answer p'),
    /Freed: Array .*; Order \(2,900 objects.*shop\.log grew by/,
  );
  assert.match(
    await rows('Holders'),
    /^globalThis\.shop\.open\t-4\.\d MB.*\nglobalThis\.shop\.log\t\+/,
  );
  assert.match(await rows('Classes'), /^Array\t-4\.\d MB/);
  assert.equal((await show(t, files.full, files.full)).answer, 'Nothing changed');
});

test('a profile charges built-ins as its comparison does, and says where it does not', async (t) => {
  const { part, rows, answer } = await show(t, files.slow);
  assert.match(answer, /^parseBody made 49% /);
  assert.match(await rows('Allocation in order of time'), /^parseBody .*\t60\.0 MB/);
  assert.match(await rows('Bottom-up'), /^parse\s+60\.0 MB/);
  for (const name of ['Flame graph', 'Bottom-up', 'Top-down'])
    assert.match(await part(name).innerText(), /keep what they allocate/);
  const comparison = await show(t, files.slow, files.fast);
  for (const charged of [part('Allocation in order of time'), comparison.part('Functions')])
    assert.match(await charged.innerText(), /charged to the function that called them/);
});

test('a search is counted, and tells of matches that the flame graph does not show', async (t) => {
  const { page, part } = await show(t, files.slow);
  const [search, flame] = [page.getByRole('searchbox'), part('Flame graph')];
  await search.fill('format1');
  assert.match(await flame.innerText(), /^11 matches\./m);
  // The graph and three tables each have format1, and format10 to format19.
  assert.equal(await textOf(page, '.matches'), '44 matches');
  await flame.getByRole('button', { name: /^parseBody:/ }).click();
  assert.match(await flame.innerText(), /11 matches, 11 outside the zoom/);
  assert.equal(await textOf(page, '.matches'), '44 matches, 11 out of view');
  await flame.getByRole('button', { name: 'Zoom out' }).click();
  assert.equal(await flame.locator('.found').count(), 11);
  await search.fill('tiny');
  assert.match(await flame.innerText(), /1 match, 1 too narrow to draw/);
  await search.fill('nothing of the kind');
  assert.equal(await textOf(page, '.matches'), 'No matches');
  await search.fill('');
  assert.doesNotMatch(await textOf(page, 'body'), /match/);
});

test('a row that a search opened can be closed, until the next search', async (t) => {
  const { page, part, rows } = await show(t, files.slow);
  const main = part('Top-down').locator('tr.item', { hasText: 'main' });
  await page.getByRole('searchbox').fill('parseBody');
  assert.match(await rows('Top-down'), /parseBody/);
  await main.click();
  assert.doesNotMatch(await rows('Top-down'), /parseBody/);
  await main.press('ArrowRight');
  assert.match(await rows('Top-down'), /parseBody/);
  await main.press('ArrowLeft');
  await page.getByRole('searchbox').fill('tiny');
  assert.match(await rows('Top-down'), /tiny/);
  await page.getByRole('searchbox').fill('');
  assert.doesNotMatch(await rows('Top-down'), /tiny/);
});

test('a focused row stays clear of the header', async (t) => {
  const { page, part } = await show(t, files.slow);
  await page.getByRole('searchbox').fill('format');
  for (const width of [1280, PHONE.width]) {
    await page.setViewportSize({ width, height: 300 });
    await part('Bottom-up').locator('tr.item').last().focus();
    for (let step = 0; step < 14; step++) {
      await page.keyboard.press('ArrowUp');
      const [row, header] = await Promise.all(
        [':focus', 'header'].map((selector) => page.locator(selector).boundingBox()),
      );
      assert.ok(row.y >= header.height, `at ${width} px, a row is at ${row.y}`);
    }
  }
});

test('the theme is kept over a reload, and switches where nothing can be stored', async (t) => {
  const { page } = await show(t, files.hunt);
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const switchTheme = () => page.getByRole('button', { name: /light and dark/ }).click();
  const light = await background();
  await switchTheme();
  const dark = await background();
  assert.notEqual(dark, light);
  await page.reload();
  assert.equal(await background(), dark);
  await page.addInitScript(() =>
    Object.defineProperty(globalThis, 'localStorage', {
      get() {
        throw new Error('denied');
      },
    }),
  );
  await page.reload();
  assert.equal(await background(), light);
  await switchTheme();
  assert.equal(await background(), dark);
});

test("a class's paths and stacks follow the range, and every part says whether it does", async (t) => {
  const { page, part } = await show(t, files.timeline);
  await part('Classes')
    .locator('tr.item', { hasText: /^Order/ })
    .click();
  assert.match(await textOf(page, '.details'), /3,000 objects[^]*\.open →[^]*loadEarly/);
  await chooseBar(page, 1);
  const details = await textOf(page, '.details');
  assert.match(details, /70 objects[^]*\.late →[^]*70 objects[^]*loadLate/);
  assert.doesNotMatch(details, /\.open|loadEarly|Not listed/);
  for (const name of ['Functions', 'Classes'])
    assert.match(await part(name).locator('h2').innerText(), /only [\d.]+ m?s to [\d.]+ m?s$/);
  assert.match(await part('Where memory piles up').locator('h2').innerText(), /whole recording$/);
  assert.match(await textOf(page, '.answer'), /whole recording/);
  await page.getByRole('searchbox').fill('Item');
  assert.match(await part('Classes').innerText(), /2 matches, 2 outside the chosen range/);
  await page.getByRole('button', { name: 'Show all' }).click();
  assert.equal(await page.locator('.scope').count(), 0);
});

test("classes of one name have locations, and heapline's own objects are left out", async (t) => {
  for (const file of [files.timeline, files.full]) {
    const { page, part, rows, html } = await show(t, file);
    await page.getByRole('searchbox').fill('Item');
    assert.match(
      await rows('Classes'),
      /^Item \S*cart\.js:1:\d+\t.*\t300\nItem \S*stock\.js:1:\d+\t.*\t200$/m,
    );
    assert.match(await part('Classes').innerText(), /Left out: [\d,]+ objects? of heapline's own/);
    assert.doesNotMatch(html, /"name":"(Session|Sources|Recording|KnownToHeapline)"/);
  }
});

test('on a phone no page is too wide, names have whole lines, and figures do not overlap', async (t) => {
  const { timeline, full, fixed, slow, fast, hunt } = files;
  for (const args of [[timeline], [full], [full, fixed], [slow], [slow, fast], [hunt]]) {
    const { page } = await show(t, ...args);
    await page.setViewportSize(PHONE);
    const faults = await page.evaluate(() => {
      const all = (selector) => [...document.querySelectorAll(selector)];
      return [
        ...all('html, .table, td').filter((one) => one.scrollWidth > one.clientWidth + 1),
        ...all('td:first-child').filter((cell) => cell.clientWidth < 280),
      ].map((one) => one.textContent.slice(0, 60));
    });
    assert.deepEqual(faults, [], args.join());
  }
});

test('marks that have no room are numbered and listed, and "Show all" stays in view', async (t) => {
  const { page, rows } = await show(t, files.timeline);
  const list = page.getByRole('list', { name: 'Marks' });
  await page.setViewportSize(PHONE);
  await list.waitFor();
  assert.deepEqual(
    await list.getByRole('button').allInnerTexts(),
    MARKS.map((mark, at) => `${at + 1} ${mark}`),
  );
  await list.getByRole('button', { name: 'the stock' }).click();
  assert.match(await rows('Classes'), /stock\.js/);
  assert.doesNotMatch(await rows('Classes'), /cart\.js/);
  const { x, width } = await page.getByRole('button', { name: 'Show all' }).boundingBox();
  assert.ok(x + width < PHONE.width);
  await page.setViewportSize({ width: 1280, height: 900 });
  await list.waitFor({ state: 'hidden' });
});
