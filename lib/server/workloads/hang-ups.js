'use strict';
// The three moments at which a client can hang up.
const { once } = require('node:events');
const { HUNG_UP } = require('../outcomes.js');

/** @typedef {import('./workload').Route} Route */
/** @typedef {import('../client.js').Answer} Answer */
/** @typedef {import('../client.js').Exchange} Exchange */

/**
 * A handler waits at several points, so the delays vary. Most are short, since a hunt needs
 * thousands.
 */
const DELAYS_MS = [0, 1, 0, 2, 0, 4, 0, 1, 0, 8, 0, 2, 20, 0, 1, 0, 60];
/**
 * How long to wait for an answer to begin. `afterSilence` is for a route that has never begun one.
 */
const PATIENCE_MS = { first: 3000, afterSilence: 20 };
const FIRST_CHUNK_MS = 20;
const FILLER = Buffer.alloc(64 * 1024, 'x');

/**
 * @param {Route} route
 * @param {Buffer | undefined} body
 * @returns {Route[]} One for each moment at which its client can hang up.
 */
function abortsOf(route, body) {
  const uploads = Boolean(body?.length) || ['POST', 'PUT', 'PATCH'].includes(route.method);
  /** @type {import('../../types').AbortKind[]} */
  const kinds = ['beforeAnswer', 'midAnswer', 'midUpload'];
  return kinds.slice(0, uploads ? 3 : 2).map((abort) => ({ ...route, abort }));
}

/** @type {(route: Route, body: Buffer | undefined) => Buffer | undefined} */
const uploadFor = ({ abort }, body) => (abort === 'midUpload' && !body?.length ? FILLER : body);

/**
 * @template Value
 * @param {number} ms
 * @param {Promise<Value>} promise
 * @returns {Promise<Value | undefined>}
 */
const within = (ms, promise) =>
  new Promise((resolve, reject) => {
    const timer = setTimeout(resolve, ms);
    promise.then(resolve, reject).finally(() => clearTimeout(timer));
  });

class HangUps {
  /** @type {Map<Route, { sent: number, ceilingMs: number, patienceMs: number, hasAnswered: boolean }>} */
  #learnt = new Map();

  /**
   * @param {Route} route
   * @param {Exchange} exchange
   * @param {Buffer | undefined} body
   * @returns {Promise<Answer | string>} The answer, if it had begun.
   */
  async perform(route, { upload, answer, hangUp }, body) {
    const learnt = this.#learnt.get(route) ?? {
      sent: 0,
      ceilingMs: Infinity,
      patienceMs: PATIENCE_MS.first,
      hasAnswered: false,
    };
    this.#learnt.set(route, learnt);
    const delayMs = Math.min(DELAYS_MS[learnt.sent++ % DELAYS_MS.length], learnt.ceilingMs);
    // Hanging up is an error for the stream that is cut.
    answer.then(
      (begun) => begun.body.on('error', () => {}),
      () => {},
    );
    try {
      await Promise.race([answer, send(upload, route, body)]);
      if (route.abort !== 'midAnswer') {
        const begun = await within(delayMs, answer);
        if (begun && delayMs > 0) learnt.ceilingMs = Math.min(learnt.ceilingMs, delayMs >> 1);
        return begun ?? HUNG_UP;
      }
      const begun = await within(learnt.patienceMs, answer);
      learnt.hasAnswered ||= Boolean(begun);
      learnt.patienceMs = learnt.hasAnswered ? PATIENCE_MS.first : PATIENCE_MS.afterSilence;
      if (begun) await within(FIRST_CHUNK_MS, once(begun.body, 'readable'));
      return begun ?? HUNG_UP;
    } finally {
      hangUp();
    }
  }
}

/**
 * Resolves once all that is to be sent has left.
 * @param {Exchange['upload']} upload
 * @param {Route} route
 * @param {Buffer | undefined} body
 * @returns {Promise<unknown>}
 */
function send(upload, { abort }, body) {
  if (body && abort === 'midUpload')
    return new Promise((resolve) => upload.write(body.subarray(0, body.length >> 1), resolve));
  if (upload.writable) return new Promise((resolve) => upload.end(body, () => resolve(undefined)));
  // An HTTP/2 request without a body has ended at once, and leaves when its session is connected.
  return 'pending' in upload && upload.pending ? once(upload, 'ready') : Promise.resolve();
}

module.exports = { HangUps, abortsOf, uploadFor };
