'use strict';
// Runs `heapline hunt` on a server of its own, on a port of its own.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const { freePort } = require('./port.js');
const { root, scratch, start } = require('./process.js');

async function startHunt(routes, flags, command, { port, cwd = root, scheme = 'http', env } = {}) {
  port ??= await freePort();
  const pidFile = path.join(scratch(), 'pid');
  const urls = routes.flatMap((route) => ['--url', `${scheme}://127.0.0.1:${port}${route}`]);
  const args = [
    path.join(root, 'lib/cli/heapline.js'),
    'hunt',
    ...urls,
    ...flags,
    '--',
    ...command,
  ];
  return {
    ...start(process.execPath, args, { cwd, env: { PORT: port, PID_FILE: pidFile, ...env } }),
    pidFile,
  };
}

const hunt = async (...args) => (await startHunt(...args)).ended;

async function assertStopped(pidFile) {
  // An orphan stays a zombie until the system's first process reaps it.
  const isRunning = () =>
    /State:\s+[^Z\s]/.test(fs.readFileSync(`/proc/${fs.readFileSync(pidFile)}/status`, 'utf8'));
  for (let waits = 0; ; waits++, await sleep(50)) {
    try {
      if (!isRunning()) return;
    } catch {
      return;
    }
    assert.ok(waits < 200, 'the process is still running');
  }
}

module.exports = { assertStopped, hunt, startHunt };
