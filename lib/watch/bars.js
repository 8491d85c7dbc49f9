'use strict';
// The watcher's timeline. However long it runs, it has a bounded number of equally long bars.
const { Sources } = require('../source/sources.js');
const { usualStack } = require('../observe/samples/hot-stacks.js');

/** @typedef {{ startMs: number, endMs: number, readings: number, allocatedBytes: number, externalAllocatedBytes: number, lostLiveBytes: number }} Bar */

const MAX_BARS = 240;
const STACKS_PER_BAR = 3;

class Bars {
  /** @type {Bar[]} */
  #bars = [];
  #readingsPerBar = 1;
  #startMs;
  /** @type {Bar | undefined} The last reading's. Its survivors come with the next. */
  #open;

  /** @param {number} startMs */
  constructor(startMs) {
    this.#startMs = startMs;
  }

  /** @type {(into: Bar, next: Bar) => Bar} */
  static #join = (into, next) => ({
    startMs: into.startMs,
    endMs: next.endMs,
    readings: into.readings + next.readings,
    allocatedBytes: into.allocatedBytes + next.allocatedBytes,
    externalAllocatedBytes: into.externalAllocatedBytes + next.externalAllocatedBytes,
    lostLiveBytes: into.lostLiveBytes + next.lostLiveBytes,
  });

  /**
   * @param {import('../observe/samples/ledger.js').Reading} reading
   * @param {number} nowMs
   */
  add({ allocatedBytes, externalAllocatedBytes }, nowMs) {
    const [closed, bars] = [this.#open, this.#bars];
    this.#open = {
      startMs: closed?.endMs ?? this.#startMs,
      endMs: nowMs,
      readings: 1,
      allocatedBytes,
      externalAllocatedBytes,
      lostLiveBytes: 0,
    };
    if (!closed) return;
    bars.push(
      bars[bars.length - 1]?.readings < this.#readingsPerBar
        ? Bars.#join(/** @type {Bar} */ (bars.pop()), closed)
        : closed,
    );
    if (bars.length <= MAX_BARS) return;
    this.#readingsPerBar *= 2;
    this.#bars = bars.flatMap((bar, at) =>
      at % 2 ? [] : bars[at + 1] ? Bars.#join(bar, bars[at + 1]) : bar,
    );
  }

  /**
   * Samples are in the order of their birth, and so are bars.
   * @param {import('../observe/samples/ledger.js').Ledger} ledger
   */
  #samplesByBar(ledger) {
    const byBar = this.#bars.map(
      () => /** @type {import('../observe/samples/ledger.js').Sample[]} */ ([]),
    );
    let at = 0;
    for (const sample of ledger.samples.values()) {
      while (this.#bars[at]?.endMs < sample.bornMs) at++;
      byBar[at]?.push(sample);
    }
    return byBar;
  }

  /**
   * Another sampler has taken over and our samples are lost, so each bar keeps the live bytes that it
   * last had.
   * @param {import('../observe/samples/ledger.js').Ledger} ledger
   */
  freeze(ledger) {
    this.#samplesByBar(ledger).forEach((samples, at) =>
      samples.forEach(({ bytes }) => (this.#bars[at].lostLiveBytes += bytes)),
    );
  }

  /**
   * @param {import('../observe/samples/ledger.js').Ledger} ledger
   * @param {string[] | false} sourceMaps
   * @returns {import('../types').Interval[]}
   */
  timeline(ledger, sourceMaps) {
    const sources = new Sources(sourceMaps);
    return this.#samplesByBar(ledger).map((samples, at) => {
      const { startMs, endMs, allocatedBytes, externalAllocatedBytes, lostLiveBytes } =
        this.#bars[at];
      const rows = [...new Set(samples.map((sample) => sample.maker))].map((maker) => {
        const own = samples.filter((sample) => sample.maker === maker);
        return {
          maker: { ...maker, samples: new Set(own) },
          liveBytes: own.reduce((total, { bytes }) => total + bytes, 0),
        };
      });
      const liveBytes = rows.reduce((total, row) => total + row.liveBytes, lostLiveBytes);
      return {
        startMs: startMs - this.#startMs,
        endMs: endMs - this.#startMs,
        allocatedBytes: Math.max(allocatedBytes, liveBytes),
        liveBytes,
        externalAllocatedBytes,
        externalLiveBytes: 0,
        estimated: true,
        stacks: rows
          .sort((a, b) => b.liveBytes - a.liveBytes)
          .slice(0, STACKS_PER_BAR)
          .map(({ maker, liveBytes }) => ({
            liveBytes,
            stack: usualStack(maker).map(sources.frame),
          })),
      };
    });
  }
}

module.exports = { Bars };
