'use strict';
// Requests to some routes in turn, which are either finished or hung up on.
const { finished } = require('node:stream/promises');
const { codedError, isCoded, messageOf } = require('../../errors.js');
const { runInLanes } = require('../../hunt/lanes.js');
const { urlWithoutData } = require('../../privacy/urls.js');
const { describeStatuses, remedyForErrors } = require('../../text/traffic-text.js');
const { TRAFFIC } = require('../policy.js');
const { createClient } = require('../client.js');
const { missOf } = require('../outcomes.js');
const { fillIn } = require('../placeholder.js');
const { Tally, statusesOf } = require('../tally.js');
const { HangUps, uploadFor } = require('./hang-ups.js');

/** @typedef {import('./workload').Route} Route */
/** @typedef {import('./workload').Workload} Workload */
/** @typedef {Pick<import('../client.js').Answer, 'status' | 'headers'>} Answer */

/** @implements {Workload} */
class Requests {
  #routes;
  #setting;
  #client;
  #tally = new Tally();
  #hangUps = new HangUps();
  #next = 0;
  #errorsInARow = 0;
  #isClosed = false;

  /**
   * @param {Route[]} routes All with `abort`, or none.
   * @param {import('./workload').Setting} setting
   */
  constructor(routes, setting) {
    this.#routes = routes;
    this.#setting = setting;
    const { isHttp2, url } = setting;
    this.#client = createClient(fillIn(url, 0), { isHttp2, keepAlive: !routes[0].abort });
  }

  /**
   * @param {Route} route
   * @param {number} i
   * @returns {Promise<Answer | string>}
   */
  async #exchange(route, i) {
    const { timeoutMs, body: given } = this.#setting;
    const { method } = route;
    const url = fillIn(route.url, i);
    const headers = Object.fromEntries(
      Object.entries(this.#setting.headers).map(([name, value]) => [name, fillIn(value, i)]),
    );
    // Latin-1 leaves every other byte as it is.
    const body = uploadFor(
      route,
      given && Buffer.from(fillIn(given.toString('latin1'), i), 'latin1'),
    );
    if (body) headers['content-length'] = String(body.length);
    const exchange = this.#client.open({ method, url, headers });
    const complete = async () => {
      if (exchange.upload.writable) exchange.upload.end(body);
      const answer = await exchange.answer;
      await finished(answer.body.resume(), { writable: false });
      return answer;
    };
    /** @type {NodeJS.Timeout | undefined} */
    let timer;
    /** @type {Promise<never>} */
    const late = new Promise((_, reject) => {
      timer = setTimeout(() => {
        reject(
          codedError(
            'SERVER_TIMEOUT',
            `${method} ${urlWithoutData(url)} got no complete answer within ${timeoutMs} ms. If the route is just slow, raise --request-timeout. If its answer never ends, as with server-sent events, pass --abort.`,
          ),
        );
        exchange.hangUp();
      }, timeoutMs);
    });
    const work = route.abort ? this.#hangUps.perform(route, exchange, body) : complete();
    return Promise.race([work, late]).finally(() => clearTimeout(timer));
  }

  /**
   * @param {Route} route
   * @param {number} i
   */
  async #sendOne(route, i) {
    const answer = await this.#exchange(route, i).catch((error) => {
      if (isCoded(error) || this.#isClosed) throw error;
      return String(error.code ?? messageOf(error));
    });
    const [outcome, location] =
      typeof answer === 'string' ? [answer] : [String(answer.status), answer.headers.location];
    const miss = missOf(outcome, this.#setting.expected);
    this.#tally.add(route, [{ outcome, miss, location }]);
    this.#errorsInARow = miss === 'errors' ? this.#errorsInARow + 1 : 0;
    const { atFirst, inARow } = TRAFFIC.mostErrors;
    const isFirst = this.#errorsInARow === atFirst && this.#hasOnlyErrors();
    if (isFirst || this.#errorsInARow >= inARow) throw this.#onlyErrors();
  }

  #hasOnlyErrors = () => this.#tally.parts.every(({ errors, sent }) => errors === sent);

  #onlyErrors() {
    const [{ method, url }, ...others] = this.#routes;
    const statuses = statusesOf(this.#tally.parts);
    return codedError(
      'SERVER_ERRORS',
      `The server answers ${method} ${urlWithoutData(url)}${others.length > 0 ? ' and the other routes' : ''} only with errors (${describeStatuses(statuses)}). ${remedyForErrors(statuses)}`,
    );
  }

  /**
   * @param {number} count
   * @param {Route[]} routes
   */
  async send(count, routes = this.#routes) {
    const { concurrency, server } = this.#setting;
    const first = this.#next;
    this.#next += count;
    await runInLanes(first, count, concurrency, (i) => this.#sendOne(routes[i % routes.length], i));
    // A client that hangs up does not wait for the server.
    if (routes[0].abort) await server.settle();
    return count;
  }

  /** @type {Workload['finish']} */
  async finish() {
    if (this.#hasOnlyErrors()) throw this.#onlyErrors();
    return { kind: this.#routes[0].abort ? 'aborts' : 'requests', parts: this.#tally.parts };
  }

  close() {
    this.#isClosed = true;
    this.#client.close();
  }
}

module.exports = { Requests };
