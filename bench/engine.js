'use strict';
// Opening the reference file and building its class table, beside the other engines.
const fs = require('node:fs');
const path = require('node:path');
const { cache, npm } = require('../scripts/run.js');
const { interleave, measureIn, median, medianRatio } = require('./compare.js');
const { ENGINES } = require('./engine-run.js');
const { reference } = require('./files.js');

// memlab is no devDependency, because its install script downloads a browser, and an install from a
// git URL would run that.
function installMemlab() {
  const folder = path.join(cache, 'peers');
  if (fs.existsSync(path.join(folder, 'package.json'))) return;
  fs.mkdirSync(folder, { recursive: true });
  npm(
    [
      'install',
      '--prefix',
      '.',
      '--ignore-scripts',
      '@memlab/core@2.0',
      '@memlab/heap-analysis@2.0',
    ],
    folder,
  );
}

module.exports = async function benchEngine() {
  installMemlab();
  const file = reference();
  const run = (engine) => () =>
    measureIn(require.resolve('./engine-run.js'), [engine, file], ['--max-old-space-size=8192']);
  const results = await interleave(
    Object.fromEntries(Object.keys(ENGINES).map((engine) => [engine, run(engine)])),
    3,
  );
  const column = (engine, field) => results[engine].map((result) => result[field]);
  const row = (engine) => ({
    seconds: (median(column(engine, 'ms')) / 1000).toFixed(2),
    'peak MB': (median(column(engine, 'peakBytes')) / 2 ** 20).toFixed(0),
    'times as fast as DevTools': medianRatio(
      column('DevTools', 'ms'),
      column(engine, 'ms'),
    ).toFixed(1),
    "share of DevTools' memory": medianRatio(
      column(engine, 'peakBytes'),
      column('DevTools', 'peakBytes'),
    ).toFixed(2),
  });
  console.table(Object.fromEntries(Object.keys(ENGINES).map((engine) => [engine, row(engine)])));
};
