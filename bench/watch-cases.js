'use strict';
// Drives leaks and look-alikes as steady traffic under watch(), and says how much leaks before the event.
//   CASES=folder npm run bench -- watch-cases
// A case is a module with `fixed()`, and perhaps `leaky()` and `expect.bytesPerRun`; each gives a run.
const { execFile } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const { promisify } = require('node:util');
const { isProgram } = require('../lib/source/packages.js');
const { runInLanes } = require('../lib/hunt/lanes.js');

const BYTES_PER_SECOND = 2 ** 19;
const MAX_RUNS_PER_SECOND = 4000;
const SECONDS = { leaky: 240, fixed: 60 };

async function drive(file, variant) {
  const subject = require(file);
  const run = await subject[variant]();
  const { bytesPerRun = 500 } = subject.expect ?? {};
  const perMs = Math.min(MAX_RUNS_PER_SECOND, BYTES_PER_SECOND / bytesPerRun) / 1000;
  let [runs, leak] = [0, undefined];
  require('heapline')
    .watch({ intervalMs: 500 })
    .once('leak', (found) => (leak = found));
  const startMs = performance.now();
  const elapsedMs = () => performance.now() - startMs;
  for (; !leak && elapsedMs() < SECONDS[variant] * 1000; await sleep(20))
    for (const endMs = elapsedMs() + 50; runs < perMs * elapsedMs() && elapsedMs() < endMs;)
      await run(runs++);
  const maker = leak?.stack.find(isProgram)?.functionName;
  const figures =
    variant === 'leaky' ? { 'MB leaked': ((runs * bytesPerRun) / 2 ** 20).toFixed(1) } : {};
  const row = {
    event: leak?.part ?? 'none',
    maker,
    runs,
    seconds: Math.round(elapsedMs() / 1000),
    ...figures,
  };
  process.stdout.write(`\n${JSON.stringify(row)}\n`, () => process.exit());
}

module.exports = async function benchWatchCases() {
  const folder = path.resolve(process.env.CASES ?? '');
  const jobs = fs
    .readdirSync(folder)
    .flatMap((name) =>
      ['leaky', 'fixed']
        .filter((variant) => require(path.join(folder, name))[variant])
        .map((variant) => [name, variant]),
    );
  const rows = {};
  await runInLanes(0, jobs.length, 9, async (at) => {
    const { stdout } = await promisify(execFile)(process.execPath, [
      __filename,
      path.join(folder, jobs[at][0]),
      jobs[at][1],
    ]);
    rows[jobs[at].join(' ')] = JSON.parse(stdout.trim().split('\n').at(-1));
  });
  console.table(Object.fromEntries(Object.entries(rows).sort()));
};

if (require.main === module) drive(...process.argv.slice(2));
