'use strict';
// Child processes and scratch folders for tests.
const { spawn } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { platform } = require('../../lib/native/binary-path.js');

const root = path.join(__dirname, '../..');
const folders = [];
process.on('exit', () =>
  folders.forEach((folder) => fs.rmSync(folder, { recursive: true, force: true })),
);

function scratch() {
  folders.push(fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'heapline-test-'))));
  return folders.at(-1);
}

// The result has the child, its output so far, and `ended`, a promise of how it ended.
function start(command, args, { env, ...options } = {}) {
  const { NODE_TEST_CONTEXT, ...inherited } = process.env;
  const child = spawn(command, args, {
    cwd: root,
    timeout: 180_000,
    killSignal: 'SIGKILL',
    env: { ...inherited, ...env },
    ...options,
  });
  const running = { child, stdout: '', stderr: '' };
  let isOver = false;
  const waiters = new Set();
  const wake = () => waiters.forEach((check) => check());
  for (const name of ['stdout', 'stderr'])
    child[name].setEncoding('utf8').on('data', (text) => wake((running[name] += text)));
  running.ended = new Promise((resolve, reject) => {
    child.on('error', reject).on('close', (status, signal) => {
      isOver = true;
      wake();
      resolve({ status, signal, stdout: running.stdout, stderr: running.stderr });
    });
  });
  running.waitFor = (pattern) =>
    new Promise((resolve, reject) => {
      const check = () => {
        const match = pattern.exec(running.stdout + running.stderr);
        if (match || isOver) waiters.delete(check);
        if (match) resolve(match);
        else if (isOver)
          reject(
            new Error(`It ended without printing ${pattern}:\n${running.stdout}${running.stderr}`),
          );
      };
      waiters.add(check);
      check();
    });
  return running;
}

const node = (args, options) => start(process.execPath, args, options).ended;

const cli = (...args) => node([path.join(root, 'lib/cli/heapline.js'), ...args.map(String)]);

// A script that calls `fn(heapline, ...args)` and prints what it resolves to.
function scriptOf(fn, args = []) {
  const file = path.join(scratch(), 'child.js');
  const call = `(${fn})(require(${JSON.stringify(root)}), ...${JSON.stringify(args)})`;
  const print = "(value) => value === undefined || console.log('\\nRESULT', JSON.stringify(value))";
  fs.writeFileSync(file, `Promise.resolve(${call}).then(${print});`);
  return file;
}

function resultOf({ status, signal, stdout, stderr }) {
  if (status !== 0)
    throw new Error(`The child ended with ${signal ?? status}:\n${stdout}${stderr}`);
  const json = /^RESULT (.*)$/m.exec(stdout)?.[1];
  return json && JSON.parse(json);
}

// Runs `fn` in a new process, where it cannot see this one's variables, and returns its result.
async function inChild(fn, { args, flags = [], env, cwd } = {}) {
  const options = { cwd: cwd ?? root, env: { NODE_PATH: path.join(root, 'node_modules'), ...env } };
  return resultOf(await node([...flags, scriptOf(fn, args)], options));
}

const hasWalker = /^linux-(x64|arm64)(-musl)?$/.test(platform);

const isMusl = platform.endsWith('-musl');

/** A child that is forked while another thread allocates waits for ever for a lock of ASan's. */
const hasAsan = Boolean(process.env.ASAN_OPTIONS);

/** Windows has no file modes, named pipes in folders, `sh` or signals. */
const isPosix = process.platform !== 'win32';

module.exports = {
  root,
  hasAsan,
  hasWalker,
  isMusl,
  isPosix,
  scratch,
  start,
  node,
  cli,
  scriptOf,
  resultOf,
  inChild,
};
