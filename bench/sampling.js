'use strict';
// What sampling costs, beside V8's bare sampler as the inspector starts it.
const { Session } = require('node:inspector');
const { forceGC, startSampling } = require('heapline');
const { interleave, medianRatio } = require('./compare.js');
const { timeRenders } = require('./render-loop.js');

module.exports = async function benchSampling() {
  const session = new Session();
  session.connect();
  timeRenders(5000);
  const rows = {};
  for (const kib of [4, 32, 512]) {
    const renders = kib === 4 ? 100 : 200;
    // Stopping collects, so each turn first brings the heap to the same state.
    const timed = (start, stop) => async () => {
      forceGC();
      timeRenders(100);
      const started = start();
      const ms = timeRenders(renders);
      await stop(started);
      return ms;
    };
    const { plain, bare, heapline } = await interleave(
      {
        plain: timed(
          () => {},
          () => {},
        ),
        bare: timed(
          () => session.post('HeapProfiler.startSampling', { samplingInterval: kib * 1024 }),
          () => session.post('HeapProfiler.stopSampling'),
        ),
        heapline: timed(
          () => startSampling({ interval: kib * 1024 }),
          (sampler) => sampler.stop(),
        ),
      },
      51,
    );
    rows[`${kib} KiB`] = {
      'bare V8 / plain': medianRatio(bare, plain).toFixed(2),
      'heapline / plain': medianRatio(heapline, plain).toFixed(2),
      'heapline / bare V8': medianRatio(heapline, bare).toFixed(2),
    };
  }
  session.disconnect();
  console.table(rows);
};
