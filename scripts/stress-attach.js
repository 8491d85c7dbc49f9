'use strict';
// Attaches to a busy server over and over, and checks that none of its answers changes.
//   node scripts/stress-attach.js [attachments]     default: 200
const { execFile, spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const path = require('node:path');
const readline = require('node:readline');
const { setTimeout: delay } = require('node:timers/promises');
const { promisify } = require('node:util');
const { root } = require('./run.js');

const SERVER = path.join(root, 'test/fixtures/busy-server.js');
/** The first attachment to a server loads the binary, and the others find it there. */
const PER_SERVER = 4;
const LONGEST_WAIT_MS = 20_000;
const SIZE = String(fs.statSync(SERVER).size);
const ANSWERS = { '/stat': SIZE, '/file': SIZE, '/vm': 'ERR_SCRIPT_EXECUTION_TIMEOUT' };

/**
 * @param {string} origin
 * @param {() => boolean} goesOn
 * @returns {Promise<number>} How many answers were right. It throws at the first that is not.
 */
async function ask(origin, goesOn) {
  let answers = 0;
  while (goesOn())
    for (const [route, expected] of Object.entries(ANSWERS)) {
      const signal = AbortSignal.timeout(LONGEST_WAIT_MS);
      const answer = await (await fetch(origin + route, { signal })).text();
      if (answer !== expected) throw new Error(`${route} answered ${answer}, not ${expected}.`);
      answers++;
    }
  return answers;
}

/** @param {number} attachments */
async function stressOneServer(attachments) {
  const server = spawn(process.execPath, ['--inspect-port=0', SERVER], {
    stdio: 'pipe',
  });
  let stderr = '';
  server.stderr.on('data', (text) => (stderr += text));
  server.on('close', (status, signal) => {
    if (!server.killed) console.error(`The server ended with ${signal ?? status}:\n${stderr}`);
  });
  const lines = readline.createInterface(server.stdout);
  /** @type {string[]} */
  const wrong = [];
  lines.on('line', (line) => line.startsWith('WRONG') && wrong.push(line));
  const nextLine = async () =>
    String(await once(lines, 'line', { signal: AbortSignal.timeout(LONGEST_WAIT_MS) }));
  const workersEnded = async () => (
    server.stdin.write('\n'),
    Number(/"workers":(\d+)/.exec(await nextLine())?.[1])
  );
  let isAttaching = true;
  try {
    const answers = ask(`http://127.0.0.1:${(await nextLine()).split(' ')[1]}`, () => isAttaching);
    answers.catch(() => {});
    for (let count = 0; count < attachments; count++)
      await promisify(execFile)(process.execPath, [
        path.join(root, 'lib/cli/heapline.js'),
        'attach',
        String(server.pid),
      ]);
    // A Worker that has missed its termination holds up all later ones.
    const [before, endMs] = [await workersEnded(), performance.now() + LONGEST_WAIT_MS];
    while ((await workersEnded()) < before + 2) {
      if (performance.now() > endMs) throw new Error('A Worker did not end.');
      await delay(20);
    }
    isAttaching = false;
    if (wrong.length > 0) throw new Error(wrong[0]);
    return await answers;
  } finally {
    isAttaching = false;
    if (server.exitCode === null && !server.signalCode) server.kill('SIGKILL');
  }
}

async function stress() {
  const attachments = Number(process.argv[2] ?? 200);
  let answers = 0;
  for (let left = attachments; left > 0; left -= PER_SERVER)
    answers += await stressOneServer(Math.min(left, PER_SERVER));
  console.log(`${attachments} attachments, and all ${answers} answers were right.`);
}

stress().catch((error) => {
  console.error(error);
  process.exitCode = 1;
});
