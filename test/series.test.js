'use strict';
// `heapline diff` on a series of snapshots.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { before, describe, test } = require('node:test');
const { arrange } = require('../lib/series/file-order.js');
const { judgeSeries } = require('../lib/series/series.js');
const { open } = require('heapline');
const { assertNear } = require('./support/assert.js');
const { cli, node, scratch } = require('./support/process.js');

// Two modules have a variable of one name, and only one of them leaks.
const FILES = {
  'orders.js': `const store = new Map();
exports.add = (id) => {
  store.set(id, { id, text: Buffer.alloc(1000, String(id)).toString() });
};`,
  'pages.js': `const store = new Map();
exports.add = (id) => {
  store.set(id, Buffer.alloc(2000, String(id)).toString());
  store.delete(id - 2000);
};`,
  'app.js': `const [modules, ...steps] = process.argv.slice(2);
const all = modules.split(',').map((name) => require('./' + name));
let id = 0;
for (const step of steps) {
  const [until, file] = step.split('=');
  for (; id < until; id++) for (const one of all) one.add(id);
  require('node:v8').writeHeapSnapshot(file);
}`,
};

const nodesName = (hour, pid) => `Heap.20260131.${hour}0000.${pid}.0.001.heapsnapshot`;

describe('a series', { concurrency: 2 }, () => {
  const dir = scratch();
  const inDir = (names) => names.map((name) => path.join(dir, name));
  const hours = [10, 11, 12, 13];
  const [leaky, healthy] = [700, 80].map((pid) => inDir(hours.map((hour) => nodesName(hour, pid))));
  const several = inDir([9, 10, 11].map((number) => `pod-${number}.heapsnapshot`));
  const run = (modules, files, first = 1) =>
    node(['app.js', modules, ...files.map((file, at) => `${1000 * (at + first)}=${file}`)], {
      cwd: dir,
    });
  async function judge(...args) {
    const { status, stdout, stderr } = await cli('diff', '--json', ...args);
    assert.ok(stdout, stderr);
    return { status, ...JSON.parse(stdout) };
  }

  before(() => {
    for (const [name, text] of Object.entries(FILES)) fs.writeFileSync(path.join(dir, name), text);
    return Promise.all([
      run('pages,orders', leaky),
      run('pages', healthy),
      ...several.map((file, at) => run('pages,orders', [file], at + 2)),
    ]);
  });

  test('names what keeps growing and not what levels off, in any order', async () => {
    const html = path.join(dir, 'series.html');
    const report = await judge(leaky[2], leaky[0], leaky[3], leaky[1], '--html', html);
    const { status, unit, leaks, excused, observed } = report;
    assert.deepEqual([status, unit, observed.files], [1, 'second', leaky]);
    assert.deepEqual(
      leaks.map(({ holder, callSite }) => [holder, callSite.file, callSite.line]),
      [['store', path.join(dir, 'orders.js'), 3]],
    );
    assertNear(3600 * report.bytesPerRun, 1000 * (1016 + 40 + 28), 40_000);
    assert.deepEqual(
      leaks[0].kept.map(({ countPerRun }) => Math.round(360 * countPerRun)),
      [100, 100],
    );
    assert.deepEqual(
      excused.map(({ holder, because }) => [holder, because.code]),
      [['store', 'turnsOver']],
    );
    assert.match(fs.readFileSync(html, 'utf8'), /orders\.js/);
  });

  test('is clean if all levels off, and has only one file open at a time', async () => {
    const opened = [];
    const report = await judgeSeries(healthy, {
      async open(file) {
        for (const heap of opened)
          await assert.rejects(heap.classes(), { code: 'ERR_HEAPLINE_CLOSED' });
        return opened[opened.push(await open(file)) - 1];
      },
      ignore: [],
      job: {},
    });
    assert.deepEqual([report.verdict, opened.length], ['clean', 4]);
  });

  test('may come from several processes, with no times', async () => {
    for (const file of several) fs.utimesSync(file, 1e9, 1e9);
    const { status, stdout } = await cli('diff', ...several.toSorted());
    assert.equal(status, 1);
    assert.match(stdout, /^LEAK: 1\.\d MB per snapshot\nMemory grew steadily over 3 snapshots\./);
  });

  test('judges processes apart whose files are mixed', async () => {
    const { leaks } = await judge(...healthy, ...leaky);
    assert.deepEqual(
      leaks.map(({ thread }) => thread.pid),
      [700],
    );
  });

  test('is not made of three files that share ids, unless that is asked for', async () => {
    const three = leaky.slice(1);
    const { status, matchedBy, survivors } = await judge(...three);
    assert.deepEqual([status, matchedBy, survivors.length > 0], [0, 'id', true]);
    assert.equal((await judge(...three, '--series')).verdict, 'leak');
  });

  test('refuses a file that is given twice, or is missing', async () => {
    assert.match((await cli('diff', ...several, several[2])).stderr, /given twice.*INVALID_OPTION/);
    assert.match((await cli('diff', ...several, 'pod-12')).stderr, /pod-12.*UNREADABLE/);
  });
});

test('files are ordered by the times in their names, their numbers, or when they were written', () => {
  const dir = scratch();
  for (const [names, seconds, hasTimes] of [
    [
      [nodesName(22, 90), nodesName(23, 7), 'Heap.20260201.000000.8.0.001.heapsnapshot'],
      [3, 2, 1],
      true,
    ],
    [
      [
        'heapline-20260131T100000.123Z-9-0.heapsnapshot',
        'heapline-20260131T110000.000Z-8-0-signal.heapsnapshot',
      ],
      [9, 1],
      true,
    ],
    [['b-2026-01-31T09-00-00.heapsnapshot', 'a-2026-01-31T10-00-00.heapsnapshot'], [5, 5], true],
    [['b-1769850000000.heapsnapshot', 'a-1769853600.heapsnapshot'], [5, 5], true],
    [['h-8', 'h-9.gz', 'h-10'], [30, 20, 10], false],
    [['h-1', 'h-2', 'h-5'], [10, 20, 30], true],
    [['pid-4411', 'pid-312', 'pid-977'], [10, 20, 30], true],
    [['start', 'later', 'end'], [10, 20, 30], true],
    [['start', 'later', 'end'], [10, 10.05, 10.1], false],
  ]) {
    const files = names.map((name) => path.join(dir, name));
    files.forEach((file, at) => {
      fs.writeFileSync(file, '');
      fs.utimesSync(file, seconds[at], seconds[at]);
    });
    const found = arrange(files.toReversed());
    assert.deepEqual(
      [found.series.flat().map(({ file }) => file), found.hasTimes],
      [files, hasTimes],
      names.join(),
    );
  }
});
