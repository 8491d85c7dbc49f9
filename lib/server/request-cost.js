'use strict';
// What requests hold while they are in flight. It runs in the server, once the verdict is in.
const { subscribe, unsubscribe } = require('node:diagnostics_channel');
const { heapRoomBytes, usedBytes } = require('../capture/memory.js');
const { sum } = require('../groups.js');
const { peakOfCall } = require('../hunt/measure-peak.js');
const { native } = require('../native/load.js');

/** @typedef {import('../types').LeakReport} LeakReport */

const REQUEST_START = 'http.server.request.start';
/**
 * Chance only ever adds, as when V8 compiles something, so the least try counts. They go on until
 * another is nearly as low.
 */
const TRIES = { least: 3, most: 10, agreeingFactor: 1.15 };
/** Less than this is not worth a census. */
const NOTABLE_BYTES = 2 ** 20;

/**
 * A quick request is over between two readings, so each also gets one as its answer ends.
 * @param {any} message
 */
function readAtEnd({ response }) {
  const { end } = response;
  /** @param {unknown[]} args */
  response.end = function (...args) {
    native.readPeak();
    return end.apply(this, args);
  };
}

/**
 * @param {LeakReport['excused']} excused
 * @returns {import('../types').RequestCost['afterAnswer']}
 */
function afterAnswerIn(excused) {
  const lifetimes = excused.flatMap(({ because }) => (because.code === 'expires' ? because : []));
  const bytes = sum(
    lifetimes.map(({ ceilingBytes, ms, perSecond = 1 }) => ceilingBytes / perSecond / (ms / 1000)),
  );
  return lifetimes.length > 0
    ? { bytes: Math.round(bytes), ms: Math.max(...lifetimes.map(({ ms }) => ms)) }
    : undefined;
}

/**
 * @param {(count: number) => Promise<unknown>} send
 * @returns {Promise<import('../types').Peak[]>} The least first.
 */
async function weighSingles(send) {
  const singles = [];
  while (singles.length < TRIES.most) {
    singles.push(await peakOfCall(() => send(1), { findsHolders: false }));
    const [least, next] = singles.sort((a, b) => a.bytes - b.bytes);
    if (singles.length >= TRIES.least && next.bytes <= TRIES.agreeingFactor * least.bytes) break;
  }
  return singles;
}

/**
 * @param {(count: number) => Promise<unknown>} send
 * @param {Pick<LeakReport, 'excused' | 'elapsedMs' | 'runs'> & { maxRuns?: number, concurrency: number, strings?: boolean, sourceMaps: string[] | false, limitBytes?: number }} order
 * @returns {Promise<Pick<LeakReport, 'peak' | 'request' | 'runs'>>}
 */
async function weighRequests(
  send,
  { excused, elapsedMs, runs, maxRuns = Infinity, concurrency, limitBytes, ...how },
) {
  if (runs + TRIES.most + concurrency > maxRuns) return { runs };
  subscribe(REQUEST_START, readAtEnd);
  try {
    const singles = await weighSingles(send);
    const [one] = singles;
    const restingBytes = usedBytes(native.collectGently());
    const roomBytes = limitBytes ? limitBytes - process.memoryUsage.rss() : heapRoomBytes();
    const all =
      one.bytes < NOTABLE_BYTES
        ? one
        : await peakOfCall(() => send(concurrency), { ...how, findsHolders: true });
    const afterAnswer = afterAnswerIn(excused);
    return {
      runs: runs + singles.length + (all === one ? 0 : concurrency),
      peak: {
        ...all,
        bytes: restingBytes + all.bytes,
        atMs: Math.round(elapsedMs),
        laterBytes: restingBytes,
      },
      request: {
        inFlightBytes: one.bytes,
        ...(afterAnswer && { afterAnswer }),
        mostAtOnce: Math.max(0, Math.floor(roomBytes / Math.max(1, one.bytes))),
        limitBytes: limitBytes ?? restingBytes + roomBytes,
        isLimitGiven: limitBytes !== undefined,
      },
    };
  } finally {
    unsubscribe(REQUEST_START, readAtEnd);
  }
}

module.exports = { weighRequests };
