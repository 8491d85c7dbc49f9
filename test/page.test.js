'use strict';
// The report page, in real Chromium.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { after, before, test } = require('node:test');
const { pathToFileURL } = require('node:url');
const { launchBrowser } = require('./support/browser.js');
const { showPage } = require('./support/page.js');
const { cli, inChild, scratch } = require('./support/process.js');

const MARKUP = '</script><img src=x onerror=alert(1)>';
let browser, files;

before(async () => {
  files = await inChild(
    async ({ findLeaks, startSampling, startTracking, writeSnapshot }, file, markup) => {
      class EarlyInvoice {
        lines = new Array(2000).fill(0);
      }
      class LateReceipt {
        lines = new Array(1000).fill(0);
      }
      const loadInvoices = () => Array.from({ length: 200 }, () => new EarlyInvoice());
      const loadReceipts = () => Array.from({ length: 100 }, () => new LateReceipt());
      const first = (await writeSnapshot({ file })).file;
      const [sampler, tracker] = [
        startSampling({ interval: 4096 }),
        startTracking({ intervalMs: 1e6 }),
      ];
      globalThis.invoices = loadInvoices();
      tracker.mark('invoices');
      globalThis.receipts = loadReceipts();
      tracker.mark(markup);
      const [profile, timeline] = [await sampler.stop({ file }), await tracker.stop({ file })];
      const secret = ['hunter', 'two'].join('-');
      globalThis.byUser = {
        [secret]: Array.from({ length: 600 }, (_, i) => Buffer.alloc(2000, secret + i).toString()),
      };
      const snapshot = (await writeSnapshot({ file })).file;
      const visits = [];
      const recordVisit = (i) => visits.push({ visitor: i, page: '/' });
      const report = await findLeaks(recordVisit, { expiryMs: 0, maxRuns: 4000 });
      require('node:fs').writeFileSync(`${file}/hunt.json`, JSON.stringify(report));
      return {
        first,
        snapshot,
        profile: profile.file,
        timeline: timeline.file,
        hunt: `${file}/hunt.json`,
      };
    },
    { args: [scratch(), MARKUP] },
  );
  browser = await launchBrowser();
});
after(() => browser?.context.close());

const show = (t, ...args) => showPage(browser, t, ...args);

test('dragging over a timeline, or the arrow keys, filter its classes and functions', async (t) => {
  const { page, rows, answer } = await show(t, files.timeline, '--strings');
  assert.match(answer, /MB allocated is still live/);
  assert.match(await rows('Classes'), /EarlyInvoice[^]*LateReceipt/);
  const plot = page.locator('.plot').first();
  const { x, y, width } = await plot.boundingBox();
  await page.mouse.move(x + width * 0.4, y + 40);
  await page.mouse.down();
  await page.mouse.move(x + width * 0.9, y + 40, { steps: 4 });
  await page.mouse.up();
  assert.match(await rows('Classes'), /LateReceipt.*\b100\b/);
  assert.doesNotMatch((await rows('Classes')) + (await rows('Functions')), /Invoice/);
  await plot.press('Home');
  assert.match(await rows('Functions'), /EarlyInvoice|instance_members/);
  assert.match(await rows('Classes'), /EarlyInvoice.*\b200\b/);
  assert.doesNotMatch(await rows('Classes'), /LateReceipt/);
  await plot.press('Escape');
  assert.match(await rows('Classes'), /LateReceipt/);
  assert.deepEqual(await page.locator('.marks span').allTextContents(), ['invoices', MARKUP]);
  assert.equal(await page.locator('img').count(), 0);
});

test('a class can be searched for, sorted, and opened to its paths and stacks', async (t) => {
  const { page, part, rows } = await show(t, files.timeline);
  await page.keyboard.press('/');
  await page.keyboard.type('ice');
  assert.doesNotMatch(await rows('Classes'), /Receipt/);
  await part('Classes').locator('tr.item', { hasText: 'EarlyInvoice' }).press('Enter');
  assert.match(
    await part('Classes').locator('.details').innerText(),
    /200 objects[^]*\.invoices → Array[^]*loadInvoices/,
  );
  await page.getByRole('searchbox').fill('');
  await part('Classes').getByRole('button', { name: 'Objects' }).click();
  const counts = (await rows('Classes'))
    .split('\n')
    .map((row) => Number(row.split('\t').at(-1).replace(',', '')));
  assert.ok(counts.length > 2);
  assert.deepEqual(
    counts,
    [...counts].sort((a, b) => b - a),
  );
});

test("a profile's flame graph zooms, and its trees open", async (t) => {
  const { page, part, rows, answer } = await show(t, files.profile);
  assert.match(answer, /made \d+% of the [\d.]+ MB still live/);
  const box = (name) =>
    page.locator('.flame').getByRole('button', { name: new RegExp(`^${name}:`) });
  const widthOf = async (name) => (await box(name).boundingBox()).width;
  assert.ok((await widthOf('loadReceipts')) < (await widthOf('loadInvoices')) / 2);
  await box('loadReceipts').click();
  assert.deepEqual(
    [await widthOf('loadReceipts'), await box('loadInvoices').count()],
    [await widthOf('Everything'), 0],
  );
  await page.keyboard.press('Escape');
  assert.equal(await box('loadInvoices').count(), 1);
  const closed = await rows('Bottom-up');
  await part('Bottom-up').locator('tr.item').first().click();
  assert.ok((await rows('Bottom-up')).length > closed.length);
  await page.getByRole('searchbox').fill('loadReceipts');
  assert.match(await rows('Top-down'), /loadReceipts/);
  assert.doesNotMatch(await rows('Top-down'), /loadInvoices/);
  await page.getByRole('searchbox').fill('');
  const whole = await rows('Allocation in order of time');
  await page.locator('.plot').press('Home');
  assert.notEqual(await rows('Allocation in order of time'), whole);
});

test('a hunt opens on its leak, with the line, the path and the curve, in light and dark', async (t) => {
  const { page, answer } = await show(t, files.hunt);
  assert.match(answer, /^Leak: \d+ B per run, in visits$/);
  assert.match(await page.locator('mark').first().innerText(), /^visits\.push\(\{ visitor: i/);
  assert.match(await page.locator('.path').innerText(), /visits → Array/);
  assert.ok((await page.locator('.curve circle').count()) > 3);
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await page.emulateMedia({ colorScheme: 'dark' });
  assert.notEqual(await background(), light);
  await page.getByRole('button', { name: /light and dark/ }).click();
  assert.equal(await background(), light);
});

test("a snapshot and a diff open on the holder, without strings' contents unless asked", async (t) => {
  for (const args of [[files.snapshot], [files.first, files.snapshot]]) {
    const { answer, html } = await show(t, ...args);
    assert.match(answer, /^globalThis\.invoices (holds|grew by) 3\.\d MB/);
    assert.ok(html.includes('byUser') && !html.includes('hunter-two'));
    assert.ok((await show(t, ...args, '--strings')).html.includes('hunter-two'));
  }
});

test("a sampled timeline and a watcher's are drawn as estimates, with their functions", async (t) => {
  const pages = await inChild(
    async ({ startTracking, watch, writeReport }, folder) => {
      const fillStore = () => (globalThis.kept ??= []).push(new Array(500_000).fill(0));
      const tracker = startTracking({ sampled: true, file: folder });
      fillStore();
      const { file } = await tracker.stop();
      const [watcher, timer] = [watch({ intervalMs: 20 }), setInterval(fillStore, 15)];
      for (let i = 0; i < 6; i++) await require('node:events').once(watcher, 'reading');
      clearInterval(timer);
      return [file, (await writeReport(watcher.timeline(), `${folder}/watch.html`)).file];
    },
    { args: [scratch()] },
  );
  const { page, part, rows } = await show(t, pages[0]);
  for (const url of [page.url(), pathToFileURL(pages[1]).href]) {
    await page.goto(url);
    assert.ok((await part('Timeline, estimated from samples').locator('.bar .blue').count()) > 0);
    assert.match(await rows('Functions whose objects survive'), /^fillStore/);
  }
});

test('two profiles show before and after', async (t) => {
  const { answer, rows } = await show(t, files.profile, files.profile);
  assert.match(answer, /within sampling noise/);
  assert.match(await rows('Functions'), /([\d.]+ MB)\t\1\t0%, noise/);
});

test('what is no report, or would overwrite its input, is refused', async () => {
  const file = path.join(scratch(), 'a.json');
  for (const [text, code] of [
    ['{"name":1}', /WRONG_FORMAT/],
    ['{"verdict":"leak"}', /CORRUPT/],
    ['{"verdict":"leak","version":9}', /NEWER_FORMAT/],
  ]) {
    fs.writeFileSync(file, text);
    assert.match((await cli('report', file, '-o', `${file}.html`)).stderr, code);
  }
  assert.match((await cli('report', files.hunt, '-o', files.hunt)).stderr, /overwrite/);
});
