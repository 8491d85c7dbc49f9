'use strict';
// Every call and command, on a small and a large input, beside what one would do without heapline.
// ONLY is a pattern for the rows, SIZES is `small`, `large` or both, and ROUNDS defaults to 1.
const { interleave, measureIn, median, medianRatio } = require('./compare.js');
const { SIZES, filesOf } = require('./everything/inputs.js');
const { ROWS } = require('./everything/side.js');

const show = (ms) =>
  ms < 1000 ? `${Number(ms.toPrecision(2))} ms` : `${Number((ms / 1000).toPrecision(2))} s`;

module.exports = async function benchEverything() {
  const { ONLY = '', ROUNDS = '1', SIZES: wanted = Object.keys(SIZES).join() } = process.env;
  const sizes = wanted.split(',');
  sizes.forEach(filesOf);
  const time = (name, side, size) => () =>
    measureIn(
      require.resolve('./everything/side.js'),
      [name, side, size],
      ['--expose-gc', '--max-old-space-size=8192'],
    );
  // Several rows have the same slow peer.
  const peerTimes = Object.fromEntries(sizes.map((size) => [size, new Map()]));
  console.log(
    `| Work | Without heapline | ${sizes.map((size) => `${size} | Speed`).join(' | ')} |`,
  );
  for (const [name, { peer, without = '' }] of Object.entries(ROWS)) {
    if (!new RegExp(ONLY).test(name)) continue;
    const cells = [];
    for (const size of sizes) {
      const known = peerTimes[size];
      const needsPeer = peer && !known.has(peer);
      const results = await interleave(
        { ours: time(name, 'ours', size), ...(needsPeer && { peer: time(name, 'peer', size) }) },
        Number(ROUNDS),
      );
      if (needsPeer) known.set(peer, results.peer);
      const speed = peer ? Number(medianRatio(known.get(peer), results.ours).toPrecision(2)) : '';
      cells.push(show(median(results.ours)), speed);
    }
    console.log(`| ${[name, without, ...cells].join(' | ')} |`);
  }
};
