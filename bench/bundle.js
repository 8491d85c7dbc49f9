'use strict';
// The memory and time that it takes to name a leak's line in a large bundle.
//   MB=30 npm run bench -- bundle
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { writeBundle } = require('../test/support/bundle.js');

const megabytes = (bytes) => Math.round(bytes / 2 ** 20);

const CALLS = {
  findLeaks: async ({ findLeaks }, step) => (await findLeaks(step, { expiryMs: 0 })).leaks[0],
  watch: ({ watch }, step) =>
    new Promise((resolve) => {
      let runs = 0;
      setInterval(() => Array.from({ length: 40 }, () => step(runs++)), 10);
      watch({ intervalMs: 100 }).on('leak', (leak) => leak.holder && resolve(leak));
    }),
};

async function measureHere(call, file) {
  const [heapline, { step }] = [require('heapline'), require(file)];
  heapline.forceGC();
  fs.writeFileSync('/proc/self/clear_refs', '5'); // Forgets the peak so far.
  const [before, startMs] = [process.memoryUsage.rss(), performance.now()];
  const { holder, callSite } = await CALLS[call](heapline, step);
  const peak = 1024 * /VmHWM:\s+(\d+)/.exec(fs.readFileSync('/proc/self/status', 'utf8'))[1];
  const row = {
    seconds: Math.round((performance.now() - startMs) / 100) / 10,
    'RSS before, MB': megabytes(before),
    'peak above it, MB': megabytes(peak - before),
    found: `${holder} at ${path.basename(callSite.file)}:${callSite.line}`,
  };
  process.stdout.write(JSON.stringify(row), () => process.exit());
}

function measureAll() {
  const rows = [];
  for (const size of [0.01, Number(process.env.MB ?? 30)]) {
    const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'heapline-bench-'));
    const { file } = writeBundle(folder, size);
    for (const part of [`${file}.map`, undefined]) {
      const mapMB = part ? megabytes(fs.statSync(part).size) : 'none';
      for (const call of Object.keys(CALLS)) {
        const row = JSON.parse(execFileSync(process.execPath, [__filename, call, file]));
        rows.push({
          'bundle, MB': megabytes(fs.statSync(file).size),
          'map, MB': mapMB,
          call,
          ...row,
        });
      }
      if (part) fs.rmSync(part);
    }
    fs.rmSync(folder, { recursive: true });
  }
  console.table(rows);
}

if (require.main === module) measureHere(...process.argv.slice(2));
module.exports = measureAll;
