'use strict';
// `heapline run` sees all of a command's processes or says so, and does not change what they do.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { describe, test } = require('node:test');
const { appFolder } = require('./support/attach.js');
const { hasWalker, start } = require('./support/process.js');
const { reportOf, startRun } = require('./support/run-command.js');

const options = { skip: !hasWalker, concurrency: 2 };
const NODE = process.execPath;
const LEAKS = `const kept = [];
  setInterval(() => { for (let i = 0; i < 100; i++) kept.push(new Array(200).fill(i)); }, 10);`;
const LIMIT = '--max-old-space-size=96';
const launcherWith = (call) => ({
  'job.js': LEAKS,
  'launcher.js': `const { PATH, NODE_OPTIONS } = process.env; ${call}`,
});

describe('a job that dies of its heap limit is followed', options, () => {
  for (const [how, files, command] of [
    [
      'when an npm script replaces NODE_OPTIONS',
      {
        'job.js': LEAKS,
        'package.json': JSON.stringify({
          scripts: { job: `NODE_OPTIONS='${LIMIT} --inspect-port=0' node job.js` },
        }),
      },
      ['npm', 'run', '-s', 'job'],
    ],
    [
      'when a shell does, and leaves it an orphan',
      { 'job.js': LEAKS },
      ['sh', '-c', `(NODE_OPTIONS='${LIMIT} --inspect-port=0' node job.js &) | cat`],
    ],
    [
      'when .npmrc does',
      {
        'job.js': LEAKS,
        '.npmrc': `node-options=${LIMIT}`,
        'package.json': '{ "scripts": { "job": "node job.js" } }',
      },
      ['npm', 'run', '-s', 'job'],
    ],
    [
      'behind a launcher that is not Node, and passes on only NODE_OPTIONS',
      { 'job.js': LEAKS },
      ['sh', '-c', `env -i NODE_OPTIONS="$NODE_OPTIONS" ${NODE} ${LIMIT} job.js`],
    ],
    [
      'with an empty environment',
      launcherWith(
        `require('node:child_process').spawnSync(process.execPath, ['${LIMIT}', 'job.js'], { env: {} })`,
      ),
      [NODE, 'launcher.js'],
    ],
    [
      'in a Worker with flags and an environment of its own',
      launcherWith(`new (require('node:worker_threads').Worker)('./job.js',
        { env: {}, execArgv: [], resourceLimits: { maxOldGenerationSizeMb: 96 } }).on('error', () => {})`),
      [NODE, 'launcher.js'],
    ],
    [
      'after process.execve',
      launcherWith(`process.execve(process.execPath, ['node', '${LIMIT}', 'job.js'], {})`),
      [NODE, 'launcher.js'],
    ],
  ])
    test(how, { skip: how.includes('execve') && !process.execve }, async () => {
      const running = startRun(command, {
        cwd: appFolder(files),
        env: { PATH: `${path.dirname(NODE)}:${process.env.PATH}` },
      });
      const report = await reportOf(running);
      assert.deepEqual(
        [report.leaks[0]?.holder, report.observed.diedAtHeapLimit.length],
        ['kept', 1],
        report.reason,
      );
      assert.equal(/Debugger listening/.test(running.stderr), /npm script|shell/.test(how));
    });

  const SANDBOX = process.allowedNodeEnvironmentFlags.has('--permission')
    ? '--permission'
    : '--experimental-permission';
  for (const [why, flags, before = ''] of [
    ['--no-addons', '--no-addons'],
    ['--permission', `${SANDBOX} --allow-fs-read=*`],
    ['own handler', '', "process.on('SIGUSR1', () => process.exit(console.error('signalled')));"],
  ])
    test(`or else, as with ${why}, the verdict is inconclusive and names it`, async () => {
      const job = `NODE_OPTIONS='${LIMIT} --inspect-port=0 ${flags}' ${NODE} job.js; exit 0`;
      const cwd = appFolder({ 'job.js': before + LEAKS });
      const running = startRun(['sh', '-c', job], { cwd });
      const report = await reportOf(running);
      assert.deepEqual([report.verdict, report.because.code], ['inconclusive', 'unfollowed']);
      assert.match(
        report.notes.join(),
        new RegExp(`Process \\d+ \\(job\\.js\\) took .* was not followed.*${why}`),
      );
      assert.doesNotMatch(running.stderr, /signalled|ACCESS_DENIED/);
    });
});

describe('the program finds what it would without heapline', options, () => {
  const TELL = `console.log(JSON.stringify([process.env.NODE_OPTIONS, process.execArgv, globalThis.setUps,
    require('node:v8').getHeapStatistics().heap_size_limit, Object.keys(process.env).sort()]));`;
  const files = {
    '.env': 'NODE_OPTIONS=--max-old-space-size=300 --require ./setup.js\n',
    'setup.js': 'globalThis.setUps = (globalThis.setUps ?? 0) + 1;',
    'tell.js': `${TELL} process.send?.('has its channel');`,
    'family.js': `${TELL}
      const { execSync, fork } = require('node:child_process');
      execSync('node --env-file=.env tell.js', { stdio: 'inherit' });
      fork('tell.js', { execArgv: ['--env-file', '.env'] }).on('message', console.log).on('close', () =>
        new (require('node:worker_threads').Worker)('./tell.js', { execArgv: [] }));`,
  };
  for (const [what, args, env] of [
    ['NODE_OPTIONS from --env-file', ['--env-file=.env', 'tell.js']],
    [
      'its own --require, and no second one',
      ['family.js'],
      { NODE_OPTIONS: '--require ./setup.js' },
    ],
    ['the same in its children and Workers', ['family.js']],
  ])
    test(what, async () => {
      const given = {
        cwd: appFolder(files),
        env: { PATH: `${path.dirname(NODE)}:${process.env.PATH}`, ...env },
      };
      const alone = await start(NODE, args, given).ended;
      const running = startRun([NODE, ...args], given);
      const { observed } = await reportOf(running);
      assert.match(alone.stdout, /setup\.js/);
      assert.equal(running.stderr, alone.stdout);
      assert.equal(observed.pids.length, args.includes('family.js') ? 3 : 1);
    });
});

test('a process that starts again for its --env-file keeps its descriptors', options, async () => {
  const cwd = appFolder({
    '.env': 'NODE_OPTIONS=--max-old-space-size=300',
    'write.js': "for (const fd of [3, 9]) require('node:fs').writeSync(fd, `${fd} `);",
  });
  const command = ['sh', '-c', `${NODE} --env-file=.env write.js 3>>out 9>>out`];
  await reportOf(startRun(command, { cwd }));
  assert.equal(fs.readFileSync(path.join(cwd, 'out'), 'utf8'), '3 9 ');
});

test(
  'a command that fails does not exit 0, even if its memory is clean',
  { skip: !hasWalker },
  async () => {
    const failing = `while (process.cpuUsage().user < 4e6) JSON.parse(JSON.stringify(new Array(1000).fill(0.5)));
    process.exitCode = 1;`;
    const { status, stdout } = await startRun([NODE, '-e', failing]).ended;
    assert.deepEqual([JSON.parse(stdout).verdict, status], ['clean', 2], stdout);
  },
);
