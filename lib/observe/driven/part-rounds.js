'use strict';
// Takes further readings of the parts of memory, and samples native memory and resources meanwhile.
const { NativeHistory } = require('../native-history.js');

/** @typedef {import('../../schedule/driven/steps').PartReading} PartReading */

/** Nobody is waiting for a hunt's runs, so samples may take this share of the time. */
const SHARE_OF_TIME = 0.5;

/**
 * @param {import('../../threads/thread').Thread} thread
 * @param {import('./pacer.js').Pacer} pacer
 * @param {import('../../schedule/driven/steps').RoundsPlan} plan
 * @param {() => Promise<PartReading>} read
 */
async function takePartRounds(
  thread,
  pacer,
  { rounds, span, ms, waitMs, interval, tracesFiles },
  read,
) {
  const { seen } = pacer;
  const history = new NativeHistory();
  const isSampling = interval && (await thread.call('startNativeSampler', interval, SHARE_OF_TIME));
  try {
    if (tracesFiles) await thread.call('startFileTrace');
    const readings = [await read()];
    for (let round = 1; round <= rounds; round++) {
      await pacer.run({ span, ms, watchesRss: true });
      // What expires has then gone, and does not count as a gain.
      if (round === rounds) await pacer.idle(waitMs);
      readings.push(await read());
      if (isSampling) history.add(seen.at, JSON.parse(await thread.call('readNativeSampler')));
    }
    if (interval)
      seen.native = { series: history.series, openings: await thread.call('readFileTrace') };
    seen.addRounds(readings);
  } finally {
    await thread.call('stopFileTrace');
    await thread.call('stopNativeSampler');
  }
}

module.exports = { takePartRounds };
