'use strict';
// Takes forked captures amid busy Workers, file and crypto work and child processes, and opens each.
// Of each five, three are the walker's, one is V8's, and one is a timeline.
// Exits with 1 unless all are whole.
//   node scripts/stress-fork.js [count]
const { execFile } = require('node:child_process');
const crypto = require('node:crypto');
const fs = require('node:fs/promises');
const os = require('node:os');
const path = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const { promisify } = require('node:util');
const { Worker } = require('node:worker_threads');
const zlib = require('node:zlib');
const { open, startTracking, writeSnapshot } = require('../lib/index.js');
const { main } = require('./run.js');

class Witness {}
const witnesses = Array.from({ length: 123 }, () => new Witness());

// It allocates, collects and compiles. It rests a little, or the child would get next to no time.
const BUSY_WORKER = `
  const ring = [];
  setInterval(() => {
    for (let i = 0; i < 30000; i++) ring[i] = { text: 'item ' + i };
    new Function('return ' + Math.random())();
  }, 4);`;

/** @param {string} folder */
const chores = (folder) => [
  () =>
    fs
      .writeFile(path.join(folder, 'chore'), crypto.randomBytes(50_000))
      .then(() => fs.readFile(path.join(folder, 'chore'))),
  () => promisify(crypto.pbkdf2)('secret', 'salt', 500, 32, 'sha256'),
  () => promisify(zlib.gzip)(crypto.randomBytes(10_000)),
  () => promisify(execFile)('true'),
];

main(async () => {
  const count = Number(process.argv[2] ?? 1000);
  const folder = await fs.mkdtemp(path.join(os.tmpdir(), 'heapline-stress-'));
  const file = path.join(folder, 'capture');
  const workers = [1, 2].map(() => new Worker(BUSY_WORKER, { eval: true }));
  let isOver = false;
  const running = chores(folder).map(async (chore) => {
    while (!isOver) await chore().then(() => sleep(20));
  });
  let [valid, retries] = [0, 0];
  for (let i = 1; i <= count; i++) {
    try {
      if (i % 5 > 0)
        retries +=
          (await writeSnapshot({ file, engine: i % 5 > 1 ? 'walker' : 'v8' })).attempts - 1;
      const heap =
        i % 5 > 0 ? await open(file) : await startTracking().stop({ file, mode: 'fork' });
      const rows = heap.kind === 'profile' ? [] : await heap.classes({ filter: /^Witness$/ });
      if (rows.some((row) => row.count === witnesses.length)) valid++;
      heap.close();
      await fs.rm(file);
    } catch (error) {
      console.error(error);
    }
  }
  isOver = true;
  await Promise.all([...running, ...workers.map((worker) => worker.terminate())]);
  await fs.rm(folder, { recursive: true });
  console.log(
    `Node ${process.versions.node}: ${valid} of ${count} valid; snapshots needed ${retries} retries`,
  );
  if (valid < count) process.exitCode = 1;
});
