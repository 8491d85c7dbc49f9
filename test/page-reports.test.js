'use strict';
// The page of a report says what its text says, from file://, in Chromium and in Firefox.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { after, before, describe, test } = require('node:test');
const { pathToFileURL } = require('node:url');
const { formatReport } = require('heapline');
// Playwright cannot drive Debian's Firefox.
const puppeteer = require('puppeteer-core');
const { ensureBrowser } = require('../scripts/browser.js');
const { findProgram } = require('../scripts/run.js');
const { cli, node, resultOf, root, scratch } = require('./support/process.js');

const MB = 2 ** 20;
const points = (...sizes) => sizes.map((size, at) => ({ runs: 10 * at, bytes: size * MB }));
let files, text;

// A real leak of Buffers, as if it had been seen in a Worker whose heap shrank meanwhile.
before(async () => {
  const hunted = resultOf(await node([path.join(root, 'test/fixtures/proofs.js'), 'smallBuffers']));
  const [leak] = hunted.leaks;
  const thread = { pid: 4242, threadId: 3 };
  const large = { holder: leak.holder, holderParts: leak.holderParts, bytes: 9 * MB, share: 0.5 };
  const report = {
    ...hunted,
    unit: 'second',
    observed: { kind: 'process', pids: [4242] },
    curve: points(50, 40, 30, 20),
    leaks: [{ ...leak, thread, curve: points(1, 2, 3, 4) }],
    largest: [{ ...large, thread }, large],
  };
  const call = (id, functionName, selfSize, children = []) => ({
    id,
    selfSize,
    children,
    callFrame: { functionName, url: id > 1 ? '/app.js' : '', lineNumber: id, columnNumber: 0 },
  });
  let deep = call(100, 'innermost', 3 * MB);
  for (let id = 99; id > 3; id--) deep = call(id, `level${id}`, 0, [deep]);
  const head = call(1, '(root)', 0, [call(2, 'small', MB), call(3, 'large', 0, [deep])]);
  const samples = [2, 100, 100, 100].map((nodeId, ordinal) => ({ size: MB, nodeId, ordinal }));
  files = {
    report: path.join(scratch(), 'a.json'),
    profile: path.join(scratch(), 'a.heapprofile'),
  };
  fs.writeFileSync(files.report, JSON.stringify(report));
  fs.writeFileSync(files.profile, JSON.stringify({ head, samples }));
  for (const file of Object.values(files)) await cli('report', file, '-o', `${file}.html`);
  text = formatReport(report, { colour: false });
});

const BROWSERS = [
  { browser: 'chrome', executablePath: ensureBrowser(), args: ['--no-sandbox', '--disable-gpu'] },
  { browser: 'firefox', executablePath: findProgram('firefox-esr') },
];

for (const options of BROWSERS)
  describe(`in ${options.browser}`, { skip: !options.executablePath && 'it is missing' }, () => {
    let browser;
    before(async () => void (browser = await puppeteer.launch({ ...options, timeout: 120_000 })));
    after(() => browser.close());

    async function show(t, file) {
      const page = await browser.newPage();
      const errors = [];
      page.on('pageerror', (error) => errors.push(error));
      t.after(() => page.close().then(() => assert.deepEqual(errors, [])));
      await page.goto(pathToFileURL(`${file}.html`).href);
      return { page, textOf: (selector) => page.$eval(selector, ({ innerText }) => innerText) };
    }

    test("a leak's chart is its holder's size, and the keyboard can read its points", async (t) => {
      const { page, textOf } = await show(t, files.report);
      await page.$eval('.card circle:nth-of-type(3)', (point) => point.focus());
      await page.keyboard.press('Tab');
      assert.match(await textOf('.card .curve [role=status]'), /^3\.0 MB after 30 s/);
    });

    test('Buffers fill no heap, and each large holder has its thread, as in the text', async (t) => {
      const { textOf } = await show(t, files.report);
      for (const shown of [text, await textOf('body')]) {
        assert.doesNotMatch(shown, /heap is full|(per|a) second/);
        assert.match(shown, /What fills the heap[^]*thread 3 of process 4242[^]*main thread/);
      }
    });

    test("a search finds the names in a leak's card", async (t) => {
      const { page, textOf } = await show(t, files.report);
      await page.type('[type=search]', 'ArrayBuffer');
      assert.match(await textOf('.card .found'), /ArrayBuffer/);
    });

    test('a search scrolls to its match in the flame graph', async (t) => {
      const { page } = await show(t, files.profile);
      await page.type('[type=search]', 'innermost');
      const { y, height } = await (await page.$('.flame .found')).boundingBox();
      assert.ok(y >= 0 && y + height <= page.viewport().height + 1, `It is at ${y}.`);
    });

    test('meters show shares, where the outermost functions have no bytes of their own', async (t) => {
      const { page } = await show(t, files.profile);
      const widths = await page.$$eval('section:last-of-type td:last-child .meter', (meters) =>
        meters.map((meter) => parseFloat(meter.style.width)),
      );
      assert.ok(Math.abs(widths[0] / widths.at(-1) - 3) < 0.1, `${widths}`);
    });
  });
