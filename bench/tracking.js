'use strict';
// What tracking costs, what it leaves behind, and the share of time that ticks take.
const { setImmediate: turn } = require('node:timers/promises');
const { forceGC, releaseIds, startTracking, writeSnapshot } = require('heapline');
const { interleave, medianRatio } = require('./compare.js');
const { timeRenders } = require('./render-loop.js');

const file = require('node:path').join(
  require('node:os').tmpdir(),
  `heapline-bench-${process.pid}`,
);

// Objects that survive a minor collection are the ones that move tracking slows.
function timeSurvivors() {
  const start = performance.now();
  const ring = new Array(100_000);
  for (let i = 0; i < 3e6; i++) ring[i % ring.length] = { i };
  return performance.now() - start;
}

function whileTracking(stacks, renders) {
  const tracker = startTracking({ stacks });
  const ms = timeRenders(renders) / renders;
  tracker.discard();
  return ms;
}

async function shareOfTicks() {
  globalThis.large = Array.from({ length: 1e6 }, (_, id) => ({ id }));
  const tracker = startTracking({ stacks: false });
  let stalledMs = 0;
  let start;
  let last = performance.now();
  // From the end of one tick to the end of the fourth after it.
  for (let ticks = 0; ticks < 5;) {
    await turn();
    const now = performance.now();
    if (now - last > 100 && ticks++ > 0) stalledMs += now - last;
    if (ticks === 1) start ??= now;
    last = now;
  }
  tracker.discard();
  delete globalThis.large;
  return stalledMs / (last - start);
}

module.exports = async function benchTracking() {
  timeRenders(5000);
  const during = await interleave(
    {
      plain: () => timeRenders(400) / 400,
      ids: () => whileTracking(false, 400),
      stacks: () => whileTracking(true, 20),
    },
    9,
  );
  const after = async (capture) => {
    await capture();
    // That shrinks the young generation, which only some of the captures would do.
    forceGC();
    const ms = timeSurvivors();
    releaseIds();
    return ms;
  };
  const left = await interleave(
    {
      plain: () => after(() => {}),
      stop: () => after(() => startTracking().stop()),
      snapshot: () => after(() => writeSnapshot({ file, mode: 'inline', engine: 'v8' })),
      keepIds: () => after(() => writeSnapshot({ file, mode: 'inline', keepIds: true })),
    },
    9,
  );
  require('node:fs').rmSync(file);
  console.table({
    'tracking without stacks / plain': medianRatio(during.ids, during.plain).toFixed(2),
    'tracking with stacks / plain': medianRatio(during.stacks, during.plain).toFixed(0),
    'after tracker.stop / plain': medianRatio(left.stop, left.plain).toFixed(2),
    'after writeSnapshot / plain': medianRatio(left.snapshot, left.plain).toFixed(2),
    'after writeSnapshot with keepIds / plain': medianRatio(left.keepIds, left.plain).toFixed(2),
    'share of time in ticks, a million objects': (await shareOfTicks()).toFixed(2),
  });
};
