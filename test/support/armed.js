'use strict';
// Programs that run with heapline/register, for tests of what triggers a capture.
const fs = require('node:fs');
const path = require('node:path');
const { scratch, start } = require('./process.js');

const WROTE = /^heapline: wrote (.*)$/m;
const IDLE = "console.log('ready'); setInterval(() => {}, 1e6);";

// The result is that of start(), with the folder of its captures as `dir`.
function startArmed(t, source, env = {}, flags = ['-r', 'heapline/register']) {
  const script = path.join(scratch(), 'app.js');
  fs.writeFileSync(script, source);
  const dir = env.HEAPLINE_DIR ?? path.join(scratch(), 'made/on/demand');
  const running = start(
    'sh',
    ['-c', 'ulimit -c 0; exec "$@"', 'sh', process.execPath, ...flags, script],
    { env: { ...env, HEAPLINE_DIR: dir } },
  );
  t.after(() => running.child.kill('SIGKILL'));
  return Object.assign(running, { dir });
}

// Empty if the process has ended.
function readProc(file) {
  try {
    return fs.readFileSync(`/proc/${file}`, 'utf8');
  } catch {
    return '';
  }
}

const snapshotChildrenOf = (pid) =>
  readProc(`${pid}/task/${pid}/children`)
    .split(' ')
    .filter((id) => id && readProc(`${id}/comm`) === 'heapline-child\n')
    .map(Number);

module.exports = { WROTE, IDLE, startArmed, readProc, snapshotChildrenOf };
