'use strict';
// Stores what real hunts observed, for the tests of the rules. Those that are there already stay.
//   node scripts/record-hunts.js [part of a case's name ...]
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { main, root } = require('./run.js');

const FIXTURES = path.join(root, 'test/fixtures');

/** @param {string} name */
function record(name) {
  const file = path.join(FIXTURES, 'observations', `${name.replace(/\W+/g, '-')}.json`);
  if (fs.existsSync(file)) return;
  const output = execFileSync(process.execPath, [path.join(FIXTURES, 'cases/run.js'), name], {
    encoding: 'utf8',
    env: { ...process.env, PRINT_OBSERVATIONS: '1' },
    maxBuffer: Infinity,
  });
  const seen = String(/^OBSERVED (.*)/m.exec(output)?.[1]).replaceAll(root, '/heapline');
  fs.writeFileSync(file, `{"case":${JSON.stringify(name)},"seen":${seen}}\n`);
  console.log(path.relative(root, file));
}

main(() => {
  const parts = process.argv.slice(2);
  for (const name of Object.keys(require(path.join(FIXTURES, 'cases/index.js'))))
    if (parts.length === 0 || parts.some((part) => name.includes(part))) record(name);
});
