'use strict';
// What a capture does to a server under wrk: its stall, and the memory that the child and the copied
// pages take. Needs wrk.
//   SESSIONS=1750000 npm run bench -- fork        a 1 GB heap, with the walker alone
const { fork } = require('node:child_process');
const { once } = require('node:events');
const path = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const { peakOfChild } = require('./child-memory.js');
const { startWrk } = require('./wrk.js');

const megabytes = (bytes) => Math.round(bytes / 2 ** 20);

const WITH_WALKER = [
  ['/render', 'none'],
  ['/read', 'walker'],
  ['/render', 'walker'],
  ['/rewrite', 'walker'],
  ['/render', 'walker', { spareMB: 300 }],
  ['/rewrite', 'walker', { spareMB: 300 }],
  ['/rewrite', 'walker', { spareMB: 300, maxPauseMs: 30_000 }],
  ['/render', 'walker', { spareMB: 300, collectAtMs: 500 }],
];
// Node's call goes last, because it leaves the process slower and larger.
const WITH_V8 = [
  ['/read', 'v8'],
  ['/read', 'node'],
];

module.exports = async function benchFork() {
  const file = path.join(require('node:os').tmpdir(), `heapline-bench-${process.pid}`);
  const server = fork(
    require.resolve('./fork-server.js'),
    [process.env.SESSIONS ?? '200000', file],
    {
      execArgv: ['--max-old-space-size=4096'],
      env: { ...process.env, NODE_ENV: 'production' },
    },
  );
  const ask = async (message) => (
    message && server.send(message),
    (await once(server, 'message'))[0]
  );
  const { port, heapBytes } = await ask();

  async function underLoad(route, method, options = {}) {
    const wrk = startWrk(port, route);
    await sleep(2000);
    const answer = ask({ method, ...options });
    const { extraBytes } = await peakOfChild(server.pid, answer, 200);
    const { stallMs, seconds, majorCollections, code } = await answer;
    const load = await wrk.stop();
    const { spawnMs, rssBytes } = await ask({ method: 'state' });
    return {
      route,
      capture: [method, ...Object.entries(options).flat()].join(' '),
      outcome: code ?? 'done',
      seconds: seconds.toFixed(1),
      'extra MB': megabytes(extraBytes),
      'longest stall ms': Math.round(stallMs),
      'major GCs': majorCollections,
      ...load,
      'then: spawn ms': spawnMs.toFixed(1),
      'RSS MB': megabytes(rssBytes),
    };
  }

  const rows = [];
  for (const plan of process.env.SESSIONS ? WITH_WALKER : [...WITH_WALKER.slice(0, 4), ...WITH_V8])
    rows.push(await underLoad(...plan));
  server.disconnect();
  console.log(`A heap of ${megabytes(heapBytes)} MB`);
  console.table(rows);
};
