'use strict';
// Does the steps of a hunt in this process, and writes down what it sees. It decides nothing.
const { PARTS, PART_NAMES, memoryBreakdown } = require('../capture/breakdown.js');
const { now } = require('../native/loop.js');
const { labelRows } = require('./ignore-list.js');

/** @typedef {import('../verdict/observations').Observations} Observations */

class Probe {
  #pacer;
  #windows;
  #settings;

  /**
   * @param {import('./pacer.js').Pacer} pacer
   * @param {import('./window.js').Windows} windows
   * @param {import('./options.js').Settings} settings
   */
  constructor(pacer, windows, settings) {
    this.#pacer = pacer;
    this.#windows = windows;
    this.#settings = settings;
    memoryBreakdown(); // Its first call loads and compiles.
  }

  async #measure() {
    const { seen } = this.#pacer;
    await this.#pacer.addToCurve();
    const breakdown = memoryBreakdown();
    const reading = /** @type {Observations['parts'][0]} */ ({
      at: seen.at,
      workMs: Math.round(seen.workMs),
    });
    for (const part of PART_NAMES) reading[part] = PARTS[part](breakdown);
    seen.parts.push(reading);
  }

  /** @param {import('../verdict/observations').Trial['part']} part */
  async #addToTrial(part) {
    const { trials, at } = this.#pacer.seen;
    await this.#pacer.measure();
    const bytes = PARTS[part](memoryBreakdown());
    if (trials.at(-1)?.part !== part) trials.push({ part, points: [] });
    trials[trials.length - 1].points.push({ at, bytes });
  }

  /** @param {import('./course/steps').WindowPlan} plan */
  async #addWindow(plan) {
    const { rows, ...window } = await this.#windows.next(plan);
    const labelled = await labelRows(rows, this.#windows.latest, this.#settings);
    this.#pacer.seen.windows.push({ ...window, rows: labelled });
  }

  /** @param {number} afterMs */
  async #recheck(afterMs) {
    const { curve, windows } = this.#pacer.seen;
    await this.#pacer.idle(this.#windows.lastRoundMs + afterMs - now());
    windows[windows.length - 1].lateFallBytes =
      curve[curve.length - 1].bytes - (await this.#pacer.measure());
  }

  /** @param {import('./course/steps').Step} step */
  async #take(step) {
    switch (step.do) {
      case 'work':
        return this.#pacer.run(step);
      case 'measure':
        return this.#measure();
      case 'try':
        await this.#pacer.idle(step.waitMs);
        return this.#addToTrial(step.part);
      case 'begin':
        return this.#windows.begin(step.waitMs);
      case 'window':
        return this.#addWindow(step);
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
