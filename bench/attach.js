'use strict';
// How long `heapline attach` takes, and for how much of that the inspector is open.
//   REPEATS=20 npm run bench -- attach
const { execFileSync, spawn } = require('node:child_process');
const { once } = require('node:events');

const CLI = require.resolve('../lib/cli/heapline.js');
const SERVERS = {
  idle: 'ready()',
  'busy, in turns of 2 ms': `(function work() {
    for (const end = performance.now() + 2; performance.now() < end; );
    setImmediate(work);
  })();
  ready()`,
  'with 4 Workers': `const { Worker } = require('node:worker_threads');
    const start = () => once(new Worker('setInterval(Object, 1e6)', { eval: true }), 'online');
    Promise.all([1, 2, 3, 4].map(start)).then(() => setTimeout(ready, 300))`,
  'with 10,000 sockets': `const net = require('node:net');
    const hub = net.createServer().listen(0, '127.0.0.1', async () => {
      for (let count = 0; count < 5000; count++)
        await once(net.connect(hub.address().port, '127.0.0.1'), 'connect');
      ready();
    })`,
};

async function attachOnce(code) {
  const program = `const { once } = require('node:events');
    const ready = () => (console.log(), setInterval(Object, 1e6));
    ${code}`;
  const server = spawn(process.execPath, ['--inspect-port=0', '-e', program]);
  await once(server.stdout, 'data');
  const startMs = performance.now();
  const { processes } = JSON.parse(
    execFileSync(process.execPath, [CLI, 'attach', server.pid, '--json']),
  );
  const ms = Math.round(performance.now() - startMs);
  server.kill();
  await once(server, 'exit');
  return { ms, openMs: processes[0].inspectorOpenMs };
}

module.exports = async () => {
  const rows = {};
  for (const [name, code] of Object.entries(SERVERS)) {
    const runs = [];
    while (runs.length < (process.env.REPEATS ?? 20)) runs.push(await attachOnce(code));
    const sorted = (key) => runs.map((run) => run[key]).sort((a, b) => a - b);
    rows[name] = {
      'command, ms': sorted('ms')[runs.length >> 1],
      'open, median': sorted('openMs')[runs.length >> 1],
      'open, longest': sorted('openMs').at(-1),
    };
  }
  console.table(rows);
};
