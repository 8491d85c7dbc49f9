'use strict';
// Loads a server on loopback with wrk, until `stop()` or for a quarter of an hour.
const { execFile } = require('node:child_process');

/**
 * @param {number} port
 * @param {string} route
 */
function startWrk(port, route, timeout = '2s') {
  const args = [
    '-t1',
    '-c8',
    '-d900s',
    '--timeout',
    timeout,
    '--latency',
    `http://127.0.0.1:${port}${route}`,
  ];
  /** @type {import('node:child_process').ChildProcess} */
  let wrk;
  const output = new Promise((resolve, reject) => {
    wrk = execFile('wrk', args, (error, stdout) => (stdout ? resolve(stdout) : reject(error)));
  });
  return {
    async stop() {
      wrk.kill('SIGINT');
      const text = await output;
      const failures = [/Socket errors:(.*)/, /Non-2xx or 3xx responses:(.*)/].flatMap(
        (line) => line.exec(text)?.[1].match(/\d+/g) ?? [],
      );
      return {
        requests: Number(/(\d+) requests/.exec(text)?.[1]),
        failed: failures.reduce((sum, count) => sum + Number(count), 0),
        p99: /99%\s+(\S+)/.exec(text)?.[1],
      };
    },
  };
}

module.exports = { startWrk };
