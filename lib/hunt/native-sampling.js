'use strict';
// Takes the readings of a hunt's step that samples native memory and resources.
const { NativeHistory } = require('../looks/native-history.js');

/** Nobody is waiting for a hunt's runs, so samples may take this share of the time. */
const SHARE_OF_TIME = 0.5;

/**
 * @param {import('./threads/thread').Thread} thread
 * @param {import('./pacer.js').Pacer} pacer
 * @param {import('./course/steps').SamplingPlan} plan
 * @param {<Reading extends { native: number, unexplained: number }>(reading: Reading) => Promise<Reading>} withoutWorkers
 * @returns {Promise<NonNullable<import('../verdict/observations').Observations['native']>>}
 */
async function takeNativeSamples(thread, pacer, plan, withoutWorkers) {
  const { rounds, firstSpan, span, ms, waitMs, interval, tracesFiles } = plan;
  const read = async () => {
    await pacer.measure();
    return { at: pacer.seen.at, ...(await withoutWorkers(await thread.call('readParts'))) };
  };
  const history = new NativeHistory();
  const isSampling = await thread.call('startNativeSampler', interval, SHARE_OF_TIME);
  try {
    if (tracesFiles) await thread.call('startFileTrace');
    const readings = [await read()];
    for (let round = 1; round <= rounds; round++) {
      await pacer.run({ span: round === 1 ? firstSpan : span, ms, watchesRss: true });
      // What expires has then gone, so its stacks do not count as gaining.
      if (round === rounds) await pacer.idle(waitMs);
      readings.push(await read());
      if (isSampling)
        history.add(pacer.seen.at, JSON.parse(await thread.call('readNativeSampler')));
    }
    return { readings, series: history.series, openings: await thread.call('readFileTrace') };
  } finally {
    await thread.call('stopFileTrace');
    await thread.call('stopNativeSampler');
  }
}

module.exports = { takeNativeSamples };
