import type { Leak } from './hunt';
import type { Held, SourceOptions } from './results';

/** The most that a program held at one time. */
export interface Peak {
  /** The heap, Buffers and native memory, without garbage. */
  bytes: number;
  /** The part of that which no look has seen. It is reckoned from how memory rose after the last one. */
  estimatedBytes?: number;
  /** Since the start of the command, the observation or the call. */
  atMs: number;
  /** What only waited for a collection then. It comes on top. */
  garbageBytes: number;
  /** The part of `bytes` that native code had taken, if that was much. Otherwise 0. */
  nativeBytes: number;
  /** Of its process. */
  rssBytes: number;
  /** The least that a later look found. */
  laterBytes?: number;
  /** As of the nearest look, largest first. */
  holders: (Held &
    Pick<Leak, 'callSite' | 'site' | 'store' | 'declaredAt' | 'nativeStack'> & { bytes: number })[];
  /** Where there are several: whose holders those are, and what the others had at that time, which is in `bytes`. */
  thread?: Leak['thread'];
  otherThreadsBytes?: number;
  /** That thread at each look. `byHolder` is in the order of `holders`. */
  curve?: { atMs: number; bytes: number; garbageBytes: number; byHolder: number[] }[];
  /** As given with `--max-peak`. */
  limitBytes?: number;
}

/** What one request holds, or one run of a scenario. */
export interface RequestCost {
  inFlightBytes: number;
  /** What a timer keeps after the answer. */
  afterAnswer?: { bytes: number; ms: number };
  /** How many in flight would fill `limitBytes`, which is `--memory-limit` or else the heap's limit. */
  mostAtOnce: number;
  limitBytes: number;
  isLimitGiven: boolean;
}

/** A row of `heapline summary DIR --json`. */
export interface RecordSummary {
  folder: string;
  state: 'killed' | 'diedAtHeapLimit' | 'exited' | 'running';
  pids: number[];
  /** In ISO 8601. */
  startedAt: string;
  peak?: Peak;
}

export interface PeakOptions extends SourceOptions {
  /** Show the program's data, such as a dictionary's keys. Default false. */
  strings?: boolean;
}

/** Calls `fn` once, and tells the most that it held, above the level before the call. */
export function measurePeak(fn: () => unknown, options?: PeakOptions): Promise<Peak>;

/** Rejects if that is more. `error.peak` has the data. */
export function assertPeakAtMost(
  fn: () => unknown,
  bytes: number,
  options?: PeakOptions,
): Promise<void>;
