'use strict';
// How long a capture stalls a server under wrk, forked and with Node's own call. Needs wrk.
//   SESSIONS=1750000 npm run bench -- fork        a 1 GB heap, forked only: that needs 14 GB
const { execFile, fork } = require('node:child_process');
const { once } = require('node:events');
const path = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');

module.exports = async function benchFork() {
  const sessions = process.env.SESSIONS ?? '200000';
  const file = path.join(require('node:os').tmpdir(), `heapline-bench-${process.pid}`);
  const server = fork(require.resolve('./fork-server.js'), [sessions, file], {
    execArgv: ['--max-old-space-size=4096'],
  });
  const ask = async (message) => (
    message && server.send(message),
    (await once(server, 'message'))[0]
  );
  const { port, heapBytes } = await ask();

  async function underLoad(method) {
    let wrk;
    const output = new Promise(
      (resolve) =>
        (wrk = execFile(
          'wrk',
          ['-t1', '-c8', '-d900s', '--timeout', '2s', '--latency', `http://127.0.0.1:${port}/`],
          (error, stdout) => resolve(stdout || String(error)),
        )),
    );
    await sleep(500);
    const { stallMs, seconds } = await ask(method);
    wrk.kill('SIGINT');
    const text = await output;
    const failed = (
      /Socket errors.*|Non-2xx.*responses.*/
        .exec(text)?.[0]
        .replace('2xx or 3xx', '')
        .match(/\d+/g) ?? []
    ).reduce((sum, n) => sum + Number(n), 0);
    const { spawnMs, rssBytes } = await ask('state');
    return {
      method,
      'longest stall ms': Number(stallMs.toFixed(1)),
      seconds: seconds.toFixed(1),
      requests: Number(/(\d+) requests/.exec(text)[1]),
      failed,
      p99: /99%\s+(\S+)/.exec(text)[1],
      'then: spawn ms': spawnMs.toFixed(1),
      'RSS MB': Math.round(rssBytes / 2 ** 20),
    };
  }

  const rows = [];
  // Node's call goes last, because it leaves the process slower and larger.
  for (const method of process.env.SESSIONS
    ? ['none', 'fork']
    : ['none', 'fork', 'fork', 'fork', 'node'])
    rows.push(await underLoad(method));
  server.disconnect();
  console.log(`A heap of ${Math.round(heapBytes / 2 ** 20)} MB`);
  console.table(rows);
};
