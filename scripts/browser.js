'use strict';
// Finds Chromium for the tests that use the real DevTools, and installs it if there is none.
const fs = require('node:fs');
const path = require('node:path');
const { findProgram, run, runQuietly } = require('./run.js');

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'chrome'];
const MAC_PATH = '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome';

function findBrowser() {
  const candidates = [
    process.env.CHROME_PATH,
    ...NAMES.map(findProgram),
    MAC_PATH,
    require('playwright-core').chromium.executablePath(),
  ];
  return candidates.find((file) => file && fs.existsSync(file));
}

function ensureBrowser() {
  if (!findBrowser()) {
    console.error('Installing Chromium…');
    if (process.getuid?.() === 0 && findProgram('apt-get')) {
      const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
      runQuietly('apt-get', ['update'], { env });
      runQuietly('apt-get', ['install', '--yes', '--no-install-recommends', 'chromium'], { env });
    } else {
      run(process.execPath, [
        path.join(require.resolve('playwright-core'), '../cli.js'),
        'install',
        'chromium',
        '--no-shell',
      ]);
    }
  }
  const browser = findBrowser();
  if (!browser)
    throw new Error('The tests need Chromium or Chrome. Install one, or set CHROME_PATH.');
  return browser;
}

module.exports = { ensureBrowser };
