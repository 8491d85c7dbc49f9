'use strict';
// What the benchmarks share. Machines are noisy, so contenders take turns within one run and only
// their ratios are reported as results.
const { execFileSync } = require('node:child_process');

const median = (values) => [...values].sort((a, b) => a - b)[values.length >> 1];

// Runs a script in a new process, and parses the last line that it prints.
function measureIn(script, args, flags = []) {
  const output = execFileSync(process.execPath, [...flags, script, ...args.map(String)], {
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'inherit'],
    maxBuffer: 2 ** 28,
  });
  return JSON.parse(output.trim().split('\n').at(-1));
}

// Returns each contender's results, by round. The order turns each round.
async function interleave(contenders, rounds) {
  const names = Object.keys(contenders);
  const results = Object.fromEntries(names.map((name) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    for (let turn = 0; turn < names.length; turn++) {
      const name = names[(turn + round) % names.length];
      results[name].push(await contenders[name]());
    }
  }
  return results;
}

const medianRatio = (values, base) => median(values.map((value, round) => value / base[round]));

module.exports = { median, measureIn, interleave, medianRatio };
