'use strict';
// Runs the test suites.
//   node scripts/test.js [core] [sanitized] [js]     default: core js
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { ensureBrowser } = require('./browser.js');
const { cache, main, root, run, runQuietly } = require('./run.js');

/** @param {boolean} sanitize */
function testCore(sanitize) {
  const folder = path.join(cache, sanitize ? 'core-sanitized' : 'core');
  console.error(`Building the core's tests${sanitize ? ' with ASan and UBSan' : ''}…`);
  runQuietly('cmake', ['-S', root, '-B', folder, `-DHEAPLINE_SANITIZE=${sanitize ? 'ON' : 'OFF'}`]);
  runQuietly('cmake', ['--build', folder, '--parallel', String(os.availableParallelism())]);
  run(path.join(folder, process.platform === 'win32' ? 'Debug/core_tests.exe' : 'core_tests'), []);
}

function testJavaScript() {
  const files = fs
    .readdirSync(path.join(root, 'test'))
    .filter((name) => name.endsWith('.test.js'))
    .map((name) => path.join('test', name));
  const flags = [
    '--test',
    '--test-reporter=spec',
    `--test-concurrency=${os.availableParallelism()}`,
  ];
  run(process.execPath, [...flags, ...files], {
    env: { ...process.env, CHROME_PATH: ensureBrowser() },
  });
}

/** @type {Record<string, () => void>} */
const SUITES = { core: () => testCore(false), sanitized: () => testCore(true), js: testJavaScript };

main(() => {
  for (const name of process.argv.length > 2 ? process.argv.slice(2) : ['core', 'js']) {
    if (!SUITES[name])
      throw new Error(`Expected one of ${Object.keys(SUITES).join(', ')}, but got ${name}.`);
    SUITES[name]();
  }
});
