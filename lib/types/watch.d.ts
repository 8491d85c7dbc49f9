// @ts-ignore Without @types/node, a watcher has just the methods that are declared here.
import type { EventEmitter } from 'node:events';
import type { Leak } from './hunt';
import type { Frame, Interval, SourceOptions } from './results';

/**
 * `rssBytes` is the sum of `heapResidentBytes`, `codeBytes`, `mallocUsedBytes`, `mallocFreeBytes`,
 * `mappedFileBytes` and `unexplainedBytes`. Null is a figure that this system does not give.
 */
export interface MemoryBreakdown {
  rssBytes: number;
  /** This thread's objects, dead or alive. */
  heapBytes: number;
  /** What V8's spaces take, without compiled code. */
  heapResidentBytes: number;
  spaces: { name: string; usedBytes: number; residentBytes: number }[];
  codeBytes: number;
  /** The contents of this thread's Buffers and ArrayBuffers. */
  bufferBytes: number;
  /** Other memory that V8 is told about, such as zlib's and very long strings. */
  otherExternalBytes: number;
  /** With Buffers. */
  mallocUsedBytes: number | null;
  /** `mallocUsedBytes` without Buffers. */
  nativeBytes: number | null;
  /** Free, but still resident: fragmentation. */
  mallocFreeBytes: number | null;
  mappedFileBytes: number | null;
  /** Negative if memory was allocated and never touched. */
  unexplainedBytes: number;
}

export function memoryBreakdown(): MemoryBreakdown;

export type MemoryPart = 'heap' | 'buffers' | 'native' | 'fragmentation' | 'unexplained';

export interface WatchOptions extends SourceOptions {
  /** Between readings. Growth must last for 56 of them. Default 10,000. */
  intervalMs?: number;
  /** The mean bytes between samples. Default 524,288. */
  interval?: number;
  /** Default 12. */
  stackDepth?: number;
  /** Where the record of its peaks stays, if the process is killed. Default: HEAPLINE_DIR, or none. */
  dir?: string | URL | false;
  /** False keeps V8 from inlining, for exact stacks. Default true. */
  inlining?: boolean;
  /** False never forks. Then a leak has a stack but no holder, and waits for a major collection. Default true. */
  census?: boolean;
  /** A folder in which to keep a forked snapshot for each leak. */
  snapshot?: false | string | URL;
  /** Keep the program's data in that snapshot, and dictionaries' keys in holders and paths. Default false. */
  strings?: boolean;
  /** Overrule `strings`. Default false. */
  redact?: boolean;
}

export interface WatchEvidence {
  /** The stretch in which it grew. */
  spanMs: number;
  grownBytes: number;
  /** Of this holder or stack, or in this part. */
  liveBytes: number;
  /** How many sampled objects that rests on. 0 for a part, which is measured. */
  samples: number;
  /** The growth in successive parts of the stretch. */
  steps: number[];
}

/** What a census adds. It is as in a hunt's report. */
export type WatchedHolder = Omit<
  Leak,
  'bytesPerRun' | 'externalBytesPerRun' | 'kept' | 'stack' | 'advice' | 'thread'
>;

export interface WatchedLeak extends Partial<WatchedHolder> {
  part: MemoryPart;
  /** Innermost first. Empty if no function stands out. */
  stack: Frame[];
  bytesPerHour: number;
  /** Null outside the heap. */
  msUntilHeapLimit: number | null;
  evidence: WatchEvidence;
  /** This cause was reported before, and its rate has tripled since. */
  isWorse: boolean;
  advice: string;
  memory: MemoryBreakdown;
  threadId: number;
  notes: string[];
  /** These need a folder as the `snapshot` option. */
  file?: string;
  snapshotError?: string;
}

export interface WatchReading {
  threadId: number;
  memory: MemoryBreakdown;
  /** Since the reading before. */
  allocatedBytes: number;
  /** False while something else has V8's sampler. */
  isSampling: boolean;
  /** How long this reading held the event loop. */
  pauseMs: number;
}

export interface WatcherEvents {
  leak: WatchedLeak;
  reading: WatchReading;
  error: unknown;
}

/** Its events are also on the diagnostics channels `heapline:leak` and `heapline:reading`. */
export interface Watcher extends EventEmitter {
  on<Name extends keyof WatcherEvents>(
    name: Name,
    listener: (event: WatcherEvents[Name]) => void,
  ): this;
  once<Name extends keyof WatcherEvents>(
    name: Name,
    listener: (event: WatcherEvents[Name]) => void,
  ): this;
  off<Name extends keyof WatcherEvents>(
    name: Name,
    listener: (event: WatcherEvents[Name]) => void,
  ): this;
  on(name: string | symbol, listener: (...args: any[]) => void): this;
  once(name: string | symbol, listener: (...args: any[]) => void): this;
  off(name: string | symbol, listener: (...args: any[]) => void): this;
  /** Estimated bars, up to the reading before the last. Blue has garbage that V8 has yet to collect. */
  timeline(): Interval[];
  stop(): void;
}

export function watch(options?: WatchOptions): Watcher;
export function formatWatchedLeak(leak: WatchedLeak): string;
