'use strict';
// A server that has been started for one hunt: who listens, what it has served, and who does the
// work.
const net = require('node:net');
const { setTimeout: sleep } = require('node:timers/promises');
const { codedError, isCoded, rebuild, throwIfAborted } = require('../errors.js');
const { sum } = require('../groups.js');
const { fillIn } = require('./placeholder.js');
const { ServerProcess } = require('./server-process.js');
const { statusesOf } = require('./tally.js');

/** @typedef {import('./server-process.js').Agent} Agent */
/** @typedef {import('./served.js').Served} Served */

const POLL_MS = 50;
/**
 * Once the port answers, an agent has this long to report that its process is the one that listens.
 */
const ANNOUNCE_MS = 3000;
/** How long a server's end may take to show, after its connections have broken. */
const ENDING_MS = 500;
const RELEASE_MS = 5000;
/** Requests that stay open for this long are meant to, as streams of events are. */
const SETTLE_MS = 1000;

/** @param {string} url */
function addressOf(url) {
  const { hostname, port, protocol } = new URL(fillIn(url, 0));
  return {
    host: hostname.replace(/^\[|\]$/g, ''),
    port: Number(port || (protocol === 'https:' ? 443 : 80)),
  };
}

/**
 * @param {{ host: string, port: number }} address
 * @returns {Promise<boolean>}
 */
const answers = (address) =>
  new Promise((resolve) => {
    const socket = net.connect({ ...address, timeout: 1000 });
    socket
      .on('connect', () => resolve(!!socket.destroy()))
      .on('timeout', () => resolve(!socket.destroy()))
      .on('error', () => resolve(false));
  });

class RunningServer {
  #address;
  #timeoutMs;
  #hasStarted = false;
  /** How many requests were still open after the last batch. */
  #lingering = 0;
  /** @type {Map<Agent, Served>} It keeps the counts of agents that have ended. */
  #served = new Map();
  /** @type {Agent | undefined} The one thread that is left to listen. */
  listener;
  process = new ServerProcess();

  /**
   * @param {string} url
   * @param {number} timeoutMs For a thread that does not answer.
   */
  constructor(url, timeoutMs) {
    this.#address = addressOf(url);
    this.#timeoutMs = timeoutMs;
  }

  /**
   * @param {string[]} command
   * @param {import('./channel.js').Handlers} handlers
   * @param {{ startTimeoutMs: number, signal: AbortSignal }} limits
   */
  async start(command, handlers, limits) {
    const { port } = this.#address;
    if (await answers(this.#address)) {
      throw codedError(
        'PORT_IN_USE',
        `Something already answers on port ${port}. heapline has to start the server itself: stop the other one, or use another port.`,
      );
    }
    this.#hasStarted = true;
    await this.process.start(command, port, handlers);
    return (this.listener = await this.#waitForListener(limits));
  }

  /** @param {{ startTimeoutMs: number, signal: AbortSignal }} limits */
  async #waitForListener({ startTimeoutMs, signal }) {
    const { host, port } = this.#address;
    let answeredMs = Infinity;
    const endMs = performance.now() + startTimeoutMs;
    for (; performance.now() < endMs; await sleep(POLL_MS)) {
      throwIfAborted(signal);
      if (await answers(this.#address)) answeredMs = Math.min(answeredMs, performance.now());
      const listener = this.process.agents.find(({ listens }) => listens);
      if (listener && answeredMs < Infinity) return listener;
      if (performance.now() - answeredMs > ANNOUNCE_MS) {
        throw codedError(
          'SERVER_NOT_PROFILED',
          `Port ${port} answers, but not from a Node process that this command started. Start the server directly, outside any container or proxy, and let NODE_OPTIONS reach it.`,
        );
      }
      if (!this.process.isRunning)
        throw codedError(
          'SERVER_CRASHED',
          `The server ${this.process.ending} before it listened on port ${port}.`,
        );
    }
    const others = [...new Set(this.process.agents.flatMap(({ otherPort }) => otherPort ?? []))];
    const found =
      others.length > 0
        ? `It listens on port ${others.join(', ')}: check the host and port of --url.`
        : 'If it is just slow to start, raise --start-timeout.';
    throw codedError(
      'SERVER_NOT_LISTENING',
      `The server did not answer on ${host}:${port} within ${startTimeoutMs} ms. ${found}`,
    );
  }

  /**
   * Has every other thread or process stop listening, so that the listener gets all requests. It is
   * called before each batch, since cluster workers can come up at any time.
   */
  async standOthersDown() {
    for (const other of this.process.agents) {
      if (!other.listens || other === this.listener || other.hasStoodDown) continue;
      other.hasStoodDown = true;
      await other.channel.call('standDown').catch(() => {});
    }
  }

  /** @returns {Promise<Served>} By all of its threads and processes. */
  async served() {
    const blocked = () =>
      codedError(
        'SERVER_TIMEOUT',
        `The server's event loop has been blocked for ${this.#timeoutMs} ms. If it is just slow, raise --request-timeout.`,
      );
    for (const agent of this.process.agents.filter((one) => one.serves || one === this.listener)) {
      try {
        this.#served.set(agent, await agent.channel.callWithin(this.#timeoutMs, 'served', blocked));
      } catch (error) {
        if (agent === this.listener || !isCoded(error, 'SERVER_CRASHED')) throw error;
      }
    }
    const all = [...this.#served.values()];
    return {
      started: sum(all.map(({ started }) => started)),
      statuses: statusesOf(all),
      endedInAnswer: sum(all.map(({ endedInAnswer }) => endedInAnswer)),
    };
  }

  /**
   * Waits until the server has dealt with what it has taken, for clients that do not wait
   * themselves.
   */
  async settle() {
    let before = { started: 0, open: 0, atMs: performance.now() };
    for (; ; await sleep(1)) {
      const served = await this.served();
      const { started } = served;
      const open = started - sum(Object.values(served.statuses));
      if (started !== before.started || open !== before.open)
        before = { started, open, atMs: performance.now() };
      if (open <= this.#lingering || performance.now() - before.atMs > SETTLE_MS) {
        this.#lingering = open;
        return served;
      }
    }
  }

  /**
   * Adds what the user needs to find the cause: how the server ended, and what it printed.
   * @param {unknown} error
   */
  async explain(error) {
    if (!isCoded(error) || !/_(SERVER|SCENARIO|LOAD)_/.test(error.code)) return error;
    await sleep(ENDING_MS);
    const { agents, ending, output } = this.process;
    if (this.listener && !agents.includes(this.listener))
      return codedError(
        'SERVER_CRASHED',
        `The server ${ending ?? 'process ended'} in mid-hunt.${output}`,
      );
    return error.code.includes('_SERVER_')
      ? rebuild({ code: error.code, message: error.message + output })
      : error;
  }

  async stop() {
    await this.process.stop();
    // A process that is killed closes its sockets one by one, and the next start needs the port.
    const endMs = performance.now() + (this.#hasStarted ? RELEASE_MS : 0);
    while (performance.now() < endMs && (await answers(this.#address))) await sleep(POLL_MS);
  }
}

module.exports = { RunningServer };
