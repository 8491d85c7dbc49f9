'use strict';
// What sampling costs, beside V8's bare sampler as the inspector starts it.
const { Session } = require('node:inspector');
const { startSampling } = require('heapline');
const { interleave, medianRatio } = require('./compare.js');
const { timeRenders } = require('./render-loop.js');

module.exports = async function benchSampling() {
  const session = new Session();
  session.connect();
  timeRenders(5000);
  const rows = {};
  for (const kib of [4, 32, 512]) {
    const renders = kib === 4 ? 150 : 400;
    const { plain, bare, heapline } = await interleave(
      {
        plain: () => timeRenders(renders),
        bare() {
          session.post('HeapProfiler.startSampling', { samplingInterval: kib * 1024 });
          const ms = timeRenders(renders);
          session.post('HeapProfiler.stopSampling');
          return ms;
        },
        async heapline() {
          const sampler = startSampling({ interval: kib * 1024 });
          const ms = timeRenders(renders);
          await sampler.stop();
          return ms;
        },
      },
      31,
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
