'use strict';
// A process's event loops, from /proc. They show its Workers without a word to the process.
const { descriptorsOf, readLink, readProc, threadsOf } = require('./proc.js');

/**
 * Node's first three event loops are for tracing, for V8's tasks and for the main thread. Any later
 * one is a Worker's, the inspector's, heapline's, an addon's, or that of a vm script's timeout.
 */
const FIRST_LOOPS = 3;
/** A Worker that ends sooner takes its heap with it, and need not be looked into. */
const CHECKS_IN_A_ROW = 3;

/**
 * @param {number} pid
 * @returns {number[][]} For each loop after Node's first ones, the descriptors that it polls.
 */
const laterLoopsOf = (pid) =>
  descriptorsOf(pid)
    .filter((fd) => readLink(pid, `fd/${fd}`) === 'anon_inode:[eventpoll]')
    .slice(FIRST_LOOPS)
    .map((fd) => (readProc(pid, `fdinfo/${fd}`).match(/(?<=^tfd: *)\d+/gm) ?? []).map(Number));

/**
 * libuv's loop polls a pipe for signals, or nothing before its first turn. Those of Rust's and Go's
 * runtimes, which many addons bring, do not.
 * @param {number} pid
 */
const countLaterLibuvLoops = (pid) =>
  laterLoopsOf(pid).filter(
    (polled) =>
      polled.length === 0 || polled.some((fd) => readLink(pid, `fd/${fd}`)?.startsWith('pipe:')),
  ).length;

/** Notices Workers that heapline is not in: a thread that stays, and one loop too many. */
class WorkerLookout {
  #pid;
  /** @type {Map<number, number>} For each thread, how many checks have left it unexplained. */
  #doubts = new Map();
  /** @type {Set<number>} */
  #explained = new Set();

  /** @param {number} pid */
  constructor(pid) {
    this.#pid = pid;
  }

  /** @param {number[]} [threads] Those that ran before the inspector was asked for all Workers. */
  explainAll(threads = threadsOf(this.#pid)) {
    this.#explained = new Set(threads);
    this.#doubts.clear();
  }

  /** Call if that has not reached them all. */
  doubtAll() {
    this.#explained.clear();
    this.#doubts = new Map(threadsOf(this.#pid).map((id) => [id, CHECKS_IN_A_ROW]));
  }

  /**
   * @param {number} knownLoops Those of heapline, and of the Workers that it is in.
   * @returns {number[]} The system's ids of the threads, one of which seems to be such a Worker.
   */
  check(knownLoops) {
    const threads = threadsOf(this.#pid).filter((id) => !this.#explained.has(id));
    // A thread that has only just started may have yet to make its loop.
    if (threads.length > 0 && countLaterLibuvLoops(this.#pid) <= knownLoops)
      for (const id of threads) if (this.#doubts.has(id)) this.#explained.add(id);
    this.#doubts = new Map(
      threads.flatMap((id) =>
        this.#explained.has(id) ? [] : [[id, (this.#doubts.get(id) ?? 0) + 1]],
      ),
    );
    return [...this.#doubts].flatMap(([id, checks]) => (checks >= CHECKS_IN_A_ROW ? id : []));
  }
}

module.exports = { WorkerLookout, laterLoopsOf };
