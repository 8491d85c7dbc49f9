'use strict';
// The walker beside v8.writeHeapSnapshot: time, and memory as a share of the heap.
//   SHAPES='1 GB' ROUNDS=1 npm run bench -- walker        that one needs 14 GB for V8
const os = require('node:os');
const path = require('node:path');
const { interleave, measureIn, median, medianRatio } = require('./compare.js');
const HEAPS = require('./walker-heaps.js');

module.exports = async function benchWalker() {
  const file = path.join(os.tmpdir(), `heapline-bench-${process.pid}`);
  const shapes =
    process.env.SHAPES?.split(',') ?? Object.keys(HEAPS).filter((name) => name !== '1 GB');
  const rows = [];
  for (const shape of shapes) {
    const run = (method) => () =>
      measureIn(
        require.resolve('./walker-run.js'),
        [shape, method, file],
        ['--max-old-space-size=4096'],
      );
    const { node, ...ours } = await interleave(
      {
        node: run('node'),
        plain: run('{}'),
        ...(shape === 'reference' && {
          gzip: run('{"gzip":true}'),
          redact: run('{"redact":true}'),
          inline: run('{"mode":"inline"}'),
          timeline: run('timeline'),
        }),
      },
      Number(process.env.ROUNDS ?? 3),
    );
    const all = (results, key) => results.map((result) => result[key]);
    const share = (results, key) =>
      `${(100 * medianRatio(all(results, key), all(results, 'heapBytes'))).toFixed(1)}%`;
    for (const [variant, results] of Object.entries(ours)) {
      rows.push({
        heap: variant === 'plain' ? shape : `${shape}, ${variant}`,
        MB: Math.round(results[0].heapBytes / 2 ** 20),
        'file MB': Math.round(results[0].fileBytes / 2 ** 20),
        seconds: median(all(results, 'seconds')).toFixed(2),
        "Node's": median(all(node, 'seconds')).toFixed(1),
        speed: medianRatio(all(node, 'seconds'), all(results, 'seconds')).toFixed(1),
        memory: share(results, 'extraBytes'),
        'page tables': share(results, 'pageTableBytes'),
        "Node's memory": share(node, 'extraBytes'),
        'pause ms': median(all(results, 'pauseMs'))?.toFixed(1) ?? '',
      });
    }
  }
  console.table(rows);
};
