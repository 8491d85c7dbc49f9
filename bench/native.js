'use strict';
// What sampling native memory costs a server under wrk, beside heaptrack. Needs both.
//   ROUNDS=31 npm run bench -- native
const { execFile, spawn } = require('node:child_process');
const { on, once } = require('node:events');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { promisify } = require('node:util');
const { interleave, median, medianRatio } = require('./compare.js');

async function startServer(...wrapper) {
  const [program, ...args] = [...wrapper, process.execPath, require.resolve('./native-server.js')];
  const child = spawn(program, args, { stdio: ['ignore', 'pipe', 'ignore'] });
  let port;
  for await (const [text] of on(child.stdout, 'data'))
    if ((port = /^port (\d+)/m.exec(text)?.[1])) break;
  const tell = (route) => fetch(`http://127.0.0.1:${port}${route}`).then((answer) => answer.text());
  async function load(route, seconds) {
    const flags = ['-t1', '-c16', `-d${seconds}s`, `http://127.0.0.1:${port}${route}`];
    const { stdout } = await promisify(execFile)('wrk', flags);
    return Number(/Requests\/sec:\s+([\d.]+)/.exec(stdout)[1]);
  }
  return { tell, load, stop: () => Promise.all([once(child, 'exit'), tell('/quit')]) };
}

module.exports = async function benchNative() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'heapline-bench-'));
  const server = await startServer();
  const traced = await startServer('heaptrack', '-o', path.join(folder, 'trace'));
  const rows = {};
  for (const route of ['/product/7', '/native']) {
    await server.load(route, 3);
    await traced.load(route, 3);
    const inMode = (mode) => () => server.tell(mode).then(() => server.load(route, 1));
    const { plain, ...others } = await interleave(
      {
        plain: inMode('/off'),
        'plain again': inMode('/off'),
        heapline: inMode('/on'),
        heaptrack: () => traced.load(route, 1),
      },
      Number(process.env.ROUNDS ?? 31),
    );
    rows[route] = { 'requests/s': Math.round(median(plain)) };
    for (const [name, rates] of Object.entries(others))
      rows[route][`${name} / plain`] = medianRatio(rates, plain).toFixed(3);
  }
  await Promise.all([server.stop(), traced.stop()]);
  fs.rmSync(folder, { recursive: true });
  console.table(rows);
};
