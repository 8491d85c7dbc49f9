'use strict';
// Repeats each thing that heapline does, in one process. Exits with 1 unless the heap, RSS and the
// descriptors level off. Linux only.
//   node scripts/endurance.js [share of the full counts] [name ...]
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const heapline = require('../lib/index.js');
const { main } = require('./run.js');

const MB = 2 ** 20;
/** How much the lowest figure of the last quarter may exceed the highest of the second. */
const ALLOWED = { heapBytes: MB / 2, rssBytes: 8 * MB, descriptors: 0 };
const MEASUREMENTS = 20;

const work = () => Array.from({ length: 2000 }, (_, id) => ({ id }));

/** @param {{ stop: () => Promise<{ close: () => void }> }} recorder */
async function record(recorder) {
  work();
  (await recorder.stop()).close();
}

/**
 * @param {string} file A snapshot.
 * @returns {Record<string, [times: number, cycle: (i: number) => unknown]>}
 */
const cycles = (file) => ({
  sampler: [1000, () => record(heapline.startSampling({ interval: 1024 }))],
  'sampled tracker': [1000, () => record(heapline.startTracking({ sampled: true }))],
  watcher: [1000, () => heapline.watch().stop()],
  tracker: [1000, (i) => record(heapline.startTracking({ stacks: i % 2 === 0 }))],
  file: [
    1000,
    async () => {
      const heap = await heapline.open(file);
      if (heap.kind !== 'profile') await heap.suspects();
      heap.close();
    },
  ],
  hunt: [
    200,
    async (i) => {
      /** @type {object[]} */
      const kept = [];
      const run = (/** @type {number} */ id) =>
        i % 2 === 0 && kept.push({ id, lines: new Array(50).fill(0) });
      const { verdict } = await heapline.findLeaks(run, { expiryMs: 0, maxRuns: 6000 });
      if (verdict !== (i % 2 === 0 ? 'leak' : 'clean'))
        throw new Error(`Hunt ${i} said ${verdict}.`);
    },
  ],
});

/**
 * @param {string} name
 * @param {number} times
 * @param {(i: number) => unknown} cycle
 */
async function levelsOff(name, times, cycle) {
  /** @type {(typeof ALLOWED)[]} */
  const points = [];
  for (let i = 0; points.length < MEASUREMENTS;) {
    for (; i < ((points.length + 1) * times) / MEASUREMENTS; i++) await cycle(i);
    points.push({
      ...(await heapline.settle()),
      descriptors: fs.readdirSync('/proc/self/fd').length,
    });
  }
  const rows = /** @type {(keyof typeof ALLOWED)[]} */ (Object.keys(ALLOWED)).map((field) => {
    const values = points.map((point) => point[field]);
    const [early, late] = [Math.max(...values.slice(5, 10)), Math.min(...values.slice(15))];
    const show = (/** @type {number} */ value) =>
      field === 'descriptors' ? value : `${(value / MB).toFixed(1)} MB`;
    return {
      isLevel: late - early <= ALLOWED[field],
      text: `${field} ${show(values[9])} to ${show(values[MEASUREMENTS - 1])}`,
    };
  });
  console.log(
    `${name} × ${times}, from halfway: ${rows.map(({ isLevel, text }) => text + (isLevel ? '' : ' GROWS')).join(', ')}`,
  );
  return rows.every(({ isLevel }) => isLevel);
}

main(async () => {
  const [share = '1', ...names] = process.argv.slice(2);
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'heapline-endurance-'));
  try {
    const { file } = await heapline.writeSnapshot({ file: folder });
    for (const [name, [times, cycle]] of Object.entries(cycles(file))) {
      if (names.length > 0 && !names.includes(name)) continue;
      if (!(await levelsOff(name, times * Number(share), cycle))) process.exitCode = 1;
    }
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
});
