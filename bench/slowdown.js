'use strict';
// How much longer a command takes under `heapline run`. By default it is TypeScript's check of this project.
//   COMMAND='npx jest' FOLDER=../app ROUNDS=5 npm run bench -- slowdown
const { spawnSync } = require('node:child_process');
const path = require('node:path');
const { interleave, median, medianRatio } = require('./compare.js');

const root = path.join(__dirname, '..');
const { COMMAND = 'node node_modules/typescript/bin/tsc', FOLDER = '.', ROUNDS = 7 } = process.env;

function timed(command) {
  const startMs = performance.now();
  const { stdout } = spawnSync(command[0], command.slice(1), {
    cwd: path.resolve(root, FOLDER),
    maxBuffer: 2 ** 28,
  });
  return { ms: performance.now() - startMs, stdout };
}

module.exports = async function benchSlowdown() {
  const command = ['sh', '-c', COMMAND];
  const heapline = [
    process.execPath,
    path.join(root, 'lib/cli/heapline.js'),
    'run',
    '--json',
    '--',
  ];
  timed(command); // It may have a cache to fill.
  const { plain, followed } = await interleave(
    { plain: () => timed(command).ms, followed: () => timed([...heapline, ...command]) },
    Number(ROUNDS),
  );
  const reports = followed.map(({ stdout }) => JSON.parse(stdout));
  const ratio = (values) => medianRatio(values, plain).toFixed(2);
  console.table([
    {
      seconds: (median(plain) / 1000).toFixed(1),
      processes: reports[0].observed.pids.length,
      'followed / plain': ratio(reports.map(({ elapsedMs }) => elapsedMs)),
      'with the report / plain': ratio(followed.map(({ ms }) => ms)),
      verdicts: reports.map(({ verdict }) => verdict).join(),
    },
  ]);
};
