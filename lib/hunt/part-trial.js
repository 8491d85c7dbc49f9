'use strict';
// Takes the readings of a trial, for a part of memory that no snapshot shows.
const { heaviestStack } = require('./sampled-stacks.js');

/** @typedef {import('../verdict/observations').Trial} Trial */

const SAMPLING_INTERVAL = 4096;
/** A round ends after this much allocation, before V8 makes collections of its own that would age the cache. */
const CACHED_ROUND_BYTES = 24 * 2 ** 20;

/**
 * Our usual collections empty V8's compilation cache, so this makes ordinary ones. V8 drops an
 * entry after six of those, which the rounds stay below.
 * @param {import('./threads/thread').Thread} thread
 * @param {import('./pacer.js').Pacer} pacer
 * @param {import('./course/steps').TrialPlan} plan
 * @returns {Promise<Partial<Trial>>}
 */
async function tryCache(thread, pacer, { rounds, span, ms }) {
  const points = [{ at: pacer.seen.at, bytes: (await pacer.measure()).usedBytes }];
  const sampler = await thread.call('startSampler', SAMPLING_INTERVAL);
  try {
    for (let round = 0; round < rounds; round++) {
      await pacer.run({ span, ms, rawBytes: CACHED_ROUND_BYTES });
      points.push({ at: pacer.seen.at, bytes: (await thread.call('collectGently')).usedBytes });
    }
    const stack = sampler
      ? heaviestStack(JSON.parse(await thread.call('readSampler', sampler)))
      : [];
    return {
      points,
      stack,
      releasedBytes: points[rounds].bytes - (await pacer.measure()).usedBytes,
    };
  } finally {
    if (sampler) await thread.call('stopSampler', sampler);
  }
}

/**
 * @param {import('./threads/thread').Thread} thread
 * @param {import('./pacer.js').Pacer} pacer
 * @param {import('./course/steps').TrialPlan} plan
 * @param {(reading: Omit<import('../verdict/observations').PartReading, 'at' | 'workMs'>) => Promise<typeof reading>} withoutWorkers
 * @returns {Promise<Trial>}
 */
async function takeTrial(thread, pacer, plan, withoutWorkers) {
  const { part, suspectedRate, rounds, span, ms, waitMs } = plan;
  /** @type {Trial} */
  const trial = { part, suspectedRate, points: [] };
  if (part === 'cached') return { ...trial, ...(await tryCache(thread, pacer, plan)) };
  for (let round = 0; round <= rounds; round++) {
    if (round > 0) await pacer.run({ span, ms, watchesRss: true });
    await pacer.idle(waitMs);
    const { codeBytes: code } = await pacer.measure();
    const reading = await withoutWorkers({ code, ...(await thread.call('readParts')) });
    trial.points.push({ at: pacer.seen.at, bytes: reading[part] });
  }
  return trial;
}

module.exports = { takeTrial };
