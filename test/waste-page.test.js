'use strict';
// The page's section on waste, in real Chromium.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { after, before, test } = require('node:test');
const { pathToFileURL } = require('node:url');
const { launchBrowser } = require('./support/browser.js');
const { cli, scratch } = require('./support/process.js');
const { runProgram } = require('./support/waste.js');

let browser;
before(async () => {
  browser = await launchBrowser();
});
after(() => browser?.context.close());

async function writePage(snapshot, ...flags) {
  const file = path.join(scratch(), 'report.html');
  const { status, stderr } = await cli('report', snapshot, ...flags, '-o', file);
  assert.equal(status, 0, stderr);
  return file;
}

// Fails the test if the page has an error or opens a dialog.
async function showWaste(t, program, options, ...flags) {
  const { snapshots } = await runProgram(program, options, ['node']);
  const page = await browser.context.newPage();
  const mishaps = [];
  for (const event of ['pageerror', 'console', 'dialog'])
    page.on(event, (what) => mishaps.push(String(what)));
  t.after(() => page.close().then(() => assert.deepEqual(mishaps, [])));
  await page.goto(pathToFileURL(await writePage(snapshots[0], ...flags)).href);
  await page.getByRole('region', { name: 'Classes' }).waitFor();
  return page.getByRole('region', { name: 'Waste' });
}

test('a row has its holder, saving and fix, and opens to a path whose strings are text', async (t) => {
  const markup = '<img src=x onerror=alert(1)>';
  const waste = await showWaste(t, 'data.secrets', { secret: markup }, '--strings');
  const rows = waste.locator('tr.item');
  assert.equal(await rows.count(), 3);
  assert.match(await rows.first().innerText(), /tokens[^]*structuredClone[^]*up to [\d.]+ KB/);
  await rows.filter({ hasText: 'duplicate strings' }).click();
  assert.ok((await waste.locator('tr.details').innerText()).includes(`"${markup} text"`));
  assert.equal(await waste.locator('img').count(), 0);
});

test('a module goes by its package, and opens to its copies', async (t) => {
  const waste = await showWaste(t, 'modules.twoVersions', { rows: 10_000 });
  assert.equal(await waste.locator('tr.item code').innerText(), 'money');
  await waste.locator('tr.item').click();
  assert.match(
    await waste.locator('tr.details').innerText(),
    /shop\/node_modules\/money\/index\.js \(version 1\.4\.0, CommonJS, loaded by .*shop\/index\.js\)/,
  );
});

test('a heap without waste has no such section', async (t) => {
  assert.equal(await (await showWaste(t, 'data.distinctStrings')).count(), 0);
});

test("only a page with --strings has a string's text or a key, and none has a URL's query", async () => {
  const secret = 'swordfish';
  const hasSecret = async (...args) =>
    fs.readFileSync(await writePage(...args), 'utf8').includes(secret);
  for (const snapshot of (await runProgram('data.secrets', { secret })).snapshots) {
    assert.equal(await hasSecret(snapshot), false, snapshot);
    assert.equal(await hasSecret(snapshot, '--strings'), true, snapshot);
  }
  const options = { rows: 10_000, loads: 3, query: secret };
  for (const snapshot of (await runProgram('modules.importedWithQuery', options)).snapshots)
    assert.equal(await hasSecret(snapshot), false, snapshot);
});
