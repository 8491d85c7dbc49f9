'use strict';
// Whether the hunt's answers hold over many repeats, and how long they take.
//   REPEATS=20 BUSY=1 npm run bench -- hunts        BUSY keeps another core busy
const { Worker } = require('node:worker_threads');
const checkCase = require('../test/fixtures/cases/check.js');
const cases = require('../test/fixtures/cases/index.js');
const { node, resultOf } = require('../test/support/process.js');
const { median } = require('./compare.js');

module.exports = async function benchHunts() {
  const busy = process.env.BUSY && new Worker('for (;;);', { eval: true });
  const rows = {};
  const all = [];
  for (const [name, subject] of Object.entries(cases)) {
    const seconds = [];
    let wrong = 0;
    while (seconds.length < (process.env.REPEATS ?? 1)) {
      const report = resultOf(await node([require.resolve('../test/fixtures/cases/run.js'), name]));
      seconds.push(report.elapsedMs / 1000);
      try {
        checkCase(subject, report);
      } catch (error) {
        console.error(`${name}: ${error.message}`);
        wrong++;
      }
    }
    all.push(...seconds);
    rows[name] = {
      hunts: seconds.length,
      wrong,
      'median s': median(seconds).toFixed(1),
      'slowest s': Math.max(...seconds).toFixed(1),
    };
  }
  console.table(rows);
  console.log(`median ${median(all).toFixed(1)} s, slowest ${Math.max(...all).toFixed(1)} s`);
  if (busy) await busy.terminate();
};
