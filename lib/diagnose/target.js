'use strict';
// An armed process that is being observed. See src/capture/looks/observation.h for the other side.
const { once } = require('node:events');
const { shortageOfDescriptors } = require('../attach/checks.js');
const { statusOf } = require('../attach/proc.js');
const { askProcess, connectTo } = require('../attach/control-client.js');
const { codedError, isCoded, throwIfAborted } = require('../errors.js');

/**
 * A thread that has ended is left out, and one that is blocked in native code has no `memory`.
 * @typedef {import('../observe/readings.js').ProcessMemory
 *   & { threads: { threadId: number, memory?: import('../observe/readings.js').ThreadMemory }[] }} MemoryReading
 */

const NEWLINE = 10;

class Target {
  #signal;
  /** @type {import('node:net').Socket | undefined} The observation lasts as long as this does. */
  #lease;

  /**
   * @param {number} pid
   * @param {AbortSignal} signal
   */
  constructor(pid, signal) {
    this.pid = pid;
    this.#signal = signal;
  }

  /** @param {Buffer | undefined} answer */
  #parse(answer) {
    throwIfAborted(this.#signal);
    const end = answer?.indexOf(NEWLINE) ?? -1;
    if (!answer || end < 0) throw this.#explainSilence();
    const head = JSON.parse(answer.toString('utf8', 0, end));
    if (head.code)
      throw (
        (head.code === 'CAPTURE_FAILED' && this.#lackOfDescriptors()) ||
        codedError(head.code, `Process ${this.pid}: ${head.message}`)
      );
    return { head, body: answer.subarray(end + 1) };
  }

  /** A process that is out of them fails its censuses, or hangs up on every connection and lives on. */
  #lackOfDescriptors() {
    const shortage = statusOf(this.pid) && shortageOfDescriptors(this.pid);
    return shortage
      ? codedError('NO_DESCRIPTORS', `Process ${this.pid} can be observed no longer: ${shortage}.`)
      : undefined;
  }

  #explainSilence = () =>
    this.#lackOfDescriptors() ??
    codedError(
      'PROCESS_ENDED',
      `Process ${this.pid} ended while it was observed. Its stderr may say why.`,
    );

  /** @param {string} line */
  async #ask(line) {
    return this.#parse(await askProcess(this.pid, line, this.#signal));
  }

  /**
   * @param {boolean} strings
   * @returns {Promise<{ threadId: number, isAttached: boolean }[]>} The threads that are observed.
   */
  async begin(strings) {
    const lease = await connectTo(
      this.pid,
      `observe 0${strings ? ' strings' : ''}\n`,
      this.#signal,
    );
    if (!lease) throw this.#explainSilence();
    this.#lease = lease.on('error', () => {});
    const [answer] = await Promise.race([once(lease, 'data'), once(lease, 'close')]).catch(
      (error) => (isCoded(error) ? Promise.reject(error) : []),
    );
    return this.#parse(answer || undefined).head.threads;
  }

  /** @returns {Promise<MemoryReading>} */
  readMemory = async () => (await this.#ask('memory 0\n')).head;

  /**
   * The first call starts to sample native memory, and each starts a collection.
   * @returns {Promise<{ atMs: number, profile: import('../observe/native-history.js').NativeProfile | null }>}
   */
  readNativeProfile = async () => (await this.#ask('native 0\n')).head;

  /**
   * @param {number} threadId
   * @returns {Promise<{ head: { atMs: number, allocatedBytes: number, samplingInterval: number, pauseMs: number }, body: Buffer }>}
   */
  takeCensus = (threadId) => this.#ask(`census ${threadId}\n`);

  /**
   * It ends the search for a peak.
   * @param {number} threadId
   * @returns {Promise<{ head: { looks: import('../observe/peak.js').PeakLook[], isPending: boolean, samplingInterval: number }, body: Buffer }>}
   */
  readPeak = (threadId) => this.#ask(`peak ${threadId}\n`);

  end() {
    this.#lease?.destroy();
  }
}

module.exports = { Target };
