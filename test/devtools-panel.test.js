'use strict';
// Each kind of file, in the real Memory panel.
const assert = require('node:assert/strict');
const { after, before, test } = require('node:test');
const { launchBrowser } = require('./support/browser.js');
const { inChild, scratch } = require('./support/process.js');

let browser;
let files;

before(async () => {
  files = await inChild(
    async ({ startSampling, startTracking, writeSnapshot }, file) => {
      class StaleInvoice {
        lines = new Array(5000).fill(0);
      }
      const [sampler, tracker] = [startSampling(), startTracking()];
      globalThis.kept = (function loadInvoices() {
        return Array.from({ length: 321 }, () => new StaleInvoice());
      })();
      tracker.mark('a label with "nodes":[ and "strings" in it');
      const [profile, timeline] = [await sampler.stop({ file }), await tracker.stop({ file })];
      return {
        profile: profile.file,
        timeline: timeline.file,
        snapshot: (await writeSnapshot({ file })).file,
        'redacted snapshot': (await writeSnapshot({ file, redact: true })).file,
      };
    },
    { args: [scratch()] },
  );
  browser = await launchBrowser();
});
after(() => browser?.context.close());

for (const [kind, name, alsoInRow] of [
  ['snapshot', 'StaleInvoice', /×321/],
  ['redacted snapshot', 'StaleInvoice', /×321/],
  ['timeline', 'StaleInvoice', /×321/],
  ['profile', 'loadInvoices', /child\.js/],
]) {
  test(`DevTools shows ${name} in our ${kind}`, async () => {
    const page = await browser.openInMemoryPanel(files[kind]);
    const row = page.locator('tr', { hasText: name }).first();
    await row.waitFor();
    assert.match(await row.innerText(), alsoInRow);
    if (kind === 'timeline') await page.locator('.heap-recording-overview-canvas').waitFor();
    await page.close();
  });
}
