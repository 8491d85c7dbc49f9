'use strict';
// The samples that are alive, each with its time of birth, by the function that made them.
const { makerOf } = require('../../source/packages.js');
const { frameKey } = require('../../source/sources.js');
const { thin } = require('../thin.js');

/** @typedef {import('../../types').Frame} Frame */
/**
 * See src/capture/looks/watch.h.
 * @typedef {object} Reading
 * @property {boolean} isSampling
 * @property {boolean} hasRestarted
 * @property {[ordinal: number, bytes: number, objectBytes: number, stack: number][]} survivors
 * @property {Frame[][]} stacks
 * @property {number[]} dead
 * @property {number} allocatedBytes
 * @property {number} externalAllocatedBytes
 * @property {number} provenUntilMs
 */
/** @typedef {{ bornMs: number, bytes: number, objectBytes: number, stack: Frame[], maker: Maker }} Sample `bornMs` is the reading that first saw it. */
/** @typedef {{ key: string, frame: Frame | undefined, samples: Set<Sample>, newest?: Sample }} Maker */
/** @typedef {{ ms: number, levels: Map<string, number> }} Checkpoint By maker, the bytes that a major collection proved alive. */

const MAX_CHECKPOINTS = 32;
/** Marking can last for several readings. */
const RECENT_READINGS = 64;

class Ledger {
  /** @type {Map<number, Sample>} */
  samples = new Map();
  /** @type {Map<string, Maker>} */
  makers = new Map();
  /** @type {Checkpoint[]} The first is the start, when nothing had been sampled. */
  checkpoints;
  #readingsMs;

  /** @param {number} startMs */
  constructor(startMs) {
    this.checkpoints = [{ ms: startMs, levels: new Map() }];
    this.#readingsMs = [startMs];
  }

  /** Samples born until then are alive, not garbage that waits for a collection. */
  get provenUntilMs() {
    return this.checkpoints[this.checkpoints.length - 1].ms;
  }

  /**
   * @param {Reading} reading
   * @param {number} nowMs
   */
  add({ survivors, stacks, dead, provenUntilMs }, nowMs) {
    for (const ordinal of dead) {
      const sample = this.samples.get(ordinal);
      this.samples.delete(ordinal);
      if (sample?.maker.samples.delete(sample) && sample.maker.samples.size === 0)
        this.makers.delete(sample.maker.key);
    }
    for (const [ordinal, bytes, objectBytes, at] of survivors) {
      const frame = makerOf(stacks[at]);
      const key = frame ? frameKey(frame) : '';
      const maker = this.makers.get(key) ?? { key, frame, samples: new Set() };
      const sample = {
        bornMs: this.#readingsMs[this.#readingsMs.length - 1],
        bytes,
        objectBytes,
        stack: stacks[at],
        maker,
      };
      this.makers.set(key, maker);
      this.samples.set(ordinal, sample);
      maker.samples.add(sample);
      maker.newest = sample;
    }
    // Samples are dated by readings, so a collection proves those up to the reading before it.
    const provenMs = this.#readingsMs.findLast((ms) => ms <= provenUntilMs);
    if (provenMs !== undefined && provenMs > this.provenUntilMs) this.#addCheckpoint(provenMs);
    this.#readingsMs = [...this.#readingsMs.slice(-RECENT_READINGS), nowMs];
  }

  /** @param {number} ms */
  #addCheckpoint(ms) {
    /** @type {Checkpoint['levels']} */
    const levels = new Map();
    for (const { bornMs, bytes, maker } of this.samples.values())
      if (bornMs <= ms) levels.set(maker.key, (levels.get(maker.key) ?? 0) + bytes);
    this.checkpoints.push({ ms, levels });
    thin(this.checkpoints, MAX_CHECKPOINTS, (one) => one.ms);
  }
}

module.exports = { Ledger };
