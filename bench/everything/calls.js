'use strict';
// The rows for what a program calls about its own heap.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const { Session } = require('node:inspector/promises');
const { setImmediate: turn } = require('node:timers/promises');
const v8 = require('node:v8');
const { fillHeap, scratchFile, timed, workOf } = require('./inputs.js');
const { compareInDevTools } = require('./readers.js');

const heapline = () => require('heapline');

/** Fills the heap and warms up. `prepare` returns the work to be timed. */
const inProgram =
  (prepare, { leaks = false, share = 1 } = {}) =>
  async (size) => {
    fillHeap(size, share);
    const work = workOf(leaks);
    const repeat = (times) => {
      for (let page = 0; page < times; page++) work(page);
    };
    repeat(500);
    globalThis.gc();
    heapline();
    return timed(await prepare({ work, repeat }));
  };

async function inspector(method, parameters) {
  const session = new Session();
  session.connect();
  if (method) await session.post(`HeapProfiler.${method}`, parameters);
  return session;
}

function heapAfterGC() {
  globalThis.gc();
  return process.memoryUsage().heapUsed;
}

const rendersUnder = (start, times) =>
  inProgram(async ({ repeat }) => {
    await start();
    return async () => {
      for (let done = 0; done < times; done += 10) {
        repeat(10);
        await turn();
      }
    };
  });
const unrecorded = { without: 'No recording', peer: rendersUnder(() => {}, 20_000) };

const inspectorsStop = inProgram(
  async ({ repeat }) => {
    const session = await inspector('startTrackingHeapObjects', { trackAllocations: true });
    const out = fs.openSync(scratchFile('timeline'), 'w');
    session.on('HeapProfiler.addHeapSnapshotChunk', ({ params }) =>
      fs.writeSync(out, params.chunk),
    );
    repeat(20);
    return () => session.post('HeapProfiler.stopTrackingHeapObjects');
  },
  { leaks: true, share: 0.5 },
);

const twoCollections = inProgram(({ repeat }) => () => [heapAfterGC(), repeat(10), heapAfterGC()]);
const inspectorsSampling = inProgram(({ repeat }) => async () => {
  const session = await inspector('startSampling', { samplingInterval: 32768 });
  repeat(1000);
  const { profile } = await session.post('HeapProfiler.stopSampling');
  fs.writeFileSync(scratchFile('profile'), JSON.stringify(profile));
});

const ROWS = {
  "`require('heapline')`": { ours: () => timed(heapline) },
  '`forceGC`': {
    ours: inProgram(() => heapline().forceGC),
    without: '`gc()`',
    peer: inProgram(() => heapAfterGC),
  },
  '`settle`': {
    ours: inProgram(() => heapline().settle),
    without: '`gc()`, a turn and `gc()`',
    peer: inProgram(() => async () => [heapAfterGC(), await turn(), heapAfterGC()]),
  },
  '`memoryBreakdown`, 100 times': {
    ours: inProgram(() => () => Array.from({ length: 100 }, () => heapline().memoryBreakdown())),
    without: '`process.memoryUsage()` and `smaps_rollup`',
    peer: inProgram(
      () => () =>
        Array.from({ length: 100 }, () => [
          process.memoryUsage(),
          fs.readFileSync('/proc/self/smaps_rollup', 'utf8'),
        ]),
    ),
  },
  '`heapDelta`': {
    ours: inProgram(
      ({ work }) =>
        () =>
          heapline().heapDelta(work, { runs: 10 }),
    ),
    without: 'Two `gc()` with readings',
    peer: twoCollections,
  },
  '`assertRetainsAtMost`, instances': {
    ours: inProgram(
      ({ work }) =>
        () =>
          heapline().assertRetainsAtMost(work, { instancesOf: URL, count: 0 }),
    ),
    without: '`v8.queryObjects` twice',
    peer: inProgram(({ work }) => () => [v8.queryObjects(URL), work(0), v8.queryObjects(URL)]),
  },
  '`measurePeak`': {
    ours: inProgram(
      ({ work }) =>
        () =>
          heapline().measurePeak(() => Array.from({ length: 3000 }, (_, page) => work(page))),
    ),
  },
  '`assertNoLeak`, a sound function': {
    ours: inProgram(
      ({ work }) =>
        () =>
          heapline().assertNoLeak(work),
    ),
    without: '10,000 runs, with `gc()` after each 1,000',
    peer: inProgram(
      ({ repeat }) =>
        () =>
          Array.from({ length: 10 }, () => [repeat(1000), heapAfterGC()]),
    ),
  },
  '`findLeaks`, a leak': {
    ours: inProgram(
      ({ work }) =>
        async () =>
          assert.equal((await heapline().findLeaks(work)).verdict, 'leak'),
      { leaks: true },
    ),
    without: 'Two snapshots, compared in DevTools',
    peer: inProgram(
      ({ repeat }) =>
        () => {
          const before = v8.writeHeapSnapshot(scratchFile('before'));
          repeat(1000);
          return compareInDevTools({ before, after: v8.writeHeapSnapshot(scratchFile('after')) });
        },
      { leaks: true },
    ),
  },
  '`startSampling` to a file, 1,000 renders': {
    ours: inProgram(({ repeat }) => () => {
      const sampler = heapline().startSampling();
      repeat(1000);
      return sampler.stop({ file: scratchFile('profile') });
    }),
    without: 'The inspector',
    peer: inspectorsSampling,
  },
  '`checkBudget`, 1,000 renders': {
    ours: inProgram(
      ({ repeat }) =>
        () =>
          heapline().checkBudget(() => repeat(1000), {
            baseline: scratchFile('baseline'),
            update: true,
          }),
    ),
  },
  '100 renders under `startTracking()`': {
    ours: rendersUnder(() => heapline().startTracking(), 100),
    without: 'The inspector',
    peer: rendersUnder(
      () => inspector('startTrackingHeapObjects', { trackAllocations: true }),
      100,
    ),
  },
  "20,000 renders with `stacks: 'sampled'`": {
    ours: rendersUnder(() => heapline().startTracking({ stacks: 'sampled' }), 20_000),
    ...unrecorded,
  },
  '20,000 renders under `watch` and `arm`': {
    ours: rendersUnder(() => [heapline().watch({ intervalMs: 1000 }), heapline().arm()], 20_000),
    ...unrecorded,
  },
  '`tracker.stop` to a file, half the heap': {
    ours: inProgram(
      ({ repeat }) => {
        const tracker = heapline().startTracking();
        repeat(20);
        return () => tracker.stop({ file: scratchFile('timeline') });
      },
      { leaks: true, share: 0.5 },
    ),
    without: 'The inspector',
    peer: inspectorsStop,
  },
  '`writeSnapshot`': {
    ours: inProgram(() => () => heapline().writeSnapshot({ file: scratchFile('snapshot') })),
    without: '`v8.writeHeapSnapshot`',
    peer: inProgram(() => () => v8.writeHeapSnapshot(scratchFile('snapshot'))),
  },
};

module.exports = { ROWS };
