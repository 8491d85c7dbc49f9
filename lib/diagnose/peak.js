'use strict';
// The peak of one observed thread: the highest of its regular looks, or of those that it took itself.
const { setTimeout: delay } = require('node:timers/promises');
const { native } = require('../native/load.js');
const { heightOf, heldAtPeak, weigh } = require('../observe/peak.js');
const { load } = require('../results/open.js');
const { PEAK } = require('../verdict/policy.js');

/** @typedef {import('../types').Heap} Heap */

class ThreadPeak {
  #startMs = performance.now();
  /** @type {import('../explain/peak.js').Moment[]} */
  moments = [];
  /** @type {import('../observe/peak.js').Height | undefined} */
  height;
  /** @type {{ body: Buffer, samplingInterval: number, liveBytes: number } | undefined} */
  #best;

  /**
   * @param {{ body: Buffer, samplingInterval: number }} census
   * @param {{ weight: import('../observe/peak.js').Weight, usedBytes: number, rssBytes: number }} facts
   */
  addLook(census, { weight, usedBytes, rssBytes }) {
    const [{ liveBytes }, atMs] = [weight, Math.round(performance.now() - this.#startMs)];
    this.moments.push({ atMs, usedBytes, weight });
    if (liveBytes <= (this.#best?.liveBytes ?? 0)) return;
    this.#best = { ...census, liveBytes };
    this.height = {
      bytes: liveBytes,
      atMs,
      garbageBytes: Math.max(0, usedBytes - liveBytes),
      nativeBytes: 0,
      rssBytes,
    };
  }

  /**
   * @param {() => ReturnType<import('./target.js').Target['readPeak']>} read
   * @param {boolean} isAlone The only thread of its process, so that native memory is its own.
   */
  async addOwnLooks(read, isAlone) {
    let { head, body } = await read();
    for (; head.isPending; { head, body } = await read()) await delay(50);
    const height = heightOf(head.looks, {
      minNativeBytes: isAlone ? PEAK.minNativeBytes : Infinity,
      hasStart: false,
    });
    if (!height || height.bytes <= (this.height?.bytes ?? 0)) return;
    this.height = height;
    if (body.length === 0) return;
    const heap = /** @type {Heap} */ (await load(native.pipeOf(body), {}));
    const weight = await weigh(heap).finally(() => heap.close());
    if (weight.liveBytes <= (this.#best?.liveBytes ?? 0)) return;
    this.#best = { body, samplingInterval: head.samplingInterval, liveBytes: weight.liveBytes };
    this.moments.push({
      atMs: height.atMs,
      usedBytes: weight.liveBytes + height.garbageBytes,
      weight,
    });
    this.moments.sort((a, b) => a.atMs - b.atMs);
  }

  /** @param {import('../source/sources.js').Sources} sources */
  async describe(sources) {
    if (!this.#best || !this.height) return undefined;
    const heap = /** @type {Heap} */ (await load(native.pipeOf(this.#best.body), {}));
    const held = await heldAtPeak(heap, this.#best).finally(() => heap.close());
    return require('../explain/peak.js').describePeak(
      this.height,
      { held, moments: this.moments },
      sources,
    );
  }
}

module.exports = { ThreadPeak };
