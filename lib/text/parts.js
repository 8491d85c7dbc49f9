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
      'Memory from malloc is not given back. Close each stream, handle or addon object when its work ends.',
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

/** The resources other than memory that can run out, in the order in which reports list them. */
const RESOURCE_WORDS = {
  workers: {
    name: 'Workers',
    noun: 'Worker',
    plural: 'Workers',
    advice: 'Workers are started and never end. Make one and use it again, or terminate each.',
  },
  threads: {
    name: 'threads',
    noun: 'thread',
    plural: 'threads',
    advice: 'Threads are started and never end. Close whatever owns them when its work ends.',
  },
  children: {
    name: 'child processes',
    noun: 'child process',
    plural: 'child processes',
    advice: 'Child processes are started and never end. Close the stdin of each, or kill it.',
  },
  sockets: {
    name: 'open sockets',
    noun: 'socket',
    plural: 'sockets',
    advice:
      'Sockets are opened and never closed, until there are too many: EMFILE. End or destroy each on every path, or use one again.',
  },
  files: {
    name: 'open files',
    noun: 'file descriptor',
    plural: 'file descriptors',
    advice:
      'Files are opened and never closed, until there are too many: EMFILE. Close each on every path, and destroy a stream that is not read to its end.',
  },
};

module.exports = { PART_WORDS, RESOURCE_WORDS };
