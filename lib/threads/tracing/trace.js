'use strict';
// Runs in the thread under test. It notes the stack each time the program adds to a leak's holder,
// and later tells which of those additions are still there.
const { createHook } = require('node:async_hooks');
const { native } = require('../../native/load.js');
const { now } = require('../../native/loop.js');
const { Breakpoints } = require('./breakpoints.js');
const { entriesOf, watchAdditions, watchGain } = require('./entries.js');
const { HeadWatch } = require('./head.js');
const { signatureOfEntry, usualSignatureOf } = require('./likeness.js');
const { StackReader } = require('./stacks.js');

/** @typedef {import('./stacks.js').Stack} Stack */
/**
 * The timers or handles that a holder keeps.
 * @typedef {{ classNames: string[], delay?: number }} Resources
 */
/**
 * @typedef {object} Order
 * @property {{ holderId: number, points?: import('./breakpoints.js').Point[], resources?: Resources }[]} holders
 *   A holder without `points` or `resources` is watched by wrapping its methods, such as `push`.
 * @property {boolean} followsAsync
 * @property {number} ms After this long, nothing more is noted.
 */
/**
 * @typedef {object} Hit
 * @property {Stack} stack
 * @property {number} [point] The index of its breakpoint in the holder's `points`.
 * @property {unknown[]} entries What the holder gained by it.
 * @property {WeakRef<object>[]} values The objects that the statement was about to store.
 */
/**
 * The hits that have one stack.
 * @typedef {object} Addition
 * @property {Stack} stack
 * @property {number} [point]
 * @property {number} keptEntries How many of the entries that they added are still in the holder,
 *   and look like most of its others.
 * @property {boolean} hasEntries Whether any of the hits was seen to add an entry.
 * @property {boolean} hasValues Whether any of them had objects that could be followed by a
 *   WeakRef.
 * @property {number} keptValues How many of them stored values that are all still alive.
 */
/**
 * `size` is about how many entries with the usual signature the holder had at the start. `gained`
 * is how many entries of any kind it has gained since.
 * @typedef {{ size: number, gained: number, hitCount: number, isCutShort: boolean, additions: Addition[] }} Traced
 */

const MAX_HITS = 2000;

class HolderTrace {
  #holder;
  #stacks;
  #endMs;
  #countAtStart;
  #usual;
  #isCutShort = false;
  /**
   * For each entry that was absent when it was added, the index of that hit. Earlier hits that
   * added the same entry do not count, since it was removed in between.
   * @type {Map<unknown, number>}
   */
  #removedBefore = new Map();
  /** @type {Hit[]} */
  #hits = [];
  /**
   * For each point that has been entered and not yet left, a function that records what the holder
   * has gained.
   * @type {Map<number, () => void>}
   */
  #open = new Map();
  /** @type {HeadWatch | undefined} */
  #head;

  /**
   * @param {unknown} holder
   * @param {StackReader} stacks
   * @param {number} endMs
   */
  constructor(holder, stacks, endMs) {
    this.#holder = holder;
    this.#stacks = stacks;
    this.#endMs = endMs;
    const entries = entriesOf(holder);
    this.#countAtStart = entries.length;
    this.#usual = usualSignatureOf(holder, entries);
  }

  /** @param {Partial<Hit>} facts */
  #note(facts) {
    this.#isCutShort ||= this.#hits.length >= MAX_HITS || now() > this.#endMs;
    if (this.#isCutShort) return undefined;
    const hit = { stack: this.#stacks.read(), entries: [], values: [], ...facts };
    this.#hits.push(hit);
    return hit;
  }

  watch() {
    // The holder may have been collected, as when the program has replaced it with a copy.
    this.#isCutShort = this.#holder === undefined;
    return watchAdditions(
      this.#holder,
      () => !this.#isCutShort,
      (entries, absent) => {
        this.#noteRemoved(absent);
        this.#note({ entries });
      },
    );
  }

  /**
   * Node's timers and handles are in no list that can be read, but each is announced as it is made.
   * @param {Resources} resources
   */
  watchResources({ classNames, delay }) {
    const hook = createHook({
      init: (_id, _type, _trigger, /** @type {any} */ resource) => {
        const isOfHolder =
          classNames.includes(resource.constructor?.name) &&
          (delay === undefined || resource._idleTimeout === delay);
        if (isOfHolder) this.#note({ values: [new WeakRef(resource)] });
      },
    }).enable();
    return () => void hook.disable();
  }

  /**
   * What is being added now was taken out before, so whoever added it earlier did not leak it.
   * @param {unknown[]} entries
   */
  #noteRemoved(entries) {
    for (const entry of entries) this.#removedBefore.set(entry, this.#hits.length);
  }

  /**
   * @param {number} point
   * @param {any[]} values
   * @param {unknown} key The property that it is about to set, if that is known.
   */
  enter(point, values, key) {
    this.leave(point);
    const objects = values.filter((value) => Object(value) === value);
    const hit = this.#note({ point, values: objects.map((value) => new WeakRef(value)) });
    if (!hit) return;
    const at = this.#hits.length - 1;
    const readGain = watchGain(this.#holder, key);
    this.#open.set(point, () => {
      // Entries that a later hit has added, during this statement, belong to that hit.
      const claimed = this.#hits.slice(at + 1).flatMap(({ entries }) => entries);
      const { entries, absent } = readGain();
      hit.entries = entries.filter((entry) => !claimed.includes(entry));
      for (const entry of absent) if (!claimed.includes(entry)) this.#removedBefore.set(entry, at);
    });
  }

  /**
   * @param {number} point
   * @param {() => unknown} readHead
   */
  enterHead(point, readHead) {
    if (this.#isCutShort) return;
    this.#head ??= new HeadWatch((stack, value) =>
      this.#note({ point, stack, values: [new WeakRef(value)] }),
    );
    this.#isCutShort = now() > this.#endMs;
    this.#head.noteWrite(this.#stacks.read(), readHead);
  }

  /** @param {number} point */
  leave(point) {
    this.#open.get(point)?.();
    this.#open.delete(point);
  }

  /** @returns {Traced} */
  read() {
    const entries = entriesOf(this.#holder);
    const present = new Set(entries);
    const gained = entries.length - this.#countAtStart;
    /** @param {unknown} entry */
    const isUsual = (entry) =>
      !this.#usual || signatureOfEntry(this.#holder, entry) === this.#usual.signature;
    /** @type {Map<string, Addition>} */
    const additions = new Map();
    for (const [at, { stack, point, entries: added, values }] of this.#hits.entries()) {
      const key = JSON.stringify([point, stack]);
      const addition = additions.get(key) ?? {
        stack,
        point,
        keptEntries: 0,
        keptValues: 0,
        hasEntries: false,
        hasValues: false,
      };
      addition.keptEntries += added.filter(
        (entry) =>
          present.has(entry) && at >= (this.#removedBefore.get(entry) ?? 0) && isUsual(entry),
      ).length;
      addition.keptValues += Number(values.every((value) => value.deref()));
      addition.hasEntries ||= added.length > 0;
      addition.hasValues ||= values.length > 0;
      additions.set(key, addition);
    }
    return {
      size: this.#countAtStart * (this.#usual?.share ?? 1),
      gained,
      hitCount: this.#hits.length,
      isCutShort: this.#isCutShort,
      additions: [...additions.values()],
    };
  }
}

/** @type {{ traces: HolderTrace[], undo: (() => void)[] } | undefined} */
let running;

/** @param {Order} order */
function startTrace({ holders, followsAsync, ms }) {
  const values = holders.map(({ holderId }) => native.valueWithId(holderId));
  const stacks = new StackReader({ followsAsync });
  const breakpoints = new Breakpoints();
  running = { traces: [], undo: [() => stacks.close(), () => breakpoints.close()] };
  /** @type {import('./breakpoints.js').WatchedPoint[]} */
  const watched = [];
  for (const [at, { points, resources }] of holders.entries()) {
    const trace = new HolderTrace(values[at], stacks, now() + ms);
    running.traces.push(trace);
    if (resources) running.undo.push(trace.watchResources(resources));
    else if (!points) running.undo.push(trace.watch());
    for (const [index, point] of points?.entries() ?? [])
      watched.push({
        ...point,
        enter: (stored, key) =>
          point.isOfHead
            ? trace.enterHead(index, /** @type {any} */ (stored[0]))
            : trace.enter(index, stored, key),
        leave: () => trace.leave(index),
      });
  }
  breakpoints.set(watched);
}

/** Collect garbage first, or `keptValues` also counts values that are already unreachable. */
const readTrace = () => running?.traces.map((trace) => trace.read()) ?? [];

function stopTrace() {
  for (const undo of running?.undo ?? []) undo();
  running = undefined;
}

module.exports = { startTrace, readTrace, stopTrace };
