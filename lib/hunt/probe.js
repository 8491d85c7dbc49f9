'use strict';
// Does the steps of a hunt in one thread, and writes down what it sees. It decides nothing.
const { now } = require('../native/loop.js');
const { labelRows } = require('./ignore-list.js');
const { takeNativeSamples } = require('./native-sampling.js');
const { takeTrial } = require('./part-trial.js');
const { runningSources } = require('./running-code.js');

class Probe {
  #thread;
  #pacer;
  #windows;
  #settings;
  #workers;
  /** @type {ReturnType<typeof runningSources> | undefined} */
  #sources;

  /**
   * @param {object} parts
   * @param {import('./threads/thread').Thread} parts.thread
   * @param {import('./pacer.js').Pacer} parts.pacer
   * @param {import('./window.js').Windows} parts.windows
   * @param {import('./options.js').Settings} parts.settings
   * @param {import('./worker-curves.js').WorkerCurves} [parts.workers]
   */
  constructor({ thread, pacer, windows, settings, workers }) {
    this.#thread = thread;
    this.#pacer = pacer;
    this.#windows = windows;
    this.#settings = settings;
    this.#workers = workers;
  }

  /** Maps and syntax trees are on the heap under test, so they are kept only until it is measured again. */
  sources = () =>
    (this.#sources ??= runningSources(
      this.#thread,
      this.#windows.latest,
      this.#settings.sourceMaps,
    ));

  /**
   * A Worker's memory is the process's too, and is judged in that Worker.
   * @template {{ native: number, unexplained: number }} Reading
   * @param {Reading} reading
   */
  #withoutWorkers = async (reading) => {
    const theirs = await this.#workers?.measure(this.#pacer.seen.at);
    reading.native -= theirs?.nativeBytes ?? 0;
    reading.unexplained -= theirs?.residentHeapBytes ?? 0;
    return reading;
  };

  async #addParts() {
    const before = await this.#thread.call('readMalloc');
    const reading = await this.#pacer.addToCurve();
    const nativeBytes = (before.nativeBytes ?? 0) - reading.native;
    const freed = { nativeBytes, mallocBytes: nativeBytes + before.bufferBytes - reading.buffers };
    this.#pacer.seen.isMallocSilent = before.isSilent;
    this.#pacer.seen.parts.push({ ...(await this.#withoutWorkers(reading)), freed });
  }

  /** @param {import('./course/steps').WindowPlan} plan */
  async #addWindow(plan) {
    const window = await this.#windows.next(plan);
    const rows = await labelRows(window.rows, this.#settings.ignore, this.sources);
    this.#pacer.seen.windows.push({ ...window, rows });
  }

  /** @param {import('./course/steps').ReadingPlan} plan */
  async #read(plan) {
    const { readClaims } = require('./bounds/read-claims.js');
    const claims = await readClaims(this.#thread, this.#pacer, await this.sources(), plan);
    this.#pacer.seen.claims.push(...claims);
  }

  /** @param {number} afterMs */
  async #recheck(afterMs) {
    const { curve, windows } = this.#pacer.seen;
    await this.#pacer.idle(this.#windows.lastRoundMs + afterMs - now());
    windows[windows.length - 1].lateFallBytes =
      curve[curve.length - 1].bytes - (await this.#pacer.measure()).bytes;
  }

  /** @param {import('./course/steps').Step} step */
  async #take(step) {
    const [pacer, { seen }] = [this.#pacer, this.#pacer];
    if (step.do !== 'read') this.#sources = undefined;
    switch (step.do) {
      case 'work':
        return pacer.run(step);
      case 'measure':
        if (seen.windows.length > 0) return pacer.addToCurve();
        return this.#addParts();
      case 'try':
        return seen.trials.push(await takeTrial(this.#thread, pacer, step, this.#withoutWorkers));
      case 'sample':
        return (seen.native = await takeNativeSamples(
          this.#thread,
          pacer,
          step,
          this.#withoutWorkers,
        ));
      case 'begin':
        return this.#windows.begin(step.waitMs);
      case 'window':
        return this.#addWindow(step);
      case 'read':
        return this.#read(step);
      case 'recheck':
        return this.#recheck(step.afterMs);
    }
  }

  /** @param {import('./course/steps').Course} course */
  async follow(course) {
    for (const step of course) {
      await this.#take(step);
      this.#pacer.noteTime();
    }
  }
}

module.exports = { Probe };
