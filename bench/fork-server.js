'use strict';
// A server with a large heap. It captures when its parent says so, and reports the longest stall.
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const http = require('node:http');
const v8 = require('node:v8');
const { forceGC, writeSnapshot } = require('heapline');
const { makeSessions } = require('./reference-heap.js');

const [count, file] = process.argv.slice(2);
globalThis.sessions = makeSessions(Number(count));
const { heapBytes } = forceGC();

let [lastMs, stallMs] = [0, 0];
setInterval(() => {
  stallMs = Math.max(stallMs, performance.now() - lastMs);
  lastMs = performance.now();
}, 1);

function timeSpawns() {
  const start = performance.now();
  for (let i = 0; i < 20; i++) spawnSync('true');
  return (performance.now() - start) / 20;
}

const METHODS = {
  none: () => new Promise((resolve) => setTimeout(resolve, 3000)),
  fork: () => writeSnapshot({ file, mode: 'fork', force: true }),
  node: () => v8.writeHeapSnapshot(file),
};

process.on('message', async (method) => {
  if (method === 'state')
    return process.send({ spawnMs: timeSpawns(), rssBytes: process.memoryUsage.rss() });
  const start = (lastMs = performance.now());
  stallMs = 0;
  await METHODS[method]();
  const seconds = (performance.now() - start) / 1000;
  setTimeout(() => {
    process.send({ stallMs, seconds });
    fs.rmSync(file, { force: true });
  }, 20);
});
process.on('disconnect', () => process.exit());

const server = http.createServer((_, response) =>
  response.end(globalThis.sessions.get('session-7').token),
);
server.listen(0, '127.0.0.1', () => process.send({ port: server.address().port, heapBytes }));
