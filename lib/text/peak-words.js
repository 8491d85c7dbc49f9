'use strict';
// Sentences on a peak. The report page uses this file too.
const { describeThread } = require('./finding-lines.js');
const { bytes, count, duration } = require('./units.js');

/** @typedef {import('../types').LeakReport} LeakReport */

/** A peak is told if it is this much above what stays, by both measures. */
const WELL_ABOVE = { factor: 1.5, bytes: 16 * 2 ** 20 };
/** Every request holds a socket and its buffers, which is no news. */
const NOTABLE_REQUEST_BYTES = 64 * 1024;

/** @param {Pick<LeakReport, 'peak'>} report */
const isOverLimit = ({ peak }) => peak !== undefined && peak.bytes > Number(peak.limitBytes);

/** @param {Pick<LeakReport, 'peak' | 'because'>} report */
const isAboutPeak = (report) => isOverLimit(report) || report.because?.code === 'accumulates';

/** @param {Pick<LeakReport, 'peak' | 'leaks'>} report A leak that went on to the end is its own peak. */
function isWellAbove({ peak, leaks }) {
  const stays = peak?.laterBytes ?? (leaks.length > 0 ? Infinity : WELL_ABOVE.bytes);
  const ownBytes = (peak?.bytes ?? 0) - (peak?.otherThreadsBytes ?? 0);
  return ownBytes >= Math.max(WELL_ABOVE.factor * stays, stays + WELL_ABOVE.bytes);
}

/** @param {import('../types').Peak} peak */
function describePeak({
  bytes: all,
  estimatedBytes = 0,
  atMs,
  garbageBytes,
  laterBytes,
  limitBytes,
  thread,
  otherThreadsBytes,
}) {
  const where =
    thread && `${bytes(all - (otherThreadsBytes ?? 0))} of it in ${describeThread(thread)}`;
  return [
    `The peak was ${bytes(all)}, after ${duration(atMs)}${where ? `, with ${where}` : ''}.`,
    estimatedBytes >= all / 8 &&
      `That is an estimate: the most that was measured is ${bytes(all - estimatedBytes)}.`,
    limitBytes !== undefined && `The limit is ${bytes(limitBytes)}.`,
    garbageBytes >= all / 20 && `Another ${bytes(garbageBytes)} waited for a collection.`,
    laterBytes !== undefined &&
      laterBytes < all / WELL_ABOVE.factor &&
      `It fell to ${bytes(laterBytes)}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** @param {Pick<LeakReport, 'request' | 'unit'>} report */
function describeRequest({ request, unit }) {
  if (!request) return '';
  const { inFlightBytes, afterAnswer, mostAtOnce, limitBytes, isLimitGiven } = request;
  if (inFlightBytes < NOTABLE_REQUEST_BYTES && !afterAnswer && !isLimitGiven) return '';
  const after = afterAnswer
    ? `, and ${bytes(afterAnswer.bytes)} for ${duration(afterAnswer.ms)} after its answer`
    : '';
  const limit = isLimitGiven ? bytes(limitBytes) : `The heap's limit of ${bytes(limitBytes)}`;
  return `A ${unit} holds ${bytes(inFlightBytes)} while it is in flight${after}. ${limit} has room for about ${count(Number(mostAtOnce.toPrecision(2)))} in flight at once, without their garbage.`;
}

module.exports = { describePeak, describeRequest, isAboutPeak, isOverLimit, isWellAbove };
