'use strict';
// Brings Workers under observation that start after it has begun, or says which it could not.
const { attachTo, notesOnMissed } = require('../attach/attach.js');
const { WorkerLookout } = require('../attach/event-loops.js');
const { isCoded, messageOf } = require('../errors.js');

/** The event loop on which an armed process listens for us. */
const OWN_LOOPS = 1;
const MOST_FAILED_VISITS = 2;
const ARMED_ITSELF =
  'It has armed itself, and only the threads that do so are seen. Start it with `node -r heapline/register`, and let its Workers inherit that.';

class LateWorkers {
  #pid;
  #how;
  #lookout;
  #missed;
  /** @type {number[]} The system's ids of threads that may be Workers without heapline. */
  #suspects = [];
  #obstacle = ARMED_ITSELF;
  /** How many more visits may fail. */
  #triesLeft;
  /** @type {string[]} What the visits had to say. */
  notes = [];

  /**
   * @param {import('../attach/attach.js').Attached} attached
   * @param {{ isAttached: boolean, timeoutMs: number, signal: AbortSignal }} how A process that has
   *   armed itself may have done so because it must not get the signal.
   */
  constructor({ pid, missed, systemThreads }, how) {
    this.#pid = pid;
    this.#how = how;
    this.#missed = missed;
    this.#lookout = new WorkerLookout(pid);
    this.#triesLeft = how.isAttached ? MOST_FAILED_VISITS : 0;
    if (missed.length > 0) this.#lookout.doubtAll();
    else if (how.isAttached) this.#lookout.explainAll(systemThreads);
  }

  /**
   * Call after each reading.
   * @param {number[]} armedIds Of all threads, the main one included.
   */
  async follow(armedIds) {
    this.#suspects = this.#lookout.check(OWN_LOOPS + armedIds.length - 1);
    this.#missed = this.#missed.filter(({ threadId }) => !armedIds.includes(threadId));
    if (this.#suspects.length === 0 || this.#triesLeft === 0) return;
    this.#lookout.explainAll();
    try {
      const visit = await attachTo(this.#pid, { ...this.#how, settings: {}, isRenewal: true });
      this.notes.push(...visit.notes);
      this.#missed = visit.missed;
      if (visit.missed.length === 0) return void (this.#suspects = []);
    } catch (error) {
      if (!isCoded(error) || this.#how.signal.aborted) throw error;
      this.#obstacle = messageOf(error);
    }
    this.#triesLeft--;
    this.#lookout.doubtAll();
  }

  /** @returns {string[]} A sentence for each Worker that runs and is not observed. */
  get unseen() {
    // Those that were missed are gone once no loop is left over.
    if (this.#suspects.length === 0) return [];
    if (this.#missed.length > 0) return notesOnMissed(this.#pid, this.#missed);
    return [
      `Process ${this.#pid} has a Worker that was not seen, or another thread with an event loop: most likely thread ${this.#suspects.at(-1)}, as \`ps -L\` numbers them. ${this.#obstacle}`,
    ];
  }
}

module.exports = { LateWorkers };
