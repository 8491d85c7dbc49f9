'use strict';
// Takes readings of V8's compilation cache. Our usual collections empty it, so this makes ordinary
// ones. V8 drops an entry after six of those, which the rounds stay below.
const { heaviestStack } = require('./sampled-stacks.js');

const SAMPLING_INTERVAL = 4096;
/** A round ends after this much allocation, before V8 makes collections of its own that would age the cache. */
const ROUND_BYTES = 24 * 2 ** 20;

/**
 * @param {import('../../threads/thread').Thread} thread
 * @param {import('./pacer.js').Pacer} pacer
 * @param {import('../../schedule/driven/steps').RoundsPlan} plan
 * @returns {Promise<import('../../types').Frame[]>} The stack that made most of what it keeps.
 */
async function takeCacheRounds(thread, pacer, { rounds, span, ms }) {
  const points = [{ at: pacer.seen.at, bytes: (await pacer.measure()).usedBytes }];
  const sampler = await thread.call('startSampler', SAMPLING_INTERVAL);
  try {
    for (let round = 0; round < rounds; round++) {
      await pacer.run({ span, ms, rawBytes: ROUND_BYTES });
      points.push({ at: pacer.seen.at, bytes: (await thread.call('collectGently')).usedBytes });
    }
    const stack = sampler
      ? heaviestStack(JSON.parse(await thread.call('readSampler', sampler)))
      : [];
    // What a full collection does not release has a holder, and is for the windows to find.
    const releasedBytes = points[rounds].bytes - (await pacer.measure()).usedBytes;
    const share = Math.min(
      1,
      Math.max(0, releasedBytes) / Math.max(1, points[rounds].bytes - points[0].bytes),
    );
    pacer.seen.addCache(points.map(({ at, bytes }) => ({ at, bytes: share * bytes })));
    return stack;
  } finally {
    if (sampler) await thread.call('stopSampler', sampler);
  }
}

module.exports = { takeCacheRounds };
