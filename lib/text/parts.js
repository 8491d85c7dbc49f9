'use strict';
// What to call each part of a process's memory, and what to do if it grows.

/** @type {Record<import('../types').MemoryPart | 'code' | 'cached', { name: string, advice: string }>} */
const PART_WORDS = {
  heap: {
    name: 'the heap',
    advice:
      'No single function stands out. Take two snapshots some time apart, and run `heapline diff` on them.',
  },
  buffers: {
    name: 'Buffers',
    advice:
      'Some object keeps Buffers or ArrayBuffers. A snapshot names it: run `heapline summary` on one.',
  },
  native: {
    name: 'native code',
    advice:
      'Memory from malloc is not given back. Close each stream, handle or addon object when its work ends. If an addon itself leaks, heaptrack finds the line.',
  },
  code: {
    name: 'compiled code',
    advice:
      'V8 keeps compiling and the code stays. Make each function, RegExp or WebAssembly module once, and use it again.',
  },
  cached: {
    name: 'compilation cache',
    advice:
      'V8 keeps the source of each script, eval and new Function for several major collections, and makes those rarer as the heap grows. Compile once and use the result again, or start Node with --no-compilation-cache.',
  },
  fragmentation: {
    name: 'fragmentation',
    advice:
      'malloc holds memory that is free but scattered. No object leaks: try MALLOC_ARENA_MAX=2, or jemalloc.',
  },
  unexplained: {
    name: 'memory outside V8 and malloc',
    advice:
      "That is Workers' heaps, threads' stacks, direct mappings, or native code under another allocator.",
  },
};

module.exports = { PART_WORDS };
