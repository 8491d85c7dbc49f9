'use strict';
// The user's scenario. It runs in a process of its own, so that nothing it prints, throws or leaves
// open can disturb the command.
const { spawn, spawnSync } = require('node:child_process');
const { setTimeout: sleep } = require('node:timers/promises');
const { codedError, isCoded } = require('../../errors.js');
const { count: formatCount } = require('../../text/units.js');
const { Channel } = require('../channel.js');
const { Tally } = require('../tally.js');
const { ServedTally } = require('./served-tally.js');

/** @typedef {import('./workload').Workload} Workload */

const PING_MS = 1000;
/** With more connections open at the end, the scenario most likely forgets to close them. */
const MOST_OPEN = 200;

/** @implements {Workload} */
class Scenario {
  #file;
  #setting;
  #child;
  #channel;
  #tally = new Tally();
  #servedTally;
  #hasStarted = false;
  #runs = 0;
  /**
   * The count of socket writes and served requests so far, and the run at which it last rose. It
   * shows whether the scenario has stopped sending anything.
   */
  #activity = { signs: 0, atRun: 0 };

  /**
   * @param {string} file
   * @param {import('./workload').Setting} setting
   */
  constructor(file, setting) {
    this.#file = file;
    this.#setting = setting;
    this.#servedTally = new ServedTally(setting.expected);
    // What it prints goes to stderr, since stdout is the report's.
    this.#child = spawn(process.execPath, [require.resolve('../scenario/runner.js')], {
      stdio: ['ignore', 2, 2, 'pipe'],
    });
    this.#channel = new Channel(
      /** @type {import('node:net').Socket} */ (this.#child.stdio[3]),
      {},
    );
  }

  /** @param {unknown} error */
  #explain(error) {
    if (isCoded(error, 'SERVER_CRASHED'))
      return codedError(
        'SCENARIO_FAILED',
        `${this.#file} ended its process. Remove process.exit().`,
      );
    if (!isCoded(error, 'SCENARIO_FAILED') || this.#hasStarted) return error;
    // The error of an ES module that cannot be parsed has no line, and Node's own check has it.
    const { status, stderr } = spawnSync(process.execPath, ['--check', this.#file]);
    if (status === 0) return error;
    const excerpt = String(stderr).split(/\n\s+at /)[0];
    return codedError('SCENARIO_FAILED', `The scenario cannot be parsed.\n${excerpt}`);
  }

  /**
   * @param {string} method
   * @param {unknown} [value]
   * @returns {Promise<import('../scenario/runner.js').Progress>}
   */
  async #call(method, value) {
    const { timeoutMs } = this.#setting;
    const answer = this.#channel.call(method, value);
    const blocked = () =>
      codedError(
        'SCENARIO_FAILED',
        `${this.#file} has not let its event loop turn for ${timeoutMs} ms. Look for an endless loop, or raise --request-timeout.`,
      );
    try {
      for (;;) {
        const progress = await Promise.race([answer, sleep(PING_MS, undefined, { ref: false })]);
        if (!progress) {
          await this.#channel.callWithin(timeoutMs, 'ping', blocked);
          continue;
        }
        for (const { line, method, ...one } of progress.answers)
          this.#tally.add({ line, method }, [one]);
        return progress;
      }
    } catch (error) {
      throw this.#explain(error);
    }
  }

  /** @param {number} count */
  async send(count) {
    const { server, body: _, ...setting } = this.#setting;
    if (!this.#hasStarted) await this.#call('start', { ...setting, file: this.#file });
    this.#hasStarted = true;
    const { writes } = await this.#call('run', { first: this.#runs, count });
    this.#runs += count;
    const served = await server.settle();
    this.#servedTally.update(served);
    const signs = writes + served.started;
    if (signs > this.#activity.signs) this.#activity = { signs, atRun: this.#runs };
    return count;
  }

  /** @type {Workload['finish']} */
  async finish() {
    const { openConnections } = await this.#call('finish');
    const own = this.#tally.parts;
    const note = `The scenario left ${formatCount(openConnections)} connections open, and a server has to keep something for each. If that is not meant, close them in run().`;
    return {
      kind: 'scenario',
      parts: own.length > 0 ? own : this.#servedTally.parts,
      ...(this.#activity.atRun < this.#runs / 2 && { isIdle: true }),
      notes: openConnections > MOST_OPEN ? [note] : [],
    };
  }

  close() {
    this.#child.kill('SIGKILL');
  }
}

module.exports = { Scenario };
