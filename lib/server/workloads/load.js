'use strict';
// The user's own load command. A hunt measures between short batches, so the command is paused
// there, and is started again whenever it has ended. The server counts the requests.
const { spawn } = require('node:child_process');
const { setTimeout: sleep } = require('node:timers/promises');
const { codedError } = require('../../errors.js');
const { OutputTail } = require('../output-tail.js');
const { fillIn } = require('../placeholder.js');
const { ServedTally } = require('./served-tally.js');

/** @typedef {import('./workload').Workload} Workload */

const POLL_MS = 2;
/** After a pause this long, a command may fail through no fault of its own: its timeouts run on. */
const LONG_PAUSE_MS = 500;
/** Windows has no signal that pauses, so each batch there is a whole run of the command. */
const CAN_PAUSE = process.platform !== 'win32';
/**
 * A shell script that reads process group ids from its stdin, and kills the last one when this
 * process ends and so closes the pipe. Otherwise a paused load command would stay for ever.
 */
const GUARDIAN = 'while read line; do group=$line; done; [ -z "$group" ] || kill -KILL "-$group"';

/** One run of the command. */
class Invocation {
  /** @type {string | undefined} How it ended, once it has. */
  ending;
  hasFailed = false;
  longestPauseMs = 0;
  output = new OutputTail();
  #child;
  #pausedAtMs = Infinity;

  /**
   * @param {string} command
   * @param {number} startedBefore The server's count of requests.
   */
  constructor(command, startedBefore) {
    this.startedBefore = startedBefore;
    this.#child = spawn(command, {
      shell: true,
      stdio: ['ignore', 'pipe', 'pipe'],
      detached: CAN_PAUSE,
    });
    this.pid = this.#child.pid;
    this.output.follow(this.#child);
    this.#child.on('error', (error) => (this.ending = `could not start (${error.message})`));
    this.#child.on('close', (status, signal) => {
      this.hasFailed = status !== 0;
      this.ending ??= signal ? `was ended by ${signal}` : `exited with status ${status}`;
    });
  }

  /** @param {NodeJS.Signals} signal */
  signal(signal) {
    try {
      if (this.pid && !this.ending) process.kill(CAN_PAUSE ? -this.pid : this.pid, signal);
    } catch {
      // It has just ended.
    }
  }

  pause() {
    this.#pausedAtMs = performance.now();
    this.signal('SIGSTOP');
  }

  resume() {
    this.longestPauseMs = Math.max(this.longestPauseMs, performance.now() - this.#pausedAtMs);
    this.signal('SIGCONT');
  }
}

/** @implements {Workload} */
class Load {
  isExternal = true;
  #command;
  #setting;
  #tally;
  #invocations = 0;
  #counted = 0;
  #isClosed = false;
  /** @type {Invocation | undefined} */
  #current;
  #guardian = CAN_PAUSE
    ? spawn('sh', ['-c', GUARDIAN], { stdio: ['pipe', 'ignore', 'ignore'], detached: true })
    : undefined;

  /**
   * @param {string} command
   * @param {import('./workload').Setting} setting
   */
  constructor(command, setting) {
    this.#command = command;
    this.#setting = setting;
    this.#tally = new ServedTally(setting.expected);
    this.#guardian?.stdin.on('error', () => {});
  }

  /** @param {string} problem */
  #failure = (problem) =>
    codedError('LOAD_FAILED', `The load command ${problem}${this.#current?.output}`);

  /** @param {Invocation} ended */
  async #check({ ending, hasFailed, longestPauseMs, startedBefore }) {
    this.#guardian?.stdin.write('\n');
    if (hasFailed && longestPauseMs < LONG_PAUSE_MS)
      throw this.#failure(`${ending}. Mend it, or add \`|| true\` if it is meant to fail.`);
    if ((await this.#setting.server.served()).started === startedBefore)
      throw this.#failure(
        `${ending}, and no HTTP request of its has reached ${new URL(this.#setting.url).host}. Check the address in it.`,
      );
  }

  /** @param {number} count */
  async send(count) {
    const { server, timeoutMs } = this.#setting;
    if (CAN_PAUSE) this.#current?.resume();
    let [started, progressMs] = [this.#counted, performance.now()];
    const isDone = () => started >= this.#counted + count && (CAN_PAUSE || this.#current?.ending);
    while (!isDone() && !this.#isClosed) {
      if (this.#current?.ending) await this.#check(this.#current);
      if (this.#current?.ending || !this.#current) {
        ({ started } = await server.served());
        this.#current = new Invocation(fillIn(this.#command, this.#invocations++), started);
        this.#guardian?.stdin.write(`${this.#current.pid ?? ''}\n`);
      }
      await sleep(POLL_MS);
      const before = started;
      ({ started } = await server.served());
      if (started > before) progressMs = performance.now();
      if (performance.now() - progressMs > timeoutMs)
        throw this.#failure(
          `has sent no request for ${timeoutMs} ms. Only HTTP requests and upgrades are counted, so use --scenario for messages on an open socket. If it is just slow, raise --request-timeout.`,
        );
    }
    if (CAN_PAUSE) this.#current?.pause();
    const served = await server.settle();
    this.#tally.update(served);
    const made = served.started - this.#counted;
    this.#counted = served.started;
    return made;
  }

  /** @type {Workload['finish']} */
  finish = async () => ({ kind: 'load', parts: this.#tally.parts });

  close() {
    this.#isClosed = true;
    this.#current?.signal('SIGKILL');
    this.#guardian?.stdin.end('\n');
  }
}

module.exports = { Load };
