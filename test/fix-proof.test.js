'use strict';
// Two reports compared, and what a failed test prints under GitHub Actions.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { cli, node, root, scratch } = require('./support/process.js');
const { projectOf } = require('./support/project.js');

const STORED = [1, 2].map((version) => path.join(root, `test/fixtures/report-v${version}.json`));

/** Compares the stored report with a changed copy of it. */
async function diffWith(change, ...flags) {
  const report = JSON.parse(fs.readFileSync(STORED[1], 'utf8'));
  const { routes, ...top } = report;
  const changed = change(top);
  const file = path.join(scratch(), 'after.json');
  const { url, traffic } = { ...routes[0], ...changed };
  fs.writeFileSync(
    file,
    JSON.stringify({ ...changed, routes: [{ ...routes[0], ...changed, url, traffic }] }),
  );
  return cli('diff', STORED[1], file, ...flags);
}

async function outcomeOf(change) {
  const { status, stdout } = await diffWith(change, '--json');
  const { fixed, remaining, added, unproven } = JSON.parse(stdout);
  return [
    status,
    fixed.length,
    remaining.length,
    added.length,
    ...unproven.map((one) => one.because),
  ];
}

const clean = (report) => ({ ...report, verdict: 'clean', leaks: [] });
const withLeak = (change) => (report) => ({
  ...report,
  leaks: [{ ...report.leaks[0], ...change(report.leaks[0]) }],
});
const named = (name) => ({
  holder: name,
  holderParts: { root: { kind: 'variable', name }, segments: [], container: 'Map' },
});
const NO_LINES = { callSite: undefined, store: undefined, site: undefined, declaredAt: undefined };

test('a leak is the same under another name, or without its lines, but not with neither', async () => {
  assert.deepEqual(await outcomeOf(withLeak(() => named('e'))), [1, 0, 1, 0]);
  assert.deepEqual(await outcomeOf(withLeak(() => named('renamedByHand'))), [1, 0, 1, 0]);
  assert.deepEqual(await outcomeOf(withLeak(() => NO_LINES)), [1, 0, 1, 0]);
  assert.deepEqual(
    await outcomeOf(withLeak(() => ({ ...named('another'), ...NO_LINES }))),
    [1, 1, 0, 1],
  );
});

test('a leak is fixed only if the later report would have seen it', async () => {
  assert.deepEqual(await outcomeOf(clean), [0, 1, 0, 0]);
  for (const [because, change] of Object.entries({
    inconclusive: () => ({ verdict: 'inconclusive' }),
    tooShort: () => ({ detectableBytesPerRun: 1e6 }),
    notHunted: () => ({ url: 'http://127.0.0.1:1/health', traffic: { parts: [] } }),
    otherWork: () => ({ unit: 'run' }),
    excused: ({ leaks: [{ holder }] }) => ({ excused: [{ holder, because: { code: 'ignored' } }] }),
  }))
    assert.deepEqual(await outcomeOf((report) => ({ ...clean(report), ...change(report) })), [
      3,
      0,
      0,
      0,
      because,
    ]);
});

test('the text and the Markdown have both rates, and a name stays text', async () => {
  const change = withLeak(() => ({ ...named('a|<b>\x1b'), bytesPerRun: 100 }));
  assert.match(
    (await diffWith(change)).stdout,
    /remains +a\|<b>\\u001b +[\d.]+ KB per request +100 B per request/,
  );
  assert.match(
    (await diffWith(change, '--markdown')).stdout,
    /^\| remains \| a&#124;&#60;b&#62;&#92;u001b \| [\d.]+ KB per request \| 100 B per request \|/m,
  );
});

test('a report of each version can be compared, and makes a page with its path', async () => {
  for (const file of STORED) {
    assert.match((await cli('diff', file, file)).stdout, /^Leaks: \d remaining\./);
    const page = path.join(scratch(), 'page.html');
    assert.equal((await cli('report', file, '-o', page)).status, 0);
    assert.match(fs.readFileSync(page, 'utf8'), /"edgeType"/);
  }
});

test('under GitHub Actions a failed test annotates the leaking line', async () => {
  const cwd = projectOf();
  fs.writeFileSync(
    path.join(cwd, 'a,b.test.js'),
    `const kept = [];
    require('node:test')('leaks', () => require('heapline').assertNoLeak((i) => {
      kept.push({ i, rows: new Array(100).fill(i) });
    }));`,
  );
  const { stdout } = await node(['--test'], {
    cwd,
    env: { GITHUB_ACTIONS: 'true', GITHUB_WORKSPACE: cwd },
  });
  // The runner takes a command from the start of a line, after any spaces.
  assert.match(
    stdout,
    /^ *::error file=a%2Cb\.test\.js,line=3,col=\d+,title=Memory leak::kept keeps .* per run\. An array/m,
  );
});
