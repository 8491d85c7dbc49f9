'use strict';
// watch(): reads the sampler now and then, and tells of what the detector finds.
const { channel } = require('node:diagnostics_channel');
const { EventEmitter } = require('node:events');
const path = require('node:path');
const { clearTimeout, setTimeout } = require('node:timers');
const { isMainThread, threadId } = require('node:worker_threads');
const { PART_NAMES, breakdownLater } = require('../capture/breakdown.js');
const { heapRoomBytes } = require('../capture/memory.js');
const { messageOf } = require('../errors.js');
const { native } = require('../native/load.js');
const { now } = require('../native/loop.js');
const { OWN_FOLDER } = require('../native/own-folder.js');
const { checkOptions, is, toPath, withDefault } = require('../options.js');
const { SOURCE_RULES, mapFolders } = require('../source/sources.js');
const { PART_WORDS } = require('../text/parts.js');
const { Bars } = require('./bars.js');
const { Detector } = require('./detector.js');
const { mapStack } = require('./map-stack.js');

/** @typedef {import('../types').WatchedLeak} WatchedLeak */

const WATCH_RULES = {
  intervalMs: withDefault(is.number(10, 2 ** 31 - 1), 10_000),
  interval: withDefault(is.integer(1024, 2 ** 31 - 1), 512 * 1024),
  stackDepth: withDefault(is.integer(1, 256), 12),
  inlining: withDefault(is.boolean, true),
  snapshot: withDefault(is.either(is.boolean, is.path), false),
  redact: withDefault(is.boolean, false),
  ...SOURCE_RULES,
};
const MS_PER_HOUR = 3_600_000;
const STACK_ADVICE =
  'Look for what keeps these objects. `heapline hunt` on the route, or a snapshot, names the holder.';
const CHANNELS = { leak: channel('heapline:leak'), reading: channel('heapline:reading') };

class Watcher extends EventEmitter {
  #settings;
  #detector;
  #bars;
  /** @type {NodeJS.Timeout | undefined} Undefined once it has stopped. */
  #timer;
  /** Findings are told in order, and snapshots taken one at a time. */
  #telling = Promise.resolve();

  /** @param {unknown} options */
  constructor(options) {
    super();
    const { snapshot, sourceMaps, ...settings } = checkOptions('watch', options, WATCH_RULES);
    this.#settings = {
      ...settings,
      snapshot: typeof snapshot === 'boolean' ? snapshot : path.resolve(toPath(snapshot)),
      sourceMaps: mapFolders(sourceMaps),
    };
    native.startWatch(settings.interval, settings.stackDepth, settings.inlining, OWN_FOLDER);
    const startMs = now();
    // The other parts are the whole process's, so one thread speaks for them.
    this.#detector = new Detector(
      settings.intervalMs,
      startMs,
      isMainThread ? PART_NAMES : ['heap', 'buffers'],
    );
    this.#bars = new Bars(startMs);
    this.#timer = setTimeout(() => this.#tick(), settings.intervalMs).unref();
  }

  /**
   * Outside our own promises, so that a listener that throws is the program's uncaught exception.
   * @param {keyof typeof CHANNELS} name
   * @param {object} message
   */
  #tell(name, message) {
    process.nextTick(() => {
      if (!this.#timer) return;
      CHANNELS[name].publish(message);
      this.emit(name, message);
    });
  }

  /**
   * A detector's own failure must not take a server down.
   * @param {unknown} error
   */
  #fail = (error) => {
    this.stop();
    if (this.listenerCount('error') > 0) this.emit('error', error);
    else process.emitWarning(`heapline has stopped watching: ${messageOf(error)}`);
  };

  #tick() {
    breakdownLater()
      .then((memory) => {
        if (!this.#timer) return;
        this.#read(memory);
        this.#timer.refresh();
      })
      .catch(this.#fail);
  }

  /** @param {import('../types').MemoryBreakdown} memory */
  #read(memory) {
    const startMs = now();
    /** @type {import('./ledger.js').Reading} */
    const reading = JSON.parse(native.readWatch());
    const nowMs = now();
    if (reading.hasRestarted) this.#bars.freeze(this.#detector.ledger);
    this.#bars.add(reading, nowMs);
    for (const finding of this.#detector.read(reading, memory, nowMs))
      this.#telling = this.#telling
        .then(async () => this.#tell('leak', await this.#describe(finding, memory)))
        .catch(this.#fail);
    const { isSampling, allocatedBytes } = reading;
    this.#tell('reading', {
      threadId,
      memory,
      allocatedBytes,
      isSampling,
      pauseMs: now() - startMs,
    });
  }

  /**
   * @param {import('./detector.js').Finding} finding
   * @param {import('../types').MemoryBreakdown} memory
   * @returns {Promise<WatchedLeak>}
   */
  async #describe({ part, stack, bytesPerMs, evidence, isWorse }, memory) {
    const { snapshot, redact, sourceMaps } = this.#settings;
    const isInSnapshots = part === 'heap' || part === 'buffers';
    return {
      part,
      ...(await mapStack(stack, sourceMaps)),
      bytesPerHour: Math.round(bytesPerMs * MS_PER_HOUR),
      msUntilHeapLimit: part === 'heap' ? Math.round(heapRoomBytes() / bytesPerMs) : null,
      evidence,
      isWorse,
      advice: stack.length > 0 ? STACK_ADVICE : PART_WORDS[part].advice,
      memory,
      threadId,
      ...(snapshot &&
        isInSnapshots &&
        this.#timer &&
        (await require('./likely-holder.js').findLikelyHolder(evidence.liveBytes, {
          snapshot,
          redact,
          sourceMaps,
        }))),
    };
  }

  timeline() {
    return this.#bars.timeline(this.#detector.ledger, this.#settings.sourceMaps);
  }

  stop() {
    if (!this.#timer) return;
    clearTimeout(this.#timer);
    this.#timer = undefined;
    native.stopWatch();
  }
}

/** @type {typeof import('../types').watch} */
const watch = (options) => new Watcher(options);

module.exports = { watch, WATCH_RULES };
