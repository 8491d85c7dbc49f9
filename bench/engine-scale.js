'use strict';
// Time and memory per object, on files far larger or stranger than the reference. Needs 8 GB of disk.
const fs = require('node:fs');
const { interleave, measureIn, median, medianRatio } = require('./compare.js');
const { extreme, reference, repeated } = require('./files.js');

module.exports = async function benchEngineScale() {
  const files = {
    reference: reference(),
    '10 times': repeated(10),
    '20 times': repeated(20),
    list: extreme('list'),
    array: extreme('array'),
  };
  const run = (file) => () => measureIn(require.resolve('./engine-run.js'), ['heapline', file]);
  const results = await interleave(
    Object.fromEntries(Object.entries(files).map(([name, file]) => [name, run(file)])),
    3,
  );
  const perNode = (name, field) => results[name].map((result) => result[field] / result.nodes);
  const row = (name) => ({
    'file MB': (fs.statSync(files[name]).size / 2 ** 20).toFixed(0),
    objects: results[name][0].nodes,
    'heap / reference': (results[name][0].totalBytes / results.reference[0].totalBytes).toFixed(2),
    seconds: (median(results[name].map((result) => result.ms)) / 1000).toFixed(1),
    'time per object / reference': medianRatio(
      perNode(name, 'ms'),
      perNode('reference', 'ms'),
    ).toFixed(2),
    'memory per object / reference': medianRatio(
      perNode(name, 'peakBytes'),
      perNode('reference', 'peakBytes'),
    ).toFixed(2),
  });
  console.table(Object.fromEntries(Object.keys(files).map((name) => [name, row(name)])));
};
