'use strict';
// Does the steps of a hunt in one thread, and writes down what it sees. It decides nothing.
const { isIgnoredPart, labelRows } = require('../explain/labels.js');
const { runningSources } = require('../explain/running-code.js');
const { takeCacheRounds } = require('../observe/driven/cache-rounds.js');
const { takePartRounds } = require('../observe/driven/part-rounds.js');

/** @typedef {import('../schedule/driven/steps').PartReading} PartReading */

class Probe {
  #thread;
  #pacer;
  #windows;
  #settings;
  #workers;
  /** @type {ReturnType<typeof runningSources> | undefined} */
  #sources;
  /** @type {import('../types').Frame[]} What made most of the compilation cache. */
  cacheStack = [];

  /**
   * @param {object} parts
   * @param {import('../threads/thread').Thread} parts.thread
   * @param {import('../observe/driven/pacer.js').Pacer} parts.pacer
   * @param {import('../observe/driven/window.js').Windows} parts.windows
   * @param {import('./options.js').Settings & { isInTest: boolean }} parts.settings
   * @param {import('../observe/driven/worker-curves.js').WorkerCurves} [parts.workers]
   */
  constructor({ thread, pacer, windows, settings, workers }) {
    this.#thread = thread;
    this.#pacer = pacer;
    this.#windows = windows;
    this.#settings = settings;
    this.#workers = workers;
    pacer.seen.isIgnored = (part) =>
      isIgnoredPart(part, settings.ignore, pacer.seen.native?.series);
  }

  /** Maps and syntax trees are on the heap under test, so they are kept only until it is measured again. */
  sources = () =>
    (this.#sources ??= runningSources(
      this.#thread,
      this.#windows.latest,
      this.#settings.sourceMaps,
    ));

  /**
   * @param {number} code The bytes of compiled code, from a measurement just now.
   * @returns {Promise<PartReading>}
   */
  async #readParts(code) {
    const { at } = this.#pacer.seen;
    const reading = { at, code, ...(await this.#thread.call('readParts')) };
    // A Worker's memory is the process's too, and is judged in that Worker.
    const theirs = await this.#workers?.measure(at);
    reading.native -= theirs?.nativeBytes ?? 0;
    reading.unexplained -= theirs?.residentHeapBytes ?? 0;
    return reading;
  }

  async #measureInScreen() {
    const { seen } = this.#pacer;
    const before = await this.#thread.call('readMalloc');
    const { codeBytes } = await this.#pacer.addLook();
    const after = await this.#thread.call('readMalloc');
    const nativeBytes = (before.nativeBytes ?? 0) - (after.nativeBytes ?? 0);
    const freed = {
      nativeBytes,
      mallocBytes: nativeBytes + before.bufferBytes - after.bufferBytes,
    };
    seen.isMallocSilent = before.isSilent;
    seen.addReadings([{ ...(await this.#readParts(codeBytes)), freed }]);
  }

  /** @param {import('../schedule/driven/steps').WindowPlan} plan */
  async #addWindow(plan) {
    const { rows, rounds } = await this.#windows.next(plan);
    const { ignore, isInTest } = this.#settings;
    const sources = ignore.length > 0 ? await this.sources() : undefined;
    this.#pacer.seen.addWindow(labelRows(rows, { ignore, sources, isInTest }), rounds);
    this.#pacer.seen.hasReadCode = Boolean(sources);
  }

  /** @param {import('../schedule/driven/steps').ReadingPlan} plan */
  async #read(plan) {
    const { readClaims } = require('../explain/bounds/read-claims.js');
    const claims = await readClaims(this.#thread, this.#pacer, await this.sources(), plan);
    this.#pacer.seen.hasReadCode = true;
    plan.holders.forEach((holder, at) => holder.claims.push(claims[at]));
  }

  /** @param {import('../schedule/driven/steps').Step} step */
  async #take(step) {
    const [thread, pacer] = [this.#thread, this.#pacer];
    if (step.do !== 'read') this.#sources = undefined;
    switch (step.do) {
      case 'work':
        return pacer.run(step);
      case 'wait':
        return pacer.idle(step.ms);
      case 'measure':
        return pacer.seen.windows > 0 ? pacer.addLook() : this.#measureInScreen();
      case 'begin':
        return this.#windows.begin(step);
      case 'window':
        return this.#addWindow(step);
      case 'read':
        return this.#read(step);
      case 'readParts':
        return takePartRounds(thread, pacer, step, async () =>
          this.#readParts((await pacer.measure()).codeBytes),
        );
      case 'readCache':
        return (this.cacheStack = await takeCacheRounds(thread, pacer, step));
    }
  }

  /** @param {import('../schedule/driven/steps').Schedule} schedule */
  async follow(schedule) {
    for (const step of schedule) {
      await this.#take(step);
      this.#pacer.noteTime();
    }
  }
}

module.exports = { Probe };
