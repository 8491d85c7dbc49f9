import type { FileOptions, HeapDeltaOptions, MappingOptions } from './capture';
import type { Peak, RequestCost } from './peak';
import type { CodePlace, Dragged, Frame, Frees, Held, HolderParts, Step } from './results';
import type { MemoryPart } from './watch';

export interface HuntProgress {
  phase: 'waiting' | 'running' | 'settling' | 'capturing';
  runs: number;
  elapsedMs: number;
}

export interface HuntOptions extends FileOptions, MappingOptions {
  /** Runs before anything is measured. Default 0: the hunt tells warm-up from leaks by itself. */
  warmup?: number;
  /** No verdict comes before this many runs. Default: 1200 if memory grows and time allows. */
  minRuns?: number;
  /** Default 500,000. */
  maxRuns?: number;
  /** No run starts after this time, though a snapshot in progress is finished. Default 30,000. */
  maxMs?: number;
  /** How long one run may take to settle. Default 10,000. */
  runTimeoutMs?: number;
  /** Entries that expire within this time are no leak. Default 1000. */
  expiryMs?: number;
  /** Runs in flight at once. Default 1. */
  concurrency?: number;
  /** Leaks of up to this rate, together, count as clean. Default 0. */
  toleratedBytesPerRun?: number;
  /** Known leaks. A string matches a part of the holder, or a package's whole name. */
  ignore?: (string | RegExp | { holder?: string | RegExp; package?: string })[];
  /** Sample native memory even if it does not grow, for `nativeSamples`. Default false. */
  native?: boolean;
  /** Show the program's data, such as a dictionary's keys, and keep it in `file`. Default false. */
  strings?: boolean;
  signal?: AbortSignal;
  onProgress?: (progress: HuntProgress) => void;
}

export type LeakKind =
  | 'listener'
  | 'timer'
  | 'promise'
  | 'mock'
  | 'map'
  | 'set'
  | 'array'
  | 'string'
  | 'chain'
  | 'handle'
  | 'pinned'
  | 'native'
  | 'code'
  | 'object';

export interface NativeFrame {
  /** Demangled. In a stripped module it is the offset, as in `0x1a2b`. */
  symbol: string;
  /** The path of the program or the shared object. */
  module: string;
  /** Of the call in that module, as addr2line takes it. */
  offset: number;
}

/** It has `freesBytes` and `sharedWith` if other holders have to let go too. */
export interface Leak extends Held, Partial<Omit<Frees, 'entries'>> {
  /** All that it costs: the heap, Buffers, native memory and threads. */
  bytesPerRun: number;
  /** The part of `bytesPerRun` that is outside the heap. */
  externalBytesPerRun: number;
  /** The part of `externalBytesPerRun` that native code has taken, with that of threads. */
  nativeBytesPerRun: number;
  /** Where most of that was taken, innermost first. */
  nativeStack?: NativeFrame[];
  /** What else it uses up. `files` are descriptors of any kind but sockets. */
  resourcesPerRun?: Partial<
    Record<'workers' | 'threads' | 'children' | 'sockets' | 'files', number>
  >;
  /** Other holders with the same cause. Their bytes are included. */
  alsoHeldBy: string[];
  alsoHeldByParts: HolderParts[];
  kind: LeakKind;
  /** Root first, ending at one leaked object. */
  path: Step[];
  /** By class, largest first. A count is left out if it would rest on samples. */
  kept: { name: string; countPerRun?: number; bytesPerRun: number }[];
  /** The holder's size at each look. In a hunt, it is counted from the first. */
  curve?: LeakReport['curve'];
  /** Innermost first. */
  stack: Frame[];
  /** Where the object that the holder keeps directly was made: the expression if
   * `exact`, and otherwise the start of its function. */
  site?: CodePlace & { exact: boolean };
  /** The statement that puts it into the holder, if there is just one. It is `exact` if it was seen to, or is given the very object that leaks. */
  store?: CodePlace & { exact?: boolean };
  /** The innermost line of the user's own code that leads to the leak, such as the call of
   * `subscribe`. Unless `exact`, it is the likeliest line, or the start of its function. */
  callSite?: CodePlace & { exact: boolean };
  /** Where the holder is declared or made. */
  declaredAt?: CodePlace;
  dragsAlong?: Dragged;
  /** The npm package, or `node`, whose code fills the holder. Missing for the program's own. */
  package?: { name: string; version: string };
  /** The Worker whose heap it is in, or the process if that is not the only one or the one that was started. */
  thread?: { pid: number; threadId: number };
  /** Empty if none fits. */
  advice: string;
  /** Of the process that has it. A series of snapshots does not tell. */
  nodeVersion?: string;
}

/** What the `…PerRun` figures are per. In a series of snapshots without times, a run is the step from one to the next. */
export type Unit = 'run' | 'request' | 'second';

/** A `reason` as data, from which text and pages word it. Later releases may add codes. */
export type Excuse =
  | { code: 'ignored' | 'runner' | 'turnsOver' | 'levelled' }
  /** One rise that is small, or that the heap as a whole did not share, does not stand against `clean`. */
  | { code: 'unconfirmed'; isOneRise?: boolean }
  | { code: 'tolerated'; rate: number }
  | { code: 'warmUp'; span: number }
  /** A bound that was read from the code. Unless `isTested`, the hunt did not get as far as that. */
  | { code: 'limit'; limit: number; ceilingBytes: number; isTested: boolean }
  /** In a hunt, the ceiling is for `perSecond` runs a second. Otherwise it is for the program's own pace. */
  | { code: 'expires'; ms: number; perSecond?: number; ceilingBytes: number; isTested: boolean }
  /** It gains less and less for the same work. The ceiling is estimated from that. */
  | { code: 'filling'; ceilingBytes: number };

/** The same for the verdict. A `span` is a number of runs, and a `limit` is what ran out. */
export type Because =
  | { code: 'growing'; isThreat: boolean; mayBeCache: boolean; limit?: 'work' | 'time' }
  | { code: 'unheld'; rate: number; part?: 'native' | 'code' | 'cached' | 'unexplained' }
  /** Their number rose, and there was no time to see whether it levels off. */
  | { code: 'resource'; resource: 'threads' | 'children' | 'sockets' | 'files' }
  | { code: 'unmeasured'; threadId: number }
  /** The process had too little traffic. At its pace, `neededMs` would do, unless that is null. */
  | { code: 'quiet'; allocatedBytes: number; neededMs: number | null }
  | { code: 'ended' }
  /** A job held more as it went on, and then ended. With `--max-peak`, it kept within that. */
  | { code: 'accumulates' | 'withinPeak' }
  /** A process or a Worker ran that could not be followed. The notes name it. */
  | { code: 'unfollowed' }
  /** The requests did not run the code that was meant. The route's `traffic` says why. */
  | { code: 'missed' }
  /** So many of a launcher's processes could not be armed. */
  | { code: 'unreached'; processes: number }
  /** `nativeRate` is to native memory what `detectableBytesPerRun` is to the heap and to Buffers. */
  | { code: 'still'; span: number; nativeRate?: number; toleratedRate?: number }
  /** With `lifetimeMs`, the holder's code may drop entries after that long, in a way that could not be read. */
  | {
      code: 'unsettled';
      limit: 'work' | 'time' | 'memory' | 'windows';
      holderParts?: HolderParts;
      lifetimeMs?: number;
    };

export interface ExcusedGrowth extends Held {
  bytes: number;
  reason: string;
  because: Excuse;
  /** What it will grow to, if a bound was read or can be estimated. */
  ceilingBytes?: number;
}

/** What `heapline diagnose`, `diff` or `run` looked at. The files are in the order of their times. */
export type Observed =
  | { kind: 'process'; pids: number[]; longestPauseMs: number }
  | { kind: 'series'; files: string[] }
  | {
      kind: 'command';
      /** Without `--strings`, its arguments are one `…`. */
      command: string[];
      /** The command's own. One of these two is null. */
      exitCode: number | null;
      signal: string | null;
      /** The Node processes that it started. */
      pids: number[];
      diedAtHeapLimit: { pid: number; threadId: number }[];
    };

export interface LargeHolder extends Held, Partial<Frees> {
  bytes: number;
  /** Of its heap, from 0 to 1. */
  share: number;
  thread?: Leak['thread'];
}

export interface LeakReport {
  /** Of this shape, for a report that is stored as JSON. */
  version: number;
  verdict: 'leak' | 'clean' | 'inconclusive';
  reason: string;
  because: Because;
  unit: Unit;
  runs: number;
  elapsedMs: number;
  /** The sum of the leaks. Without any, the slope of memory over the last runs. */
  bytesPerRun: number;
  /** The smallest steady leak on the heap or in Buffers that would have been seen. */
  detectableBytesPerRun: number;
  /** Null unless the heap leaks. */
  runsUntilHeapLimit: number | null;
  /** Largest first. */
  leaks: Leak[];
  /** Growth that was seen and is not counted: bounded, ignored or tolerated. */
  excused: ExcusedGrowth[];
  /** Bytes per run by which each part of memory grew steadily, or 0. */
  growth: Record<MemoryPart, number>;
  /** The most native memory that only waited for a collection, if that was much. */
  uncollectedNativeBytes?: number;
  /** What each native stack gained while it was sampled, largest first. */
  nativeSamples?: { bytes: number; stack: Frame[]; nativeStack: NativeFrame[] }[];
  /** Memory in use after a collection, without compiled code. */
  curve: { runs: number; bytes: number }[];
  /** One for each script whose map is missing, stale or broken. */
  notes: string[];
  /** These two are there unless the report is a hunt's. */
  observed?: Observed;
  /** What fills the heap already, whether or not it grows. Largest first. */
  largest?: LargeHolder[];
  /** Of `run`, `diagnose` and a hunt on a server. */
  peak?: Peak;
  /** Of a hunt on a server. */
  request?: RequestCost;
  /** False if it has none of the program's data. */
  hasStrings?: boolean;
  /** The timeline kept as evidence. */
  file?: string;
  /** With `--snapshot`: of the thread that leaks, taken after the verdict. Its ids are not those of the paths here. */
  snapshotFile?: string;
}

export interface ComparedLeak {
  holder: string;
  /** The route, in a hunt on a server. */
  url?: string;
  /** The first of its lines. */
  where?: Frame;
}

/** What `heapline diff before.json after.json --json` prints. */
export interface FixProof {
  /** `hourly` rates are per second too. */
  units: { before: string; after: string };
  verdictAfter: LeakReport['verdict'];
  fixed: (ComparedLeak & {
    beforeBytesPerRun: number;
    afterBytesPerRun: 0;
    detectableBytesPerRun: number;
  })[];
  remaining: (ComparedLeak & { beforeBytesPerRun: number; afterBytesPerRun: number })[];
  added: (ComparedLeak & { afterBytesPerRun: number })[];
  /** The later report does not have them, but might have missed them. */
  unproven: (ComparedLeak & {
    beforeBytesPerRun: number;
    because: 'notHunted' | 'inconclusive' | 'excused' | 'otherWork' | 'tooShort';
  })[];
}

export type Run = (i: number) => unknown;

/** Calls `run` over and over, and tells whether it leaks, how much, who holds it and who made it. */
export function findLeaks(run: Run, options?: HuntOptions): Promise<LeakReport>;

/** Rejects unless the verdict is 'clean'. The message is the report, and `error.report` has the data. */
export function assertNoLeak(run: Run, options?: HuntOptions): Promise<void>;

/** Instances are counted by the name of their class, so those of a subclass are not among them. */
export type RetentionLimit =
  number | { instancesOf: string | (abstract new (...args: never[]) => unknown); count: number };

export interface RetentionOptions extends HeapDeltaOptions {
  /** Show the program's data in the path to an instance. Default false. */
  strings?: boolean;
}

/** Rejects if the runs, together, leave more bytes or instances behind than the limit. */
export function assertRetainsAtMost(
  fn: Run,
  limit: RetentionLimit,
  options?: RetentionOptions,
): Promise<void>;

export function formatReport(report: LeakReport, options?: { colour?: boolean }): string;
