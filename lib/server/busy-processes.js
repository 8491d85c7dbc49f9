'use strict';
// Which of the server's other processes work while it has requests. The listener may hand them its
// sockets, or the requests, or only a part of the job, so they are recognised by the processor time
// that they use.
const { groupBy } = require('../groups.js');
const { TRAFFIC } = require('./policy.js');

/** @typedef {import('./server-process.js').Agent} Agent */

/** How long to wait for an answer. A launcher that is blocked in `spawnSync` never gives one. */
const ANSWER_MS = 2000;

class BusyProcesses {
  #server;
  /** @type {Map<Agent, number | undefined>} */
  #atStart = new Map();
  /** @type {string[]} */
  notes = [];

  /** @param {import('./running-server.js').RunningServer} server */
  constructor(server) {
    this.#server = server;
  }

  async #read() {
    const others = this.#server.process.agents.filter(
      (one) => one !== this.#server.listener && one.threadId === 0 && !one.hasStoodDown,
    );
    /** @type {(number | undefined)[]} */
    const times = await Promise.all(
      others.map(({ channel }) =>
        channel.callWithin(ANSWER_MS, 'processorMs', Error).catch(() => undefined),
      ),
    );
    return new Map(others.map((agent, at) => [agent, times[at]]));
  }

  async begin() {
    this.#atStart = await this.#read();
  }

  /**
   * @param {number} runs Since `begin()`.
   * @returns {Promise<{ agent: Agent, alike: number }[]>} The busiest process of each script.
   */
  async find(runs) {
    const { ms, msPerRun } = TRAFFIC.busyProcess;
    const busy = [];
    for (const [agent, timeMs] of await this.#read()) {
      if (timeMs === undefined && this.#server.process.agents.includes(agent))
        this.notes.push(
          `Process ${agent.pid} was not looked into, since its event loop is blocked.`,
        );
      const workMs = Number(timeMs) - (this.#atStart.get(agent) ?? 0);
      if (workMs >= Math.max(ms, msPerRun * runs)) busy.push({ agent, workMs });
    }
    busy.sort((a, b) => b.workMs - a.workMs);
    return [...groupBy(busy, ({ agent }) => agent.script).values()].map((some) => ({
      agent: some[0].agent,
      alike: some.length,
    }));
  }
}

module.exports = { BusyProcesses };
