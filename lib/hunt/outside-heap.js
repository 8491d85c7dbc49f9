'use strict';
// Which parts of memory grow with the runs, and whether native code leaks. No snapshot shows that.
const { PART_NAMES, memoryBreakdown } = require('../capture/breakdown.js');
const { steadyRate } = require('./part-log.js');
const { lastStretch } = require('./screen.js');

/** @typedef {import('../types').MemoryPart} MemoryPart */
/** @typedef {{ growth: import('../types').LeakReport['growth'], isNativeConfirmed: boolean }} PartGrowth */

const KB = 1024;
/** @type {Record<MemoryPart, number>} The last two come from RSS, which is noisy. */
const MIN_BYTES = {
  heap: 64 * KB,
  buffers: 64 * KB,
  native: 32 * KB,
  fragmentation: 16 * KB * KB,
  unexplained: 16 * KB * KB,
};
/** The compiler's own memory stays below this. */
const MIN_CONFIRMED_BYTES = 256 * KB;
const CONFIRMATION = { rounds: 3, shareOfTime: 0.3, shareOfRuns: 0.5, bytes: 64 * KB * KB };

/**
 * Makes more runs, and measures after what expires has done so.
 * @param {import('./pacer.js').Pacer} pacer
 * @param {import('./options.js').Settings} settings
 * @param {number} suspectedRate
 */
async function confirmNative(pacer, { expiryMs, maxMs, maxRuns }, suspectedRate) {
  const wanted = Math.max(pacer.runs, (2 * MIN_CONFIRMED_BYTES) / suspectedRate);
  const runs = Math.min(
    wanted,
    CONFIRMATION.bytes / suspectedRate,
    (maxRuns - pacer.runs) * CONFIRMATION.shareOfRuns,
  );
  const ms = (maxMs - pacer.elapsedMs) * CONFIRMATION.shareOfTime;
  const points = [];
  for (let round = 0; round <= CONFIRMATION.rounds && pacer.runs < maxRuns; round++) {
    if (round > 0)
      await pacer.run({ runs: runs / CONFIRMATION.rounds, ms: ms / CONFIRMATION.rounds });
    await pacer.idle(Math.min(expiryMs * 1.1, ms / 2));
    await pacer.measure();
    points.push({ runs: pacer.runs, bytes: Number(memoryBreakdown().nativeBytes) });
    if (
      round > 0 &&
      points[round].bytes - points[round - 1].bytes <
        (suspectedRate / 3) * (pacer.runs - points[round - 1].runs)
    )
      return { rate: 0, isConfirmed: false };
  }
  const rate = steadyRate(points, MIN_CONFIRMED_BYTES);
  return { rate: rate || suspectedRate, isConfirmed: rate > 0 };
}

/**
 * @param {import('./pacer.js').Pacer} pacer After the screen.
 * @param {import('./options.js').Settings} settings
 * @param {boolean} isHeapFlat
 * @returns {Promise<PartGrowth>}
 */
async function measureParts(pacer, settings, isHeapFlat) {
  const rates = PART_NAMES.map((part) => [
    part,
    steadyRate(lastStretch(pacer.parts.curveOf(part)), MIN_BYTES[part]),
  ]);
  const growth = /** @type {PartGrowth['growth']} */ (Object.fromEntries(rates));
  // Beside a heap that grows faster, it is the heap's holder that has to be found.
  if (growth.native === 0 || (!isHeapFlat && growth.native < growth.heap + growth.buffers))
    return { growth, isNativeConfirmed: false };
  const { rate, isConfirmed } = await confirmNative(pacer, settings, growth.native);
  return { growth: { ...growth, native: rate }, isNativeConfirmed: isConfirmed };
}

module.exports = { measureParts };
