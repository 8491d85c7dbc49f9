'use strict';
// Follows each native stack from one reading of the samples to the next.

/**
 * What native code had taken since sampling began, and not given back, at each of some readings.
 * @typedef {object} NativeSeries
 * @property {number[]} at
 * @property {NativeStack[]} stacks
 * @property {string[]} unseenModules They seem to have an allocator of their own.
 */
/**
 * @typedef {object} NativeStack
 * @property {'malloc' | 'mapping' | 'wasm' | import('../verdict/looks').Resource} kind
 * @property {import('../types').NativeFrame[]} nativeStack
 * @property {import('../types').Frame[]} stack The JavaScript that called in, as recorded.
 * @property {number[]} levels Bytes of memory, and otherwise counts.
 * @property {number} samples At the last reading.
 */
/**
 * See src/core/graph/native_profile.h.
 * @typedef {object} NativeProfile
 * @property {{ kind: NativeStack['kind'], amount: number, samples: number, nativeStack: number[], stack: number[] }[]} rows
 * @property {import('../types').NativeFrame[]} nativeFrames
 * @property {import('../types').Frame[]} frames
 * @property {string[]} unseenModules
 */

class NativeHistory {
  /** @type {number[]} */
  #at = [];
  /** @type {Map<string, NativeStack>} Those of the latest reading. */
  #stacks = new Map();
  /** @type {string[]} */
  #unseenModules = [];

  /**
   * @param {number} at
   * @param {NativeProfile} profile
   */
  add(at, { rows, nativeFrames, frames, unseenModules }) {
    const earlier = this.#stacks;
    this.#stacks = new Map();
    for (const { kind, amount, samples, ...numbers } of rows) {
      const nativeStack = numbers.nativeStack.map((number) => nativeFrames[number]);
      const stack = numbers.stack.map((number) => frames[number]);
      const key = JSON.stringify([kind, nativeStack.map(({ offset }) => offset), stack]);
      const levels = [...(earlier.get(key)?.levels ?? this.#at.map(() => 0)), 0];
      const known = this.#stacks.get(key) ?? { kind, nativeStack, stack, levels, samples: 0 };
      known.levels[this.#at.length] += amount;
      known.samples += samples;
      this.#stacks.set(key, known);
    }
    // What has been freed since must be set against what other stacks have gained.
    for (const [key, stack] of earlier)
      if (!this.#stacks.has(key) && this.#countsLater(stack.levels))
        this.#stacks.set(key, { ...stack, levels: [...stack.levels, 0], samples: 0 });
    this.#at.push(at);
    this.#unseenModules = unseenModules;
  }

  /** @param {number[]} levels Whether a rule may yet need them: those use the first reading, the middle one and the last. */
  #countsLater = (levels) =>
    levels.some((level, at) => level > 0 && (at === 0 || at >= Math.floor(levels.length / 2)));

  /** @returns {NativeSeries | undefined} */
  get series() {
    if (this.#at.length === 0) return undefined;
    const stacks = [...this.#stacks.values()];
    return { at: [...this.#at], stacks, unseenModules: this.#unseenModules };
  }
}

module.exports = { NativeHistory };
