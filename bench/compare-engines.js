'use strict';
// Compares the walker with V8's generator on any program. On SIGUSR2 it prints the figures, and exits.
//   node -r ./bench/compare-engines.js node_modules/next/dist/bin/next start
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { open } = require('heapline');
const { captureWithBoth, compare } = require('../test/support/engine-comparison.js');

async function holdersIn(file) {
  const suspects = await (await open(file)).suspects({ limit: 3 });
  return suspects.map(({ holder, heldBytes }) => `${holder} ${heldBytes}`);
}

process.once('SIGUSR2', async () => {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'heapline-bench-'));
  const files = await captureWithBoth(folder);
  const { v8, walker, ...figures } = compare(files);
  const holders = { v8: await holdersIn(files.v8), walker: await holdersIn(files.walker) };
  const classes = Object.keys(v8.counts).filter((name) => !/^\(|\(\)$/.test(name));
  const equal = classes.filter((name) => v8.counts[name] === walker.counts[name]).length;
  console.log({
    node: process.version,
    ...figures,
    classesWithEqualCounts: `${equal} of ${classes.length}`,
    holders,
  });
  fs.rmSync(folder, { recursive: true });
  process.exit();
});
