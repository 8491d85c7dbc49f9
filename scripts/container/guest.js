'use strict';
// Runs as root inside the machine that scripts/check-container.js boots. It starts a server in a
// cgroup with a memory limit, loads it from outside the group, signals it, and prints what happened.
const { spawn } = require('node:child_process');
const fs = require('node:fs');
const { createInterface } = require('node:readline');
const { setTimeout: sleep } = require('node:timers/promises');
const { startWrk } = require('../../bench/wrk.js');
const { GROUP, figure, inGroup, makeGroup } = require('./group.js');

const PORT = 3000;
/** @type {import('../check-container.js').Plan} */
const plan = JSON.parse(fs.readFileSync('/plan.json', 'utf8'));

/** What the kernel cannot take back at once. */
const usedBytes = () =>
  ['anon', 'pagetables', 'slab_unreclaimable', 'sock', 'file_dirty', 'file_writeback']
    .map((key) => figure('memory.stat', key))
    .reduce((sum, bytes) => sum + bytes);

/**
 * @param {NodeJS.ReadableStream} output
 * @param {RegExp} pattern
 */
async function firstMatch(output, pattern) {
  for await (const line of createInterface(output)) {
    console.log(line);
    const match = pattern.exec(line);
    if (match) return match;
  }
  throw new Error('The server has ended.');
}

async function run() {
  makeGroup(plan.limitBytes);
  const node = [process.execPath, '--max-old-space-size=4096', '-r', './lib/register.js'];
  const server = spawn(
    ...inGroup([...node, 'bench/session-server.js', String(plan.sessions), String(PORT)]),
    { env: { ...process.env, ...plan.env, HEAPLINE_DIR: '/captures', NODE_ENV: 'production' } },
  );
  const heapBytes = Number((await firstMatch(server.stdout, /heap of (\d+)/))[1]);
  // Emulation is many times slower than the real thing, so the clients are more patient.
  const wrk = startWrk(PORT, plan.route, '20s');
  await sleep(20_000);
  const beforeBytes = usedBytes();
  if (plan.spareBytes)
    fs.writeFileSync(`${GROUP}/memory.max`, String(beforeBytes + plan.spareBytes));

  let peakBytes = beforeBytes;
  const sampler = setInterval(() => (peakBytes = Math.max(peakBytes, usedBytes())), 200);
  const start = performance.now();
  server.kill('SIGUSR2');
  const [, file] = await firstMatch(server.stderr, /^heapline: (?:wrote (.*)|no )/);
  const seconds = (performance.now() - start) / 1000;
  clearInterval(sampler);
  const { requests, failed } = await wrk.stop();
  const killed = figure('memory.events', 'oom_kill');
  server.kill();
  return {
    heapBytes,
    limitBytes: figure('memory.max'),
    beforeBytes,
    peakBytes,
    seconds,
    file,
    requests,
    failed,
    killed,
  };
}

// The machine switches off when this ends, so it must not wait for a server that is still there.
run().then(
  (result) => console.log(`RESULT ${JSON.stringify(result)}`),
  (error) => {
    console.error(error);
    process.exit(1);
  },
);
