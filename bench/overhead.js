'use strict';
// What arming and watching cost a React server under wrk. Needs wrk.
//   ROUNDS=31 npm run bench -- overhead
const { execFile, fork } = require('node:child_process');
const { once } = require('node:events');
const { promisify } = require('node:util');
const { interleave, median, medianRatio } = require('./compare.js');

async function startServer(mode) {
  const child = fork(require.resolve('./overhead-server.js'), [mode], { execArgv: [] });
  const [{ port }] = await once(child, 'message');
  const tell = async (message) => (child.send(message), (await once(child, 'message'))[0]);
  async function load(seconds) {
    const args = ['-t1', '-c16', `-d${seconds}s`, `http://127.0.0.1:${port}/product/7`];
    return Number(
      /Requests\/sec:\s+([\d.]+)/.exec((await promisify(execFile)('wrk', args)).stdout)[1],
    );
  }
  await load(4);
  return { child, tell, load };
}

function describePauses({ pausesMs }) {
  return `${pausesMs.length} readings, median ${median(pausesMs).toFixed(2)} ms, longest ${Math.max(...pausesMs).toFixed(2)} ms`;
}

module.exports = async function benchOverhead() {
  // Two processes differ by chance more than these modes do, so one process takes turns with itself.
  // Code that was compiled without inlining stays so, and needs a process of its own.
  const [server, other] = [await startServer('plain'), await startServer('watched, inlining off')];
  const inMode = (mode) => () => server.tell(mode).then(() => server.load(1));
  const results = await interleave(
    {
      plain: inMode('plain'),
      'plain again': inMode('plain'),
      armed: inMode('armed'),
      watched: inMode('watched'),
      'watched, inlining off': () => other.load(1),
    },
    Number(process.env.ROUNDS ?? 31),
  );
  other.child.disconnect();
  const rows = Object.entries(results).map(([mode, rates]) => [
    mode,
    {
      'requests/s': Math.round(median(rates)),
      'throughput / plain': medianRatio(rates, results.plain).toFixed(3),
    },
  ]);
  console.table(Object.fromEntries(rows));

  await server.tell('watched');
  await server.load(15);
  console.log(`Small heap: ${describePauses(await server.tell('grow'))}`);
  await server.load(15);
  console.log(`With 480 MB of sampled sessions: ${describePauses(await server.tell('report'))}`);
  server.child.disconnect();
};
