'use strict';
// Writes a report with the command, and opens it in a browser from launchBrowser().
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { pathToFileURL } = require('node:url');
const { cli, scratch } = require('./process.js');

// Fails the test if the page has an error, or asks for anything but itself.
async function showPage(browser, t, ...args) {
  const file = path.join(scratch(), 'report.html');
  const { status, stderr } = await cli('report', ...args, '-o', file);
  assert.equal(status, 0, stderr);
  const page = await browser.context.newPage();
  const mishaps = [];
  for (const event of ['pageerror', 'console', 'dialog'])
    page.on(event, (what) => mishaps.push(String(what)));
  page.on('request', (request) => request.isNavigationRequest() || mishaps.push(request.url()));
  t.after(() => page.close().then(() => assert.deepEqual(mishaps, [])));
  await page.goto(pathToFileURL(file).href);
  const part = (name) => page.getByRole('region', { name });
  const rows = async (name) =>
    (await part(name).locator('tr.item').allInnerTexts())
      .map((row) => row.replaceAll('\n', ''))
      .join('\n');
  return {
    page,
    part,
    rows,
    html: fs.readFileSync(file, 'utf8'),
    answer: await page.locator('h1').innerText(),
  };
}

module.exports = { showPage };
