'use strict';
// npm run bench [-- name ...]     docs/benchmarks.md explains each, and has the current figures.
const { execFileSync } = require('node:child_process');
const os = require('node:os');

const DEFAULT = ['sampling', 'tracking', 'engine'];
const ON_REQUEST = [
  'everything',
  'engine-scale',
  'inspect',
  'verdicts',
  'hunts',
  'hunt-apps',
  'hunt-large',
  'routes',
  'planted',
  'walker',
  'fork',
  'attach',
  'diagnose',
  'bundle',
  'slowdown',
  'overhead',
  'native',
  'watch-cases',
];

const names = process.argv.slice(2);
const unknown = names.find((name) => ![...DEFAULT, ...ON_REQUEST].includes(name));
if (unknown) {
  console.error(`Expected any of ${[...DEFAULT, ...ON_REQUEST].join(', ')}, but got ${unknown}.`);
  process.exit(2);
}
console.log(
  `Node ${process.versions.node}, ${os.availableParallelism()} cores of ${os.cpus()[0].model}`,
);
for (const name of names.length > 0 ? names : DEFAULT) {
  console.log(`\n${name}`);
  execFileSync(process.execPath, ['-e', `require('./${name}.js')()`], {
    cwd: __dirname,
    stdio: 'inherit',
  });
}
