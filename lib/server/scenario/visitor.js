'use strict';
// One visitor of a scenario: its cookies, its `fetch` and `WebSocket`, and what those were
// answered.
const { setTimeout: sleep } = require('node:timers/promises');
const { default: withCookies } = require('fetch-cookie');
const { WebSocket } = require('ws');
const { shortPath } = require('../../text/terminal.js');
const { MAX_HEADER_BYTES, TLS } = require('../client.js');
const { HUNG_UP, missOf } = require('../outcomes.js');
const { fetchHop } = require('./client-fetch.js');
const { placeIn } = require('./failure.js');

/** @typedef {import('../tally.js').Answer & { line: string, method: string }} Answer */
/** @typedef {import('./runner.js').Setting & { client: import('../client.js').Client, answers: Answer[] }} Means */

/** How long a body that nobody reads, or a socket that is closing, may take after its run. */
const LINGER_MS = 1000;

/**
 * A copy that calls `onRead` if one of the named properties is read.
 * @param {Response} response
 * @param {string[]} names
 * @param {() => void} onRead
 */
function watchReads(response, names, onRead) {
  const copy = new Response(response.body, response);
  for (const name of /** @type {const} */ (['status', 'ok', 'redirected', 'url']))
    Object.defineProperty(copy, name, {
      get() {
        if (names.includes(name)) onRead();
        return response[name];
      },
    });
  return copy;
}

class Visitor {
  #means;
  #jar;
  /**
   * What this run has left open.
   * @type {Set<{ ended: Promise<unknown>, end: () => void, hangUp: () => void }>}
   */
  #open = new Set();
  /** @type {import('./failure.js').Place | undefined} */
  lastCall;

  /** @param {Means} means */
  constructor(means, jar = new withCookies.toughCookie.CookieJar(), inherited = {}) {
    this.#means = means;
    this.#jar = jar;
    /** @type {import('../../types').ScenarioContext} */
    this.context = { ...inherited, url: means.url, fetch: this.#fetch, WebSocket: this.#sockets() };
  }

  /** @returns {Visitor} */
  clone = () => new Visitor(this.#means, this.#jar.cloneSync(), this.context);

  /** @param {string} method */
  #noteCall(method) {
    const place = (this.lastCall = placeIn(new Error().stack, this.#means.file));
    const line = place ? `${shortPath(place.file)}:${place.line}` : shortPath(this.#means.file);
    /** @type {(outcome: string) => Answer} */
    return (outcome) => {
      const answer = { line, method, outcome, miss: missOf(outcome, this.#means.expected) };
      this.#means.answers.push(answer);
      return answer;
    };
  }

  /** @param {{ ended: Promise<unknown>, end: () => void, hangUp: () => void }} connection */
  #follow(connection) {
    this.#open.add(connection);
    void connection.ended.then(() => this.#open.delete(connection));
  }

  /** @param {URL} url */
  #isOurs = (url) => url.host === new URL(this.#means.url).host;

  /**
   * @param {Request} request
   * @param {AbortSignal} signal
   */
  async #hop(request, signal) {
    // Another host, such as one for logins, has its certificate checked as usual.
    if (!this.#isOurs(new URL(request.url))) return fetch(request);
    const { client, headers } = this.#means;
    const { response, ended, hangUp } = await fetchHop(client, request, signal, headers);
    const isEndless = /event-stream/.test(String(response.headers.get('content-type')));
    this.#follow({ ended, hangUp, end: () => (isEndless || response.bodyUsed) && hangUp() });
    return response;
  }

  /** @type {typeof fetch} */
  #fetch = async (input, init = {}) => {
    const target = input instanceof Request ? input : new URL(input, this.#means.url).href;
    const given = input instanceof Request ? input : undefined;
    const signal = init.signal ?? given?.signal ?? new AbortController().signal;
    const method = (init.method ?? given?.method ?? 'GET').toUpperCase();
    const note = this.#noteCall(method);
    /** @type {Response | undefined} */
    let first;
    /** @type {typeof fetch} */
    const hop = async (...args) => {
      const response = await this.#hop(new Request(...args), signal);
      first ??= response;
      return response;
    };
    let response;
    try {
      response = await withCookies(hop, this.#jar)(target, init);
    } catch (error) {
      const { cause, name } = /** @type {any} */ (error);
      note(signal.aborted ? HUNG_UP : String(cause?.code ?? name));
      throw error;
    }
    // A page that sends its visitor elsewhere and changes nothing, as a login wall does.
    const isTurnedAway =
      response !== first && method === 'GET' && first?.headers.getSetCookie().length === 0;
    const answer = note(String((isTurnedAway ? first : response)?.status));
    answer.location = first?.headers.get('location') ?? undefined;
    // If the scenario reads the status or the redirect and carries on, it expected that answer,
    // which then does not count as a miss.
    return watchReads(response, isTurnedAway ? ['redirected', 'url'] : ['status', 'ok'], () => {
      answer.miss = undefined;
    });
  };

  #sockets() {
    const visitor = this;
    return class extends WebSocket {
      /**
       * @param {string | URL} address
       * @param {string | string[]} [protocols]
       */
      constructor(address, protocols) {
        const url = new URL(address, visitor.#means.url);
        const cookie = visitor.#jar.getCookieStringSync(url.href.replace(/^ws/, 'http'));
        super(url, protocols, {
          ...(visitor.#isOurs(url) && { ...TLS, maxHeaderSize: MAX_HEADER_BYTES }),
          headers: {
            ...(visitor.#isOurs(url) && visitor.#means.headers),
            ...(cookie && { cookie }),
          },
        });
        const note = visitor.#noteCall('GET');
        this.once('upgrade', () => (note('101').miss = undefined));
        visitor.#follow({
          ended: new Promise((resolve) => this.once('close', resolve)),
          // To close one that is still connecting is an error.
          end: () => this.on('error', () => {}).close(),
          hangUp: () => this.terminate(),
        });
      }
    };
  }

  /** What is open now stays so, as a connection from setup should. */
  keepOpen() {
    this.#open.clear();
  }

  /** Closes what a run has left open, or the server would seem to leak it. */
  async leave() {
    const open = [...this.#open];
    if (open.length === 0) return;
    for (const { end } of open) end();
    const waiting = new AbortController();
    await Promise.race([
      Promise.all(open.map(({ ended }) => ended)),
      sleep(LINGER_MS, undefined, waiting).catch(() => {}),
    ]);
    waiting.abort();
    for (const { hangUp } of this.#open) hangUp();
  }
}

module.exports = { Visitor };
