'use strict';
// The rows for commands that start another process, or reach into one.
const assert = require('node:assert/strict');
const { execFileSync, spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const path = require('node:path');
const { setTimeout: delay } = require('node:timers/promises');
const { freePort } = require('../../test/support/port.js');
const { scratchFile, timed } = require('./inputs.js');
const { compareInDevTools, heaplineCommand } = require('./readers.js');

const PROGRAM = require.resolve('./program.js');

async function withServer(size, kind, use) {
  const [port, cwd] = [await freePort(), path.dirname(scratchFile('any'))];
  const flags = ['--inspect-port=0', '--heapsnapshot-signal=SIGHUP'];
  const server = spawn(process.execPath, [...flags, PROGRAM, size, kind, port], {
    cwd,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  await once(server.stdout, 'data');
  const request = () => fetch(`http://127.0.0.1:${port}/`).then((response) => response.text());
  // The server answers again once the file is whole.
  async function snapshot() {
    const known = fs.readdirSync(cwd);
    server.kill('SIGHUP');
    while (fs.readdirSync(cwd).length === known.length) await delay(5);
    await request().catch(request);
    return path.join(
      cwd,
      fs.readdirSync(cwd).find((name) => !known.includes(name)),
    );
  }
  try {
    return await use({ pid: server.pid, request, snapshot });
  } finally {
    server.kill();
  }
}

const onServer = (kind, work) => (size) =>
  withServer(size, kind, (server) => timed(() => work(server)));

const compareAround = async (snapshot, work) => {
  const before = await snapshot();
  await work();
  return compareInDevTools({ before, after: await snapshot() });
};

const huntOf = (kind, status) => async (size) => {
  const port = await freePort();
  const command = [
    'hunt',
    '--url',
    `http://127.0.0.1:${port}/`,
    '--',
    process.execPath,
    PROGRAM,
    size,
    kind,
    port,
  ];
  return timed(() => assert.equal(heaplineCommand(...command), status));
};

const byHand = {
  without: 'Two snapshots around 1,000 requests, compared in DevTools',
  peer: (size) =>
    timed(() =>
      withServer(size, 'leaky', ({ request, snapshot }) =>
        compareAround(snapshot, async () => {
          for (let count = 0; count < 1000; count++) await request();
        }),
      ),
    ),
};

const ROWS = {
  '`hunt`, a sound server': { ours: huntOf('sound', 0), ...byHand },
  '`hunt`, a leak': { ours: huntOf('leaky', 1), ...byHand },
  '`diagnose`, a leak': {
    ours: onServer('busy', ({ pid }) => assert.equal(heaplineCommand('diagnose', pid), 1)),
    without: 'Two snapshots 30 s apart, compared in DevTools',
    peer: onServer('busy', ({ snapshot }) => compareAround(snapshot, () => delay(30_000))),
  },
  '`attach`': { ours: onServer('sound', ({ pid }) => heaplineCommand('attach', pid)) },
  '`capture --attach`': {
    ours: onServer('sound', ({ pid }) => heaplineCommand('capture', pid, '--attach')),
    without: '`--heapsnapshot-signal`',
    peer: onServer('sound', ({ snapshot }) => snapshot()),
  },
  '`run`, with its report': {
    ours: (size) =>
      timed(() => heaplineCommand('run', '--', process.execPath, PROGRAM, size, 'job')),
    without: '`node --heap-prof`',
    peer: (size) =>
      timed(() =>
        execFileSync(process.execPath, [
          '--heap-prof',
          `--heap-prof-dir=${scratchFile('profiles')}`,
          PROGRAM,
          size,
          'job',
        ]),
      ),
  },
};

module.exports = { ROWS };
