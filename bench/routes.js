'use strict';
// What a hunt on twenty clean routes costs, beside one on two routes that are hunted apart.
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { freePort } = require('../test/support/port.js');
const { scratch } = require('../test/support/process.js');
const { interleave, median, medianRatio } = require('./compare.js');

const CLI = require.resolve('../lib/cli/heapline.js');
const SERVER = [process.execPath, require.resolve('../examples/react-ssr/server.js'), '--fixed'];

module.exports = async function benchRoutes() {
  const port = await freePort();
  const urls = Array.from(
    { length: 20 },
    (_, at) => `http://127.0.0.1:${port}/product/${at}-{{i}}`,
  );
  const file = path.join(scratch(), 'urls.txt');
  fs.writeFileSync(file, urls.join('\n'));
  // It throws unless the verdict is clean.
  const timed = (flags) => () => {
    const startMs = performance.now();
    execFileSync(process.execPath, [CLI, 'hunt', ...flags, '--', ...SERVER], {
      env: { ...process.env, PORT: port },
    });
    return (performance.now() - startMs) / 1000;
  };
  const { two, twenty } = await interleave(
    { two: timed(['--url', urls[0], '--url', urls[1]]), twenty: timed(['--urls', file]) },
    3,
  );
  console.table([
    {
      'two, s': median(two).toFixed(1),
      'twenty, s': median(twenty).toFixed(1),
      'twenty / two': medianRatio(twenty, two).toFixed(2),
    },
  ]);
};
