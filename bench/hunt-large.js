'use strict';
// Hunts with default options beside a large heap that has nothing to do with the run.
//   HEAP_MB=500 npm run bench -- hunt-large
const { findLeaks } = require('heapline');
const { resultOf, start } = require('../test/support/process.js');
const { peakOfChild } = require('./child-memory.js');
const { makeSessions } = require('./reference-heap.js');

const MB = 2 ** 20;
const carts = new Map();
const addCart = (i) => carts.set(i, { lines: new Array(40).fill(i) });
const RUNS = {
  'a leak': addCart,
  'a cache of 50,000': (i) => {
    addCart(i);
    if (carts.size > 50_000) carts.delete(i - 50_000);
  },
  'nothing kept': (i) => addCart(i).delete(i),
};

async function huntBesideBallast(name) {
  globalThis.sessions = [];
  while (process.memoryUsage().heapUsed < (process.env.HEAP_MB ?? 500) * MB) {
    globalThis.sessions.push(makeSessions(50_000));
    globalThis.gc();
  }
  const { rss, heapUsed } = process.memoryUsage();
  const { verdict, elapsedMs } = await findLeaks(RUNS[name]);
  const ownBytes = process.resourceUsage().maxRSS * 1024 - rss;
  console.log('RESULT', JSON.stringify({ verdict, elapsedMs, heapUsed, ownBytes }));
}

module.exports = async function benchLargeHunts() {
  const rows = {};
  for (const name of Object.keys(RUNS)) {
    const { child, ended } = start(process.execPath, ['--expose-gc', __filename, name]);
    const { extraBytes } = await peakOfChild(child.pid, ended, 50);
    const { verdict, elapsedMs, heapUsed, ownBytes } = resultOf(await ended);
    rows[name] = {
      verdict,
      seconds: (elapsedMs / 1000).toFixed(1),
      'heap MB': Math.round(heapUsed / MB),
      "rise of the process's peak MB": Math.round(ownBytes / MB),
      "child's MB": Math.round(extraBytes / MB),
    };
  }
  console.table(rows);
};

if (require.main === module) void huntBesideBallast(process.argv[2]);
