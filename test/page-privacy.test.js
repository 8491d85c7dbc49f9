'use strict';
// What a page keeps of a hunt's report, without and with `strings`.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { findLeaks, formatReport, writeReport } = require('heapline');
const { scratch } = require('./support/process.js');

async function pageOf(report, options) {
  const file = path.join(scratch(), 'report.html');
  await writeReport(report, file, options);
  return fs.readFileSync(file, 'utf8');
}

test('no row and no reason takes a key into the page', async () => {
  // Put together here, or the excerpts of this file would have them.
  const keys = [['tok', 123].join(''), ['ann', 'example.org'].join('@'), ['id', 9876].join('_')];
  const sessions = Object.fromEntries(keys.map((key) => [key, { items: [] }]));
  const other = { [keys[1]]: [] };
  const run = (i) => {
    const item = new Array(200).fill(i);
    sessions[keys[0]].items.push(item);
    other[keys[1]].push(item, new Array(100).fill(i));
  };
  for (const options of [{ maxRuns: 60 }, {}, { toleratedBytesPerRun: 1e6 }]) {
    const report = await findLeaks(run, { expiryMs: 0, ...options });
    const [withheld, whole] = [await pageOf(report), await pageOf(report, { strings: true })];
    const found = (page) => keys.filter((key) => page.includes(key));
    assert.deepEqual(found(withheld), [], report.reason);
    assert.notDeepEqual(found(whole), [], report.reason);
  }
});

test('a report of the first release opens whole, and keeps its keys out of the page too', async () => {
  const stored = require('./fixtures/report-v1.json');
  const page = await pageOf(stored);
  assert.doesNotMatch(page, /tok\d/);
  assert.match(page, /activityLog\.entries/);
  assert.match(page, /were too few to tell whether it levels off/);
  assert.match(await pageOf(stored, { strings: true }), /carts\.tok456\.items/);
  assert.match(formatReport(stored.routes[0]), /sessions\.tok123\.items[^]*ignore list/);
});
