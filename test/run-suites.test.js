'use strict';
// `heapline run` on real test runners, whose suites grow with each file.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { describe, test } = require('node:test');
const { formatReport } = require('heapline');
const { markedLine } = require('./support/marked-line.js');
const { hasWalker, root } = require('./support/process.js');
const { projectOf } = require('./support/project.js');
const { reportOf, startRun } = require('./support/run-command.js');

const FILES = { Jest: 24, Vitest: 48 };
const bin = (file) => path.join(root, 'node_modules', file);
const RUNNERS = {
  Jest: [
    bin('jest/bin/jest.js'),
    '--runInBand',
    '--config={"transform":{},"cacheDirectory":"cache"}',
  ],
  Vitest: [
    bin('vitest/vitest.mjs'),
    'run',
    '--globals',
    '--pool=vmForks',
    '--maxWorkers=2',
    '--no-cache',
  ],
};

async function runSuite(runner, env, ownCode) {
  const cwd = projectOf('growing-suite');
  const load = runner === 'Jest' ? "require('./setup.js')" : "import './setup.js'";
  const text = `${ownCode ?? load};\nit('waits', () => new Promise((done) => setTimeout(done, 150)));`;
  for (let file = 0; file < FILES[runner]; file++)
    fs.writeFileSync(path.join(cwd, `${file}.test.js`), text);
  const running = startRun([process.execPath, ...RUNNERS[runner]], { cwd, env });
  const report = await reportOf(running);
  assert.equal(report.observed.exitCode, 0, running.stderr);
  return { report, setup: path.join(cwd, 'setup.js') };
}

describe("what keeps each file's modules", { skip: !hasWalker, concurrency: 2 }, () => {
  for (const [runner, leak, holder] of [
    ['Jest', 'patch', /readdirSync( \(chain of original\))?$/],
    ['Jest', 'timer', /^timerListMap/],
    ['Vitest', 'listener', /resize$/],
  ])
    test(`is named with its line: a ${leak} under ${runner}`, async () => {
      const { report, setup } = await runSuite(runner, { LEAK: leak });
      // Vitest's pool has a leak of its own.
      const own = report.leaks.filter((one) => !one.package);
      const found = own.map(({ callSite, dragsAlong }) => [
        callSite?.file,
        callSite?.line,
        dragsAlong?.through,
      ]);
      assert.deepEqual(found, [[setup, markedLine(setup, leak), 'modules']], formatReport(report));
      assert.match(own[0].holder, holder);
      assert.match(own[0].advice, /afterAll/);
    });

  test("is charged with each file's own variables", async () => {
    const code = `const rows = new Array(300_000).fill(1);
      process.stdout.setMaxListeners(0).on('resize', () => rows.length)`;
    const { report } = await runSuite('Vitest', {}, code);
    const own = report.leaks.filter((one) => !one.package);
    // Each of the two workers names one of its own files.
    const found = own.map(
      ({ holder, callSite }) => `${holder.split('.').at(-1)}:${callSite?.line}`,
    );
    assert.deepEqual([...new Set(found)], ['resize:2'], formatReport(report));
  });

  test('is gone once the set-up is undone', async () => {
    const { report } = await runSuite('Jest', { LEAK: 'patch', FIXED: 1 });
    assert.equal(report.verdict, 'clean', formatReport(report));
  });
});
