'use strict';
// One capture of one heap in an idle process. It prints its figures as JSON.
//   node bench/walker-run.js SHAPE node|timeline|OPTIONS FILE
const fs = require('node:fs');
const v8 = require('node:v8');
const { setTimeout: sleep } = require('node:timers/promises');
const { forceGC, startTracking, writeSnapshot } = require('heapline');
const { peakOfOwnChild } = require('./child-memory.js');
const HEAPS = require('./walker-heaps.js');

const [shape, method, file] = process.argv.slice(2);

async function timed(capture) {
  const start = performance.now();
  const result = await capture();
  const seconds = (performance.now() - start) / 1000;
  const fileBytes = fs.statSync(file).size;
  fs.rmSync(file);
  return { seconds, fileBytes, pauseMs: result.pauseMs };
}

// Returns what is timed. A recording has begun before the clock and the sampling do.
function prepare() {
  if (method === 'node') return () => v8.writeHeapSnapshot(file);
  if (method !== 'timeline')
    return () => writeSnapshot({ file, engine: 'walker', ...JSON.parse(method) });
  const tracker = startTracking();
  return () => tracker.stop({ file });
}

async function main() {
  globalThis.kept = HEAPS[shape]();
  const { heapBytes } = forceGC();
  await sleep(200);
  const capture = prepare();
  if (/node|inline/.test(method)) {
    const before = process.memoryUsage.rss();
    fs.writeFileSync('/proc/self/clear_refs', '5'); // Resets the peak.
    const figures = await timed(capture);
    const peak = /VmHWM:\s+(\d+)/.exec(fs.readFileSync('/proc/self/status', 'utf8'))[1] * 1024;
    return { heapBytes, ...figures, extraBytes: peak - before, pageTableBytes: 0 };
  }
  // Reading the child's memory slows it, so that has a capture of its own.
  const figures = await timed(capture);
  const again = prepare();
  return { heapBytes, ...figures, ...(await peakOfOwnChild(() => timed(again))) };
}

main().then((figures) => console.log(JSON.stringify(figures)));
