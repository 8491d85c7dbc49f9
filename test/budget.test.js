'use strict';
// Budgets, comparisons and pprof.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { describe, test } = require('node:test');
const { checkBudget, compareProfiles, exportFile, open } = require('heapline');
const { findProgram } = require('../scripts/run.js');
const { coded } = require('./support/assert.js');
const { cli, inChild, node, root, scratch, start } = require('./support/process.js');

const MB = 2 ** 20;
process.env.CI = '';

// A profile in which `main` calls each function, which allocates so many megabytes.
function profileOf(megabytes, { checkout = '/home/ci/shop', line = 10 } = {}) {
  const call = (name, selfSize, children) => {
    const [functionName, file = 'render.js'] = name.split('@');
    const callFrame = {
      functionName,
      url: `${checkout}/src/${file}`,
      lineNumber: line++,
      columnNumber: 3,
    };
    return { callFrame, selfSize, id: line, children };
  };
  const calls = Object.entries(megabytes).map(([name, size]) => call(name, size * MB, []));
  const file = path.join(scratch(), 'a.heapprofile');
  fs.writeFileSync(
    file,
    JSON.stringify({ head: call('(root)', 0, [call('main', 0, calls)]), samples: [] }),
  );
  return file;
}

const USUAL = { renderRows: 40, cloneDeep: 30, formatCell: 20, parseDate: 10 };
const changes = ({ functions }) =>
  functions.map((row) => `${row.functionName} ${row.change}`).sort();

async function baselineOf(megabytes, ...flags) {
  const baseline = path.join(scratch(), 'budget.json');
  assert.equal(
    (await cli('budget', profileOf(megabytes), '--baseline', baseline, ...flags)).status,
    0,
  );
  return baseline;
}

describe('a budget', { concurrency: 2 }, () => {
  test('has the median of the recordings, and the top ten', async () => {
    const many = Object.fromEntries(Array.from({ length: 12 }, (_, at) => [`f${at}`, at + 1]));
    const profiles = await Promise.all(
      [90, 20, 25].map((big) => open(profileOf({ ...many, big }))),
    );
    const baseline = path.join(scratch(), 'budget.json');
    assert.equal((await checkBudget(profiles, { baseline })).status, 'written');
    const { version, totalBytes, top } = JSON.parse(fs.readFileSync(baseline));
    assert.deepEqual([version, totalBytes, top.length], [2, (78 + 25) * MB, 10]);
    assert.deepEqual(top[0], {
      functionName: 'big',
      file: 'shop/src/render.js',
      line: 23,
      column: 4,
      callers: ['main'],
      bytes: 25 * MB,
    });
    const { functions } = await checkBudget(await open(profileOf({ ...many, big: 25, f0: 30 })), {
      baseline,
    });
    assert.deepEqual(
      [functions[0].functionName, functions[0].beforeBytes, functions[0].isBeforeAtMost],
      ['f0', 4 * MB, true],
    );
  });

  test('holds in another checkout with other lines, and calls small changes noise', async () => {
    const moved = profileOf(
      { ...USUAL, renderRows: 45, parseDate: 15 },
      { checkout: 'C:\\build\\7', line: 300 },
    );
    const { status, stdout } = await cli(
      'budget',
      moved,
      '--baseline',
      await baselineOf(USUAL),
      '--json',
    );
    const result = JSON.parse(stdout);
    assert.deepEqual([status, result.status, result.total.change], [0, 'within', 'noise']);
    assert.deepEqual(changes(result), [
      'cloneDeep noise',
      'formatCell noise',
      'parseDate grew',
      'renderRows noise',
    ]);
  });

  test('fails above 25%, or another limit, and says what grew', async () => {
    const baseline = await baselineOf(USUAL);
    const check = (extra, ...flags) =>
      cli('budget', profileOf({ ...USUAL, '<b>|x': extra }), '--baseline', baseline, ...flags);
    const [under, over, allowed, markdown] = await Promise.all([
      check(24),
      check(26),
      check(26, '--max-growth', '30%'),
      check(26, '--markdown'),
    ]);
    assert.deepEqual(
      [under, over, allowed, markdown].map(({ status }) => status),
      [0, 1, 0, 1],
    );
    assert.match(
      over.stdout,
      /^OVER BUDGET\nAllocation grew by 26\.0%[^]*0 B +26\.0 MB +new +<b>\|x/,
    );
    assert.match(
      markdown.stdout,
      /^### Over budget[^]*\| 0 B \| 26\.0 MB \| new \| &#60;b&#62;&#124;x \|/,
    );
  });

  test('fails if a fixed function is among the top three again', async () => {
    const baseline = await baselineOf(USUAL, '--fixed', 'parseDate');
    const back = profileOf({ ...USUAL, formatCell: 12, parseDate: 18 });
    assert.equal((await cli('budget', profileOf(USUAL), '--baseline', baseline)).status, 0);
    const { status, stdout } = await cli('budget', back, '--baseline', baseline);
    assert.equal(status, 1);
    assert.match(stdout, /parseDate is listed as fixed, but is number 3/);
    assert.equal((await cli('budget', back, '--baseline', baseline, '--fixed-rank', 2)).status, 0);
  });

  test('is never passed by writing a baseline in CI, or over a file that is not one', async () => {
    const baseline = path.join(scratch(), 'budget.json');
    const command = [
      path.join(root, 'lib/cli/heapline.js'),
      'budget',
      profileOf(USUAL),
      '--baseline',
      baseline,
    ];
    assert.match((await node(command, { env: { CI: 'true' } })).stderr, /NO_BASELINE/);
    const profile = await open(profileOf(USUAL));
    for (const [text, code] of [
      ['', 'EMPTY_FILE'],
      ['{"format":', 'CORRUPT'],
      ['{"name":"a package"}', 'WRONG_FORMAT'],
      ['{"format":"heapline-budget","version":3}', 'NEWER_FORMAT'],
      ['{"format":"heapline-budget","version":1,"totalBytes":"1"}', 'CORRUPT'],
    ]) {
      fs.writeFileSync(baseline, text);
      await assert.rejects(checkBudget(profile, { baseline, update: true }), coded(code));
      assert.equal(fs.readFileSync(baseline, 'utf8'), text);
    }
  });

  test('of version 1 opens, in any encoding', async () => {
    const text = fs.readFileSync(path.join(__dirname, 'fixtures/budget-v1.json'), 'utf8');
    const baseline = path.join(scratch(), 'budget.json');
    for (const bytes of [text, `\uFEFF${text}`, Buffer.from(`\uFEFF${text}`, 'utf16le')]) {
      fs.writeFileSync(baseline, bytes);
      const result = await checkBudget(await open(profileOf(USUAL)), { baseline });
      assert.deepEqual([result.total.beforeBytes, result.failures[0].rule], [100 * MB, 'fixed']);
    }
  });

  test('records a function, and catches a real regression', async () => {
    const [first, same, worse] = await inChild(
      async ({ assertBudget, checkBudget }, baseline) => {
        let copies = 1;
        const copyRow = (row) => new Array(1000).fill(row);
        const work = () => {
          for (let row = 0; row < 1000 * copies; row++) globalThis.last = copyRow(row);
        };
        const results = [
          await checkBudget(work, { baseline }),
          await checkBudget(work, { baseline }),
        ];
        copies = 2;
        return [
          ...results,
          await assertBudget(work, { baseline }).catch((error) => `${error.code} ${error.message}`),
        ];
      },
      { args: [path.join(scratch(), 'budget.json')] },
    );
    assert.deepEqual([first.status, first.recordings, same.status], ['written', 3, 'within']);
    assert.ok(Math.abs(first.total.afterBytes / 8e6 - 1) < 0.15);
    assert.match(worse, /^ERR_HEAPLINE_BUDGET OVER BUDGET[^]*\+\d+% +copyRow/);
  });
});

test('two profiles are compared by function, and namesakes by their files', async () => {
  const files = [
    profileOf({ 'render@a/index.js': 10, 'render@b/index.js': 50, dropped: 9 }),
    profileOf({ 'render@b/index.js': 20, 'render@a/index.js': 10 }, { checkout: '/srv' }),
  ];
  const { functions } = compareProfiles(await open(files[0]), await open(files[1]));
  assert.deepEqual(
    functions.map((row) => [row.beforeBytes / MB, row.afterBytes / MB, row.change]),
    [
      [10, 10, 'noise'],
      [9, 0, 'shrank'],
      [50, 20, 'shrank'],
    ],
  );
  assert.match((await cli('diff', ...files)).stdout, /50\.0 MB +20\.0 MB +-60% +render/);
});

test('pprof reads an export', { skip: !findProgram('go') && 'needs Go' }, async () => {
  const { file } = await exportFile(
    await open(profileOf(USUAL)),
    path.join(scratch(), 'heap.pb.gz'),
  );
  const { stdout, stderr } = await start('go', [
    'tool',
    'pprof',
    '-top',
    '-lines',
    '-unit=MB',
    '-symbolize=none',
    file,
  ]).ended;
  assert.match(stdout, /Type: inuse_space[^]*100MB total/, stderr);
  assert.match(stdout, /^ +40MB .* 40MB .* renderRows \/home\/ci\/shop\/src\/render\.js:11$/m);
  assert.match(stdout, /^ +0 .* 100MB .* main /m);
});
