'use strict';
// How soon `heapline diagnose` finds a leak in a server under wrk, and what that costs the server.
// Needs wrk.
//   HEAP_MB=2000 REPEATS=3 npm run bench -- diagnose
const { fork, spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const { json } = require('node:stream/consumers');
const { setTimeout: sleep } = require('node:timers/promises');
const { peakOfChild, peakOfProcess } = require('./child-memory.js');
const { startWrk } = require('./wrk.js');

const SERVER = require.resolve('./diagnose-server.js');
const LEAK_LINE =
  1 +
  fs
    .readFileSync(SERVER, 'utf8')
    .split('\n')
    .findIndex((line) => line.endsWith('// The leak.'));
const CACHE = { pages: 50_000, megabytes: 100 };
const SESSIONS_PER_MB = 1720;
const PLAIN_MS = 20_000;

const megabytes = (bytes) => Math.round(bytes / 2 ** 20);

async function diagnose(pid) {
  const command = spawn(
    process.execPath,
    [require.resolve('../lib/cli/heapline.js'), 'diagnose', pid, '--json'],
    { stdio: ['ignore', 'pipe', 'inherit'] },
  );
  const ended = json(command.stdout);
  const [report, { extraBytes }, commandBytes] = await Promise.all([
    ended,
    peakOfChild(pid, ended, 200),
    peakOfProcess(command.pid, ended),
  ]);
  return { report, forkBytes: extraBytes, commandBytes };
}

async function measure(heapMB) {
  const sessions = Math.round(SESSIONS_PER_MB * (heapMB - CACHE.megabytes));
  const server = fork(SERVER, [sessions, CACHE.pages], {
    execArgv: ['--max-old-space-size=4096', '--expose-gc', '--inspect-port=0'],
    stdio: ['ignore', 'inherit', 'ignore', 'ipc'],
  });
  const [{ port, heapBytes }] = await once(server, 'message');
  const state = async () => (server.send('state'), (await once(server, 'message'))[0]);
  async function during(work) {
    const from = await state();
    const result = await work();
    const { requests, atMs, stallMs } = await state();
    const ms = atMs - from.atMs;
    return { ...result, ms, stallMs, perMs: (requests - from.requests) / ms };
  }

  const wrk = startWrk(port, '/');
  await sleep(5000);
  const before = await during(() => sleep(PLAIN_MS));
  const { report, ...observed } = await during(() => diagnose(server.pid));
  const after = await during(() => sleep(PLAIN_MS));
  const { failed } = await wrk.stop();
  server.disconnect();
  await once(server, 'exit');

  const [leak] = report.leaks;
  return {
    'heap MB': megabytes(heapBytes),
    verdict: report.verdict,
    holders: report.leaks.map(({ holder }) => holder).join(),
    'line right': (leak?.callSite ?? leak?.store)?.line === LEAK_LINE,
    'KB/s': Math.round(report.bytesPerRun / 1024),
    seconds: Math.round(observed.ms / 1000),
    censuses: report.curve.length,
    'fork MB': megabytes(observed.forkBytes),
    'command MB': megabytes(observed.commandBytes),
    'stall ms': Math.round(observed.stallMs),
    'plain stall ms': Math.round(Math.max(before.stallMs, after.stallMs)),
    'throughput / plain': ((2 * observed.perMs) / (before.perMs + after.perMs)).toFixed(2),
    'after / before': (after.perMs / before.perMs).toFixed(2),
    failed,
  };
}

module.exports = async function benchDiagnose() {
  const rows = [];
  for (let round = 0; round < Number(process.env.REPEATS ?? 1); round++)
    rows.push(await measure(Number(process.env.HEAP_MB ?? 300)));
  console.table(rows);
};
