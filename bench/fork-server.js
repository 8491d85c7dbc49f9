'use strict';
// A server with a large heap. It captures when its parent says so, and reports the longest stall.
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const { constants } = require('node:perf_hooks');
const v8 = require('node:v8');
const { forceGC, writeSnapshot } = require('heapline');
const { createSessionServer } = require('./session-server.js');

const [count, file] = process.argv.slice(2);
const server = createSessionServer(Number(count));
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

let majorCollections = 0;
new PerformanceObserver((list) => {
  majorCollections += list
    .getEntries()
    .filter(({ detail }) => detail.kind === constants.NODE_PERFORMANCE_GC_MAJOR).length;
}).observe({ type: 'gc' });

const METHODS = {
  none: () => new Promise((resolve) => setTimeout(resolve, 3000)),
  walker: ({ spareMB, maxPauseMs }) =>
    writeSnapshot({
      file,
      engine: 'walker',
      maxPauseMs,
      memoryLimitBytes: spareMB && process.memoryUsage.rss() + spareMB * 2 ** 20,
    }),
  v8: () => writeSnapshot({ file, engine: 'v8' }),
  node: async () => v8.writeHeapSnapshot(file),
};

process.on('message', async ({ method, ...options }) => {
  if (method === 'state') {
    fs.rmSync(file, { force: true });
    return process.send({ spawnMs: timeSpawns(), rssBytes: process.memoryUsage.rss() });
  }
  const start = (lastMs = performance.now());
  stallMs = majorCollections = 0;
  if (options.collectAtMs) setTimeout(forceGC, options.collectAtMs);
  const failure = await METHODS[method](options).then(
    () => undefined,
    (error) => error,
  );
  const seconds = (performance.now() - start) / 1000;
  setTimeout(() => {
    process.send({ stallMs, seconds, majorCollections, code: failure?.code });
  }, 20);
});
process.on('disconnect', () => process.exit());

server.listen(0, '127.0.0.1', () => process.send({ port: server.address().port, heapBytes }));
