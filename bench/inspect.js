'use strict';
// Each question of heap.select, on the reference heap and on one of ten times its size.
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { open } = require('heapline');
const { measureIn, median } = require('./compare.js');

const QUESTIONS = {
  count: (all) => all.count(),
  rows: (all) => all.rows(),
  keys: (all) => all.keys(),
  groupBy: (all) => all.groupBy('cart[0].sku'),
  where: (all) => all.where('user.roles[1]', 'admin').count(),
  holders: (all) => all.holders(),
  frees: (all) => all.frees(),
  breakdown: (all) => all.breakdown(),
};

async function timesFor(sessions) {
  const file = path.join(os.tmpdir(), `heapline-bench-${process.pid}`);
  measureIn(__filename, [sessions, file], ['--max-old-space-size=4096']);
  const heap = await open(file).finally(() => fs.rmSync(file));
  const times = {};
  for (const [name, ask] of Object.entries(QUESTIONS)) {
    const rounds = [];
    for (let round = 0; round < 3; round++) {
      const startMs = performance.now();
      await ask(heap.select('sessions[*]'));
      rounds.push(performance.now() - startMs);
    }
    times[name] = { first: rounds[0], usual: median(rounds) };
  }
  heap.close();
  return times;
}

module.exports = async function benchInspect() {
  const [small, large] = [await timesFor(200_000), await timesFor(2_000_000)];
  console.table(
    Object.keys(QUESTIONS).map((question) => ({
      question,
      'first ms': Math.round(small[question].first),
      ms: Math.round(small[question].usual),
      'ten times / reference': (large[question].usual / small[question].usual).toFixed(1),
    })),
  );
};

if (require.main === module) {
  globalThis.sessions = require('./reference-heap.js').makeSessions(Number(process.argv[2]));
  void require('heapline')
    .writeSnapshot({ file: process.argv[3] })
    .then(() => console.log('0'));
}
