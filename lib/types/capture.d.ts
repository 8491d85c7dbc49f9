import type {
  Interval,
  JobOptions,
  Profile,
  Recording,
  SampledRecording,
  SourceOptions,
} from './results';

export interface Memory {
  heapBytes: number;
  /** The contents of Buffers and ArrayBuffers, and other memory that V8 is told about. */
  externalBytes: number;
  rssBytes: number;
}

/** Collects all garbage, synchronously. */
export function forceGC(): Memory;
/** Collects all garbage, and turns the event loop so that WeakRefs clear and finalizers run. */
export function settle(): Promise<Memory>;

export interface HeapDeltaOptions {
  /** Calls before the measurement. Default 0. */
  warmup?: number;
  /** Default 1. */
  runs?: number;
  /** Watch the idle process for this long first, and subtract its rate of growth. Default 0. */
  idleMs?: number;
}

/** The Memory fields are after minus before. */
export interface HeapDelta extends Memory {
  /** Heap plus external. */
  bytes: number;
  bytesPerRun: number;
  runs: number;
  /** What was subtracted as idle growth. */
  idleBytes: number;
  /** Heap plus external, before the runs. */
  baselineBytes: number;
  /** True within 2% of the baseline, false over 5%, and null between. */
  recovered: boolean | null;
}

export function heapDelta(
  fn: (i: number) => unknown,
  options?: HeapDeltaOptions,
): Promise<HeapDelta>;

export interface FileOptions {
  /** A file; or a folder, or `true` for the working directory, to get a default name. */
  file?: string | URL | true;
  /** Default: whether the name ends in `.gz`. */
  gzip?: boolean;
}

export interface MappingOptions extends SourceOptions {
  /** Write the file's stacks with their original names and places. Default false. */
  mapLocations?: boolean;
}

export interface SamplingOptions extends FileOptions, MappingOptions {
  /** The mean number of bytes between samples. Default 32768. */
  interval?: number;
  /** Also count objects that have been collected. Default false. */
  includeCollected?: boolean | 'major' | 'minor';
  /** Frames kept, from the innermost. Default 256. */
  stackDepth?: number;
  /** False keeps V8 from inlining, which charges a hot function to its caller. Default true. */
  inlining?: boolean;
  /** Also sample what native code takes from malloc and mmap, and has not freed. Default false. */
  native?: boolean;
}

export interface Sampler {
  /** The profile so far. */
  profile(): Profile;
  /** If the write fails, sampling goes on and `stop` can be called again. */
  stop(options?: FileOptions): Promise<Profile>;
  /** Stops without a result. Does nothing if it has stopped. */
  discard(): void;
}

export function startSampling(options?: SamplingOptions): Sampler;

export interface TrackingOptions extends FileOptions, MappingOptions {
  /** True records a stack for every allocation, which is slow. 'sampled' is for a live server. Default true. */
  stacks?: boolean | 'sampled';
  /** Bytes for each sample. Default 65536 with `stacks: 'sampled'`, and 32768 with `sampled`. */
  interval?: number;
  /** The shortest interval. On a large heap they grow longer. Default 50. */
  intervalMs?: number;
  /** Default: false with `stacks: true`, and otherwise true. */
  inlining?: boolean;
}

export interface Tracker<Result = Recording> {
  /** Ends the current interval and labels it. */
  mark(label: string): void;
  /** The intervals that have ended so far. */
  timeline(): Interval[];
  /** If the write fails, recording goes on and `stop` can be called again. */
  stop(options?: Omit<SnapshotOptions, 'redact' | 'keepIds'>): Promise<Result>;
  /** Stops without a result. Does nothing if it has stopped. */
  discard(): void;
}

export function startTracking(options?: TrackingOptions & { sampled?: false }): Tracker;
/** Estimates the bars from samples too. Its file is a .heapprofile. */
export function startTracking(
  options: TrackingOptions & { sampled: true },
): Tracker<SampledRecording>;

export interface ModeOptions {
  /** 'fork' lets the program go on while a child writes the file. Default 'auto': fork on Linux. */
  mode?: 'auto' | 'fork' | 'inline';
  /** Try even if memory or disk seems too short. */
  force?: boolean;
}

export interface SnapshotOptions extends FileOptions, ModeOptions {
  /** Keep all run-time text off the disk. */
  redact?: boolean;
  /** Keep object ids until `releaseIds()`, so that snapshots can be compared by id. Slows the program. */
  keepIds?: boolean;
  /**
   * 'walker' is heapline's own, and needs a small part of the heap in memory. 'v8' needs ten times
   * the heap. Default: `HEAPLINE_ENGINE`, or 'auto', which is the walker wherever it can be.
   */
  engine?: 'auto' | 'walker' | 'v8';
  /**
   * How long the program may be paused if memory runs short during a walk. Default:
   * `HEAPLINE_MAX_PAUSE`, or 0, which gives the capture up instead.
   */
  maxPauseMs?: number;
  /** The container's limit, where the process cannot see it. Default: `HEAPLINE_MEMORY_LIMIT`. */
  memoryLimitBytes?: number;
}

export interface SnapshotResult {
  file: string;
  mode: 'fork' | 'inline';
  /** The one that wrote the file. */
  engine: 'walker' | 'v8';
  /** Why 'auto' did not use the walker. */
  engineReason?: string;
  /** How long the event loop stood still. */
  pauseMs: number;
  bytes: number;
  /** More than 1 if a child was stuck, crashed or failed a check. */
  attempts: number;
}

export function writeSnapshot(options?: SnapshotOptions): Promise<SnapshotResult>;
export function releaseIds(): void;

export interface ArmOptions extends Omit<SnapshotOptions, 'file'> {
  /** Keep the program's data in the files. Default false. */
  strings?: boolean;
  /** Overrule `strings`, and refuse `heapline capture --strings`. Default false. */
  redact?: boolean;
  /** Default: the working directory. */
  dir?: string | URL;
  /** Default 'SIGUSR2'. 'none' leaves only `heapline capture`. */
  signal?: string;
  /** What the signal captures. Default 'snapshot'. */
  kind?: 'snapshot' | 'profile' | 'timeline';
  /** For a profile or a timeline. Default 30,000. */
  durationMs?: number;
  /** Of timelines. True slows the program badly. Default 'sampled'. */
  stacks?: boolean | 'sampled';
  /** Take a snapshot when the heap reaches its limit. */
  onOom?: boolean;
  /** Take one snapshot when this much is alive after a major collection. */
  heapThresholdBytes?: number;
  rssThresholdBytes?: number;
  /** Default 10. */
  maxFiles?: number;
  /** Default 10 GB. */
  maxBytes?: number;
}

/** What `heapline/register` does, for this thread. */
export function arm(options?: ArmOptions): { disarm(): void };

/** Copies a file without its run-time text. `sources` are the folders with the program's code. */
export function redact(
  input: string | URL,
  output: string | URL,
  options?: JobOptions & { sources?: (string | URL)[]; gzip?: boolean },
): Promise<{ file: string; bytes: number }>;
