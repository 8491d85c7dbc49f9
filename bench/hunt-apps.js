'use strict';
// How long a hunt with default options takes on healthy applications.
//   REPEATS=3 PEER=/a/checkout npm run bench -- hunt-apps     PEER is another build of heapline
const { spawnSync } = require('node:child_process');
const path = require('node:path');
const { root } = require('../scripts/run.js');
const { freePort } = require('../test/support/port.js');
const { APP_NAMES, buildApp } = require('./apps.js');
const { median } = require('./compare.js');

async function hunt(product, { cwd, env, command }) {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}/product/{{i}}`;
  const { stdout, stderr } = spawnSync(
    process.execPath,
    [path.join(product, 'lib/cli/heapline.js'), 'hunt', '--json', '--url', url, '--', ...command],
    { cwd, env: { ...env, PORT: port }, encoding: 'utf8' },
  );
  if (!stdout) throw new Error(stderr);
  return JSON.parse(stdout);
}

module.exports = async function benchApps() {
  const products = { heapline: root, ...(process.env.PEER && { peer: process.env.PEER }) };
  const rows = {};
  for (const name of APP_NAMES) {
    const app = buildApp(name);
    const reports = { heapline: [], peer: [] };
    for (let repeat = 0; repeat < (process.env.REPEATS ?? 1); repeat++)
      for (const [who, product] of Object.entries(products))
        reports[who].push(await hunt(product, app));
    rows[name] = Object.fromEntries(
      Object.keys(products).map((who) => {
        const seconds = median(reports[who].map(({ elapsedMs }) => elapsedMs / 1000));
        return [who, `${seconds.toFixed(1)} s: ${reports[who].map(({ verdict }) => verdict)}`];
      }),
    );
  }
  console.table(rows);
};
