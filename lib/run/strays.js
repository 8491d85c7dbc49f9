'use strict';
// The command's Node processes that did not get our preload, because a shell or another launcher
// that is not Node has replaced NODE_OPTIONS. They are found in /proc, and attached to.
const fs = require('node:fs');
const { setTimeout: sleep } = require('node:timers/promises');
const { sendVisitor } = require('../attach/attach.js');
const { WorkerLookout } = require('../attach/event-loops.js');
const { isNode } = require('../attach/family.js');
const { allProcesses, argumentsOf, readProc, statusOf } = require('../attach/proc.js');
const { isCoded } = require('../errors.js');
const { native } = require('../native/load.js');
const { addStart, followSettings, stemFor } = require('./following.js');

/**
 * @typedef {object} Stray
 * @property {number} pid
 * @property {string} name
 * @property {number} noticedAtMs
 * @property {number} lastSeenAtMs
 * @property {number} mostBytes
 * @property {number[]} followed Its threads.
 * @property {WorkerLookout} lookout
 * @property {boolean} needsVisit
 * @property {string} [problem] Why not all of it is followed.
 */

const POLL_MS = 50;
const POLLS_PER_LOOKOUT = 5;
/**
 * A bare Node process has about a third of this. One that stays below it is left in peace: it has
 * grown by no more than `run` overlooks anywhere.
 */
const NOTABLE_BYTES = 24 * 2 ** 20;
/** One that was gone before it could be followed, and was as brief and small as this, is no doubt. */
const BRIEF = { ms: 1000, bytes: 64 * 2 ** 20 };
const VISIT_MS = 3000;
/**
 * A process whose parent has ended is known by a limit that it has inherited from us. It is on the
 * number of file locks, which Linux no longer enforces.
 */
const FAMILY_MARK = 2 ** 31 + process.pid;

/** @param {number} pid */
const hasMark = (pid) =>
  /^Max file locks +(\d+)/m.exec(readProc(pid, 'limits'))?.[1] === String(FAMILY_MARK);

/**
 * Its script, since its other arguments may be secret.
 * @param {number} pid
 */
const nameOf = (pid) =>
  argumentsOf(pid).find(
    (word, at) => at > 0 && /^[\w@./-]+\.[cm]?[jt]s$|\/\.bin\/[\w-]+$/.test(word),
  ) ?? 'node';

class Strays {
  #settings;
  /** @type {Map<number, boolean>} Every process so far, and whether the command has started it. */
  #isOurs = new Map(allProcesses().map((pid) => [pid, false]));
  /** @type {Set<number>} Those of the command's that are not known to be Node or followed. */
  #open = new Set();
  /** @type {Stray[]} */
  #strays = [];
  #over = new AbortController();
  #isVisiting = false;
  /** @type {string[]} What the visits had to say. */
  notes = [];

  /** @param {import('./following.js').RunSettings} settings Call before the command starts. */
  constructor(settings) {
    this.#settings = settings;
    native.limitFileLocks(FAMILY_MARK);
  }

  /**
   * Goes on until `stop()`.
   * @param {number} commandPid
   */
  async watch(commandPid) {
    this.#isOurs.set(commandPid, true);
    this.#open.add(commandPid);
    for (let polls = 0; !this.#over.signal.aborted; polls++) {
      this.#findNew();
      for (const pid of this.#open) this.#examine(pid);
      const running = this.#strays.filter((stray) =>
        this.#measure(stray, polls % POLLS_PER_LOOKOUT === 0),
      );
      // One by one, since they all open the same port. The largest is the likeliest to die soon.
      const [next] = running
        .filter(({ needsVisit }) => needsVisit)
        .sort((a, b) => b.mostBytes - a.mostBytes);
      if (next && !this.#isVisiting) void this.#visit(next);
      await sleep(POLL_MS, undefined, { ref: false });
    }
  }

  #findNew() {
    const before = this.#isOurs;
    this.#isOurs = new Map();
    for (const pid of allProcesses()) {
      const parent = before.has(pid) ? 0 : Number(statusOf(pid)?.parent);
      const isOurs =
        before.get(pid) ??
        (Boolean(this.#isOurs.get(parent) ?? before.get(parent)) ||
          (parent !== process.pid && hasMark(pid)));
      if (isOurs && !before.has(pid)) this.#open.add(pid);
      this.#isOurs.set(pid, isOurs);
    }
  }

  /** @param {number} pid It may still turn into Node, as a shell does with its last command. */
  #examine(pid) {
    const status = statusOf(pid);
    if (status && (status.isTransient || status.anonymousBytes < NOTABLE_BYTES)) return;
    const hasJournal = (/** @type {string} */ name) =>
      name.endsWith(`-${status?.innerPid}-0.journal`);
    if (!status || fs.readdirSync(this.#settings.folder).some(hasJournal))
      return void this.#open.delete(pid);
    if (!isNode(pid)) return;
    this.#open.delete(pid);
    const nowMs = performance.now();
    this.#strays.push({
      pid,
      name: nameOf(pid),
      noticedAtMs: nowMs,
      lastSeenAtMs: nowMs,
      mostBytes: 0,
      followed: [],
      lookout: new WorkerLookout(pid),
      needsVisit: true,
      problem: 'It ended before heapline could attach to it.',
    });
  }

  /**
   * @param {Stray} stray
   * @param {boolean} looksForWorkers
   * @returns {boolean} Whether it still runs.
   */
  #measure(stray, looksForWorkers) {
    const status = this.#isOurs.get(stray.pid) && statusOf(stray.pid);
    if (!status) return false;
    stray.lastSeenAtMs = performance.now();
    stray.mostBytes = Math.max(stray.mostBytes, status.anonymousBytes);
    if (looksForWorkers && !stray.problem && stray.lookout.check(0).length > 0)
      Object.assign(stray, {
        needsVisit: true,
        problem: 'It has started a Worker that heapline could not attach to in time.',
      });
    return true;
  }

  /** @param {Stray} stray */
  async #visit(stray) {
    const { pid, followed } = stray;
    [this.#isVisiting, stray.needsVisit] = [true, false];
    stray.lookout.explainAll();
    const stem = stemFor(this.#settings.folder, pid);
    const settings = { ...followSettings(this.#settings), stem, isAmongFirst: true };
    try {
      const { threadIds, missed, node, notes } = await sendVisitor(
        { pid, task: { call: 'follow', settings, followed }, timeoutMs: VISIT_MS },
        this.#over.signal,
      );
      for (const threadId of threadIds) addStart(`${stem}-${threadId}`, { pid, threadId, node });
      followed.push(...threadIds);
      this.notes.push(...notes);
      stray.problem =
        missed[0] && `Its Worker ${missed[0].threadId} was not reached: ${missed[0].problem}.`;
    } catch (error) {
      if (!isCoded(error)) throw error;
      if (statusOf(pid) && !this.#over.signal.aborted) stray.problem = error.message;
    }
    this.#isVisiting = false;
  }

  /**
   * @param {boolean} hasSucceeded The command. If not, even a brief process may be the reason.
   * @returns {Stray[]} Those that were not followed, or not in all of their threads.
   */
  stop(hasSucceeded) {
    this.#over.abort();
    const isBrief = (/** @type {Stray} */ { noticedAtMs, lastSeenAtMs, mostBytes }) =>
      hasSucceeded && lastSeenAtMs - noticedAtMs < BRIEF.ms && mostBytes < BRIEF.bytes;
    return this.#strays.filter((stray) => stray.problem && !isBrief(stray));
  }
}

module.exports = { Strays };
