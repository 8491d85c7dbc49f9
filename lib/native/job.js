'use strict';
// Waits for native work on the thread pool, passing progress out and cancellation in.
const { clearInterval, setInterval } = require('node:timers');
const { rebuild, throwIfAborted } = require('../errors.js');
const { is } = require('../options.js');
const { native } = require('./load.js');

const POLL_MS = 100;

const JOB_RULES = { signal: is.signal, onProgress: is.function };

/**
 * @template T
 * @param {import('../types').JobOptions} options
 * @param {(progress: import('./binding').Handle<'progress'>) => Promise<T>} start
 * @param {string} [subject] Goes before the message of an error.
 * @returns {Promise<T>}
 */
async function runJob({ signal, onProgress }, start, subject) {
  throwIfAborted(signal);
  const progress = native.createProgress();
  const cancel = () => native.cancel(progress);
  /** @type {unknown[]} */
  const thrownByListener = [];
  const report = () => {
    try {
      onProgress?.(native.readProgress(progress));
    } catch (error) {
      thrownByListener.push(error);
      cancel();
    }
  };
  signal?.addEventListener('abort', cancel);
  const timer = onProgress && setInterval(report, POLL_MS);
  try {
    const work = start(progress);
    report();
    return await work;
  } catch (error) {
    throwIfAborted(signal);
    throw thrownByListener.length > 0 ? thrownByListener[0] : rebuild(error, subject);
  } finally {
    clearInterval(timer);
    signal?.removeEventListener('abort', cancel);
  }
}

module.exports = { JOB_RULES, runJob };
