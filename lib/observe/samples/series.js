'use strict';
// Looks from samples alone, for a watcher that can take no census. A function stands in for a holder,
// and its level is what its samples stood for at each major collection.
const { sum } = require('../../groups.js');
const { countWhile } = require('../../sorted.js');
const { plainLevel } = require('../../verdict/holders.js');
const { JUDGE } = require('../../verdict/policy.js');

/** @typedef {import('./ledger.js').Maker} Maker */
/** @typedef {import('./ledger.js').Checkpoint} Checkpoint */
/** @typedef {import('../../verdict/looks').Point} Point */

/** @type {(number: number, ms: number) => Point} */
const pointAt = (number, ms) => ({ number, at: ms, work: ms, ms });

class SampledSeries {
  #makers;
  #checkpoints;
  #birthsMs;
  #grainBytes;

  /**
   * @param {Maker[]} makers Taken together.
   * @param {Checkpoint[]} checkpoints
   */
  constructor(makers, checkpoints) {
    const samples = makers.flatMap((maker) => [...maker.samples]);
    this.#makers = makers;
    this.#checkpoints = checkpoints;
    this.#birthsMs = samples.map(({ bornMs }) => bornMs).sort((a, b) => a - b);
    this.#grainBytes = sum(samples.map(({ bytes }) => bytes)) / samples.length;
    const large = samples.filter(
      ({ objectBytes, bytes }) => objectBytes >= (1 - JUDGE.variationShare) * bytes,
    );
    /** An array's storage or a string that only grows is one large object, and always young. */
    this.isStorage = large.length > samples.length / 2;
  }

  /** @param {Checkpoint} checkpoint */
  #bytesAt = ({ levels }) => sum(this.#makers.map(({ key }) => levels.get(key) ?? 0));

  /** @type {(afterMs: number, untilMs: number) => number} In O(log n), since a large heap has thousands. */
  countBorn = (afterMs, untilMs) =>
    countWhile(this.#birthsMs, (ms) => ms <= untilMs) -
    countWhile(this.#birthsMs, (ms) => ms <= afterMs);

  /** @returns {Point[]} */
  levels = () =>
    this.#checkpoints.map((checkpoint, number) => {
      const bytes = this.#bytesAt(checkpoint);
      return {
        ...pointAt(number, checkpoint.ms),
        level: { ...plainLevel(bytes), storeBytes: bytes },
      };
    });

  /**
   * The cohorts that were born since a collection, and that the latest one has proved alive.
   * @param {Checkpoint} start
   * @param {number} seenMs Samples up to then may be garbage, so they can only show that growth has ended.
   * @returns {Point[]}
   */
  cohortsSince(start, seenMs) {
    const proof = this.#checkpoints[this.#checkpoints.length - 1];
    const spanMs = proof.ms - start.ms;
    const { confirmed } = JUDGE.parts;
    const ends = Array.from(
      { length: confirmed },
      (_, at) => start.ms + (spanMs * (at + 1)) / confirmed,
    );
    const counts = ends.map((ms, at) => this.countBorn(ends[at - 1] ?? start.ms, ms));
    const unproven = Math.min(
      this.countBorn(proof.ms, Infinity),
      (sum(counts) * Math.max(0, seenMs - proof.ms)) / spanMs,
    );
    const points = [start.ms, ...ends, Math.max(seenMs, proof.ms)].map((ms, number) =>
      pointAt(number, ms),
    );
    points[0].level = plainLevel(this.#bytesAt(start));
    Object.assign(points[points.length - 1], {
      cohortsSince: 0,
      level: {
        ...plainLevel(this.#bytesAt(proof) + unproven * this.#grainBytes),
        cohorts: [...counts, unproven].map((count, at) => [at + 1, count]),
        grainBytes: this.#grainBytes,
      },
    });
    return points;
  }
}

module.exports = { SampledSeries };
