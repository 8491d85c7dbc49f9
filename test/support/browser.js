'use strict';
// Real Chromium, and its real DevTools.
const fs = require('node:fs');
const path = require('node:path');
const { chromium } = require('playwright-core');
const { ensureBrowser } = require('../../scripts/browser.js');
const { scratch } = require('./process.js');

async function launchBrowser() {
  const profile = scratch();
  const context = await chromium.launchPersistentContext(profile, {
    executablePath: ensureBrowser(),
    viewport: { width: 1280, height: 900 },
    args: ['--remote-debugging-port=0', '--disable-gpu', '--disable-quic'],
  });
  context.setDefaultTimeout(45_000);
  const [port] = fs.readFileSync(path.join(profile, 'DevToolsActivePort'), 'utf8').split('\n');
  return {
    context,
    async openInMemoryPanel(file) {
      const page = await context.newPage();
      await page.goto(`http://127.0.0.1:${port}/devtools/js_app.html?panel=heap-profiler`);
      await page.getByRole('tab', { name: 'Memory' }).click();
      await page.locator('input[type=file]').setInputFiles(file);
      const loaded = page.getByRole('treeitem').filter({ hasText: /\((Loaded|[\d.]+\s[kM]B)\)/ });
      await loaded.click({ position: { x: 20, y: 10 } });
      return page;
    },
  };
}

module.exports = { launchBrowser };
