'use strict';
// Runs as root inside the machine that `scripts/check-container.js --kill` boots. A program fills
// its cgroup until the kernel kills the whole group, and then its record is read.
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const { figure, inGroup, makeGroup } = require('./group.js');

const FILLS = { heap: 'new Array(60_000).fill(0)', Buffers: 'Buffer.alloc(500_000, 1)' };
const FOLLOWERS = {
  run: (/** @type {string} */ dir) => [
    'node',
    'lib/cli/heapline.js',
    'run',
    '--dir',
    dir,
    '--',
    'node',
  ],
  watcher: (/** @type {string} */ dir) => [
    'env',
    'HEAPLINE_WATCH=1',
    `HEAPLINE_DIR=${dir}`,
    'node',
    '-r',
    './lib/register.js',
  ],
};

makeGroup(JSON.parse(fs.readFileSync('/plan.json', 'utf8')).limitBytes);
const rows = Object.entries(FILLS).flatMap(([fill, value]) =>
  Object.entries(FOLLOWERS).map(([follower, commandFor]) => {
    const [dir, script] = [`/captures/${fill}-${follower}`, `/tmp/${fill}.js`];
    fs.writeFileSync(script, `const uploads = [];\nsetInterval(() => uploads.push(${value}), 25);`);
    const killsBefore = figure('memory.events', 'oom_group_kill');
    const { signal } = spawnSync(
      ...inGroup([...commandFor(dir), '--max-old-space-size=4096', script]),
    );
    const summary = spawnSync('node', ['lib/cli/heapline.js', 'summary', dir, '--json']);
    const [{ state, peak }] = JSON.parse(String(summary.stdout)).records;
    const { holder, bytes, callSite, store } = peak.holders[0];
    return {
      fill,
      follower,
      signal,
      groupKills: figure('memory.events', 'oom_group_kill') - killsBefore,
      state,
      peakBytes: peak.bytes,
      holder,
      heldBytes: bytes,
      line: (callSite ?? store)?.line,
    };
  }),
);
console.log(`RESULT ${JSON.stringify({ limitBytes: figure('memory.max'), rows })}`);
