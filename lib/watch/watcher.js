'use strict';
// watch(): reads memory and the sampler now and then, takes censuses on suspicion, and tells of leaks.
const { channel } = require('node:diagnostics_channel');
const { EventEmitter } = require('node:events');
const fs = require('node:fs/promises');
const path = require('node:path');
const { clearTimeout, setTimeout } = require('node:timers');
const { isMainThread, threadId } = require('node:worker_threads');
const { PART_NAMES, breakdownLater } = require('../capture/breakdown.js');
const { heapRoomBytes } = require('../capture/memory.js');
const { writeSnapshot } = require('../capture/snapshot.js');
const { isCoded, messageOf } = require('../errors.js');
const { native } = require('../native/load.js');
const { now } = require('../native/loop.js');
const { OWN_FOLDER } = require('../native/own-folder.js');
const { checkOptions, is, rule, toPath, withDefault } = require('../options.js');
const { SOURCE_RULES, mapFolders } = require('../source/sources.js');
const { PART_WORDS } = require('../text/parts.js');
const { Bars } = require('./bars.js');
const { Censuses } = require('./censuses.js');
const { Detector } = require('./detector.js');
const { mapStack } = require('./off-loop.js');
const { Suspicion } = require('../schedule/watched.js');

/** @typedef {import('../types').WatchedLeak} WatchedLeak */
/** @typedef {Omit<WatchedLeak, 'msUntilHeapLimit' | 'memory' | 'threadId'>} Description */

/** @type {import('../options.js').Rule<false | undefined>} */
const isOff = rule('false', (value) => value === false);

const WATCH_RULES = {
  intervalMs: withDefault(is.number(10, 2 ** 31 - 1), 10_000),
  interval: withDefault(is.integer(1024, 2 ** 31 - 1), 512 * 1024),
  stackDepth: withDefault(is.integer(1, 256), 12),
  inlining: withDefault(is.boolean, true),
  census: withDefault(is.boolean, true),
  snapshot: is.either(isOff, is.path),
  dir: is.either(isOff, is.path),
  strings: withDefault(is.boolean, false),
  redact: is.boolean,
  ...SOURCE_RULES,
};
const MS_PER_HOUR = 3_600_000;
const NATIVE_ADVICE =
  'Memory from malloc keeps growing. It may leak, or only wait for a garbage collection. Run `heapline diagnose` on this process: it tells which, and gives the stack.';
const STACK_ADVICE =
  'Look for what keeps these objects. `heapline hunt` on the route, or a snapshot, names the holder.';
const CHANNELS = { leak: channel('heapline:leak'), reading: channel('heapline:reading') };

/** @param {import('../types').MemoryBreakdown} memory */
const oldBytesOf = ({ spaces, bufferBytes }) =>
  spaces.reduce(
    (total, { name, usedBytes }) => total + (name.startsWith('new_') ? 0 : usedBytes),
    bufferBytes,
  );

/**
 * @param {import('./censuses.js').Found} found
 * @returns {Description}
 */
function describeFound({ leak, ...rest }) {
  // Rates per second and per hour side by side would only confuse.
  const { bytesPerRun, externalBytesPerRun, nativeBytesPerRun: _native, kept: _, ...lines } = leak;
  return {
    ...lines,
    ...rest,
    part: externalBytesPerRun > bytesPerRun / 2 ? 'buffers' : 'heap',
    bytesPerHour: Math.round((bytesPerRun * MS_PER_HOUR) / 1000),
  };
}

class Watcher extends EventEmitter {
  #settings;
  #detector;
  #bars;
  /** @type {Censuses | undefined} Undefined if there can be none. */
  #censuses;
  #suspicion = new Suspicion();
  #isTakingCensus = false;
  /** Why the last census failed, if it did. Until one succeeds, the samples alone have to do. */
  #censusError = '';
  #allocatedBytes = 0;
  #endRecord = () => {};
  /** @type {NodeJS.Timeout | undefined} Undefined once it has stopped. */
  #timer;
  /** Findings are told in order, and snapshots taken one at a time. */
  #telling = Promise.resolve();

  /** @param {unknown} options */
  constructor(options) {
    super();
    const {
      snapshot,
      dir = process.env.HEAPLINE_DIR,
      sourceMaps,
      strings,
      redact,
      ...settings
    } = checkOptions('watch', options, WATCH_RULES);
    this.#settings = {
      ...settings,
      redact: redact || !strings,
      snapshot: snapshot ? path.resolve(toPath(snapshot)) : undefined,
      sourceMaps: mapFolders(sourceMaps),
    };
    const censuses = settings.census ? new Censuses(this.#settings) : undefined;
    if (censuses?.arePossible) this.#censuses = censuses;
    native.startWatch(settings.interval, settings.stackDepth, settings.inlining, OWN_FOLDER);
    if (dir && this.#censuses) this.#keepRecord(toPath(dir));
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

  /** @param {string} dir The watcher is of use without it. */
  #keepRecord(dir) {
    try {
      this.#endRecord = require('./record.js').startRecord(dir);
    } catch (error) {
      if (!isCoded(error)) throw error;
      process.emitWarning(`heapline keeps no record of peaks: ${error.message}`);
    }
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
    breakdownLater(this.#settings.census)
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
    /** @type {import('../observe/samples/ledger.js').Reading} */
    const reading = JSON.parse(native.readWatch());
    const nowMs = now();
    if (reading.hasRestarted) this.#bars.freeze(this.#detector.ledger);
    this.#bars.add(reading, nowMs);
    const heldRates = this.#censusError ? undefined : this.#censuses?.heldRates;
    for (const alarm of this.#detector.read(reading, memory, nowMs, heldRates))
      this.#tellLeak(() => this.#describe(alarm), memory);
    this.#allocatedBytes += reading.allocatedBytes + reading.externalAllocatedBytes;
    if (this.#suspicion.read(oldBytesOf(memory)) && this.#censuses && !this.#isTakingCensus)
      this.#takeCensus(this.#censuses, memory).catch(this.#fail);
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
   * @param {Censuses} censuses
   * @param {import('../types').MemoryBreakdown} memory
   */
  async #takeCensus(censuses, memory) {
    const askedMs = now();
    this.#isTakingCensus = true;
    try {
      for (const found of await censuses.take(this.#allocatedBytes))
        this.#tellLeak(async () => describeFound(found), memory);
      this.#censusError = '';
    } catch (error) {
      if (!isCoded(error)) throw error;
      this.#censusError = error.message;
    }
    this.#isTakingCensus = false;
    this.#suspicion.noteCensus({
      // A wait for the captures of other processes has cost this one nothing.
      took: (now() - Math.max(askedMs, censuses.forkedAtMs)) / this.#settings.intervalMs,
      followUp: this.#censusError ? undefined : censuses.followUp,
    });
  }

  /**
   * @param {import('./detector.js').Alarm} alarm
   * @returns {Promise<Description>}
   */
  async #describe({ part, stack: recorded, bytesPerMs, evidence, isWorse }) {
    const { stack, notes } = await mapStack(recorded, this.#settings.sourceMaps);
    return {
      part,
      stack,
      bytesPerHour: Math.round(bytesPerMs * MS_PER_HOUR),
      evidence,
      isWorse,
      advice:
        stack.length > 0
          ? STACK_ADVICE
          : part === 'native'
            ? NATIVE_ADVICE
            : PART_WORDS[part].advice,
      notes: this.#censusError
        ? [...notes, `There is no holder, since there was no census. ${this.#censusError}`]
        : notes,
    };
  }

  /** @returns {Promise<Pick<WatchedLeak, 'file' | 'snapshotError'>>} */
  async #keepSnapshot() {
    const { snapshot: folder, redact } = this.#settings;
    if (!folder || !this.#timer) return {};
    try {
      await fs.mkdir(folder, { recursive: true });
      return { file: (await writeSnapshot({ file: folder, mode: 'fork', redact })).file };
    } catch (error) {
      return { snapshotError: messageOf(error) };
    }
  }

  /**
   * @param {() => Promise<Description>} describe
   * @param {import('../types').MemoryBreakdown} memory
   */
  #tellLeak(describe, memory) {
    const tell = async () => {
      const leak = await describe();
      const bytesPerMs = leak.bytesPerHour / MS_PER_HOUR;
      this.#tell('leak', {
        ...leak,
        msUntilHeapLimit: leak.part === 'heap' ? Math.round(heapRoomBytes() / bytesPerMs) : null,
        memory,
        threadId,
        ...((leak.part === 'heap' || leak.part === 'buffers') && (await this.#keepSnapshot())),
      });
    };
    this.#telling = this.#telling.then(tell).catch(this.#fail);
  }

  timeline() {
    return this.#bars.timeline(this.#detector.ledger, this.#settings.sourceMaps);
  }

  stop() {
    if (!this.#timer) return;
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#endRecord();
    native.stopWatch();
  }
}

/** @type {typeof import('../types').watch} */
const watch = (options) => new Watcher(options);

module.exports = { watch, WATCH_RULES };
