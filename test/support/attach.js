'use strict';
// Programs that are started without heapline, for tests that attach to them.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { setTimeout: delay } = require('node:timers/promises');
const { readProc } = require('./armed.js');
const { cli, scratch, start } = require('./process.js');

// It answers each line of its input with the value of that line.
const OBEDIENT = `
  require('node:readline').createInterface(process.stdin).on('line', (line) => {
    const [id, code] = JSON.parse(line);
    console.log('answer', id, JSON.stringify(eval(code) ?? null));
  });
  console.log('ready', process.pid);`;

function appFolder(files) {
  const dir = scratch();
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(dir, name), text);
  return dir;
}

// Ends the program and all that it started.
function startGroup(t, [command, ...args], options) {
  const running = start(command, args, { detached: true, ...options });
  t.after(() => {
    try {
      process.kill(-running.child.pid, 'SIGKILL');
    } catch (error) {
      if (error.code !== 'ESRCH') throw error;
    }
  });
  return running;
}

// The result is that of start(), with `pid`, `dir`, and `ask` to evaluate code in the program.
async function startPlain(t, source = '', { flags = ['--inspect-port=0'], via = [], env } = {}) {
  const dir = appFolder({ 'app.js': source + OBEDIENT });
  const app = startGroup(t, [...via, process.execPath, ...flags, 'app.js'], { cwd: dir, env });
  await app.waitFor(/ready/);
  let lastId = 0;
  const ask = async (code) => {
    const id = ++lastId;
    app.child.stdin.write(`${JSON.stringify([id, code])}\n`);
    return JSON.parse((await app.waitFor(new RegExp(`^answer ${id} (.*)\n`, 'm')))[1]);
  };
  const inspectorUrl = () => ask("require('node:inspector').url()");
  return Object.assign(app, { pid: app.child.pid, dir, ask, inspectorUrl });
}

async function succeeds(...args) {
  const { status, stdout, stderr } = await cli(...args, '--json');
  assert.equal(status, 0, stderr);
  return JSON.parse(stdout);
}

async function fails(pattern, ...args) {
  const { status, stderr } = await cli(...args);
  assert.equal(status, 2, stderr);
  assert.match(stderr, pattern);
}

async function until(isDone) {
  for (const endMs = Date.now() + 60_000; !(await isDone()); await delay(20))
    assert.ok(Date.now() < endMs, `This never came true: ${isDone}`);
}

// The process that opens and closes the inspector of that one.
const visitorOf = (pid) =>
  fs.readdirSync('/proc').find((id) => {
    return readProc(`${id}/cmdline`).split('\0')[0] === `heapline-attach ${pid}`;
  });

module.exports = {
  OBEDIENT,
  appFolder,
  fails,
  startGroup,
  startPlain,
  succeeds,
  until,
  visitorOf,
};
