'use strict';
// The matchers in the real runners.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { describe, test } = require('node:test');
const { node, root, scratch } = require('./support/process.js');
const { projectOf } = require('./support/project.js');

const TO_COMMONJS = require.resolve('@babel/plugin-transform-modules-commonjs');
const folder = path.join(__dirname, 'fixtures/runners');
const bin = (file) => path.join(root, 'node_modules', file);

async function assertPasses(args, summary) {
  const { status, stdout, stderr } = await node(args, { cwd: folder, env: { NO_COLOR: '1' } });
  assert.equal(status, 0, stdout + stderr);
  assert.match(stdout + stderr, summary);
}

function inJest(files, transform, count) {
  const config = { rootDir: folder, testTimeout: 150_000, cacheDirectory: scratch(), transform };
  const flags = [
    '--runInBand',
    `--config=${JSON.stringify({ ...config, testMatch: files.map((name) => `**/${name}.jest.js`) })}`,
  ];
  return assertPasses(
    [bin('jest/bin/jest.js'), ...flags],
    new RegExp(`Tests: +${count} passed, ${count} total`),
  );
}

function inVitest(files, pool, count) {
  const flags = [
    `--pool=${pool}`,
    '--testTimeout=150000',
    '--no-isolate',
    '--no-file-parallelism',
    '--no-cache',
  ];
  return assertPasses(
    [bin('vitest/vitest.mjs'), 'run', ...files, ...flags],
    new RegExp(`Tests +${count} passed \\(${count}\\)`),
  );
}

describe('a hunt has the line of a file that the runner compiled', { concurrency: 2 }, () => {
  test('in Jest', () => inJest(['line'], { 'jest\\.js$': require.resolve('babel-jest') }, 1));
  test('in Vitest', () => inVitest(['line'], 'forks', 1));
});

describe('the matchers', { concurrency: 2 }, () => {
  test('work in Jest, with several files in one process', () => inJest(['first', 'second'], {}, 3));

  for (const [how, flags, transform] of [
    ['as an ES module', ['--experimental-vm-modules'], {}],
    [
      'through Babel',
      [],
      { 'test\\.js$': [require.resolve('babel-jest'), { plugins: [TO_COMMONJS] }] },
    ],
  ])
    test(`can be imported in Jest in either way, ${how}`, () => {
      const cwd = projectOf('imports');
      if (flags.length === 0) fs.renameSync(`${cwd}/a.test.mjs`, `${cwd}/a.test.js`);
      const config = { rootDir: cwd, cacheDirectory: scratch(), transform };
      return assertPasses(
        [...flags, bin('jest/bin/jest.js'), `--config=${JSON.stringify(config)}`],
        /Tests: +2 passed/,
      );
    });

  for (const pool of ['threads', 'forks'])
    test(`work in Vitest's ${pool}`, () => inVitest(['first', 'second'], pool, 3));

  test('have types', () =>
    assertPasses(
      [
        bin('typescript/bin/tsc'),
        '--noEmit',
        '--strict',
        '--skipLibCheck',
        '--module',
        'node16',
        '--target',
        'es2022',
        '--types',
        'node',
        'types.mts',
      ],
      /^$/,
    ));
});
