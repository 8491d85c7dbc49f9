'use strict';
// The matchers in the real runners.
const assert = require('node:assert/strict');
const path = require('node:path');
const { describe, test } = require('node:test');
const { node, root, scratch } = require('./support/process.js');

const folder = path.join(__dirname, 'fixtures/runners');
const bin = (file) => path.join(root, 'node_modules', file);

async function assertPasses(args, summary) {
  const { status, stdout, stderr } = await node(args, { cwd: folder, env: { NO_COLOR: '1' } });
  assert.equal(status, 0, stdout + stderr);
  assert.match(stdout + stderr, summary);
}

describe('the matchers', { concurrency: 2 }, () => {
  test('work in Jest, with several files in one process', () => {
    const config = {
      rootDir: folder,
      testMatch: ['**/*.jest.js'],
      testTimeout: 150_000,
      transform: { '\\.jest\\.js$': require.resolve('babel-jest') },
      cacheDirectory: scratch(),
    };
    return assertPasses(
      [bin('jest/bin/jest.js'), '--runInBand', `--config=${JSON.stringify(config)}`],
      /Tests: +4 passed, 4 total/,
    );
  });

  for (const pool of ['threads', 'forks']) {
    test(`work in Vitest's ${pool}`, () =>
      assertPasses(
        [
          bin('vitest/vitest.mjs'),
          'run',
          `--pool=${pool}`,
          '--testTimeout=150000',
          '--no-isolate',
          '--no-file-parallelism',
          '--no-cache',
        ],
        /Tests +4 passed \(4\)/,
      ));
  }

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
