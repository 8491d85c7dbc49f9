// What src/binding exports. A string called Json is JSON text.
import type { Memory, ProgressReport, SnapshotResult } from '../types';

type Json = string;
export type Handle<Kind extends string> = { readonly handle: Kind };
export type KnownCode = { scripts: string[] };
export type Output = { file: string; gzip: boolean; knownCode?: KnownCode };
export type SnapshotOrder = {
  forks: boolean;
  /** The walker may stop the program if no process can be made. */
  mayStop?: boolean;
  whyUnproven?: string;
  keepIds?: boolean;
  force?: boolean;
  /** A census may have keys that are the program's data. */
  strings?: boolean;
  engine?: string;
  maxPauseMs?: number;
  memoryLimitBytes?: number;
  knownObjects?: unknown[];
  tracker?: number;
};

export interface Binding {
  forceGC(): Memory;
  collectToMeasure(onlyReads?: boolean): Memory;
  collectGently(): Memory;
  now(): number;
  delay(ms: number, callback: () => void): void;
  setCommandLine(text: string): void;

  checkWritable(output: Output): void;
  startSampler(options: {
    interval: number;
    stackDepth: number;
    inlining: boolean;
    ownFolder: string;
    includeMinor?: boolean;
    includeMajor?: boolean;
    /** Reading it then forces no collection. */
    isTimeline?: boolean;
    includesNative?: boolean;
  }): number;
  markSampler(ticket: number, label?: string): void;
  readSampler(ticket: number, output?: Output): Json;
  stopSampler(ticket: number): void;
  startTracker(options: {
    stacks: boolean | 'sampled';
    inlining: boolean;
    intervalMs: number;
    interval?: number;
    ownFolder?: string;
  }): number;
  markTracker(ticket: number, label: string): void;
  readTracker(ticket: number): Json;
  captureInMemory(tracker?: number): Handle<'pipe'>;
  stopTracker(ticket: number): void;
  releaseIds(): void;

  canFork(): boolean;
  startSnapshot(output: Output | undefined, order: SnapshotOrder): Handle<'snapshot'>;
  pollSnapshot(
    pending: Handle<'snapshot'>,
  ):
    | (Omit<SnapshotResult, 'file' | 'bytes'> & { pipe?: Handle<'pipe'>; summary?: Json })
    | undefined;
  redact(
    progress: Handle<'progress'>,
    source: string | Handle<'pipe'>,
    output: Output,
  ): Promise<string>;
  relocate(
    progress: Handle<'progress'>,
    file: string,
    output: Output,
    frames: Json,
  ): Promise<string>;
  arm(settings: object): string;
  disarm(): void;
  guardVmTimeouts(): void;
  keepOpen(path: string): void;
  restart(args: string[], environment: string[], descriptors: number[]): void;
  limitFileLocks(count: number): void;
  acknowledgeNow(descriptor: number): void;
  follow(settings: object): void;
  finishFollowing(): void;
  stopRecord(): void;
  setFollowers(...pids: number[]): void;

  startPeak(order: SnapshotOrder | undefined, sampler: number | undefined): void;
  readPeak(): void;
  finishPeak():
    | { looks: Json; first?: Handle<'pipe'>; best?: Handle<'pipe'>; samplingInterval: number }
    | undefined;

  startWatch(interval: number, stackDepth: number, inlining: boolean, ownFolder: string): void;
  readWatch(): Json;
  startCensus(order: SnapshotOrder): Handle<'census'>;
  pollCensus(
    pending: Handle<'census'>,
  ): { source: Handle<'pipe'>; samplingInterval: number; atMs: number } | undefined;
  stopWatch(): void;
  processMemory(): Json;
  processMemoryLater(progress: Handle<'progress'>, mayFork: boolean): Promise<Json>;

  tryBeginHunt(): boolean;
  endHunt(): void;
  objectId(value: unknown): number;
  valueWithId(id: number): unknown;
  canWalk(order: SnapshotOrder): boolean;
  takeCensus(output: Output, order: SnapshotOrder, start: unknown, sampler?: number): void;
  countScripts(): number;
  addTrackerStacks(ticket: number): void;
  canSampleNative(): boolean;
  startNativeSampler(interval: number, shareOfTime: number, ownFolder: string): boolean;
  readNativeSampler(): Json;
  stopNativeSampler(): void;
  openResources(): Json;

  createProgress(): Handle<'progress'>;
  readProgress(progress: Handle<'progress'>): ProgressReport;
  cancel(progress: Handle<'progress'>): void;
  open(
    progress: Handle<'progress'>,
    source: string | Handle<'pipe'>,
  ): Promise<{ json: Json; handle?: Handle<'heap'> }>;
  openLater(file: string): Handle<'heap'>;
  pipeOf(bytes: Buffer): Handle<'pipe'>;
  summarizeIds(progress: Handle<'progress'>, heap: Handle<'heap'>): Promise<Handle<'ids'>>;
  areIdsShared(before: Handle<'ids'>, after: Handle<'ids'>): boolean;
  gatherWords(
    progress: Handle<'progress'>,
    heaps: Handle<'heap'>[],
    code: Json,
  ): Promise<Handle<'words'>>;
  isWord(words: Handle<'words'>, name: string): boolean;
  publicNodeName(words: Handle<'words'>, name: string): string | undefined;
  publicScriptName(words: Handle<'words'>, name: string): string;
  close(heap: Handle<'heap'>): void;
  describeObject(heap: Handle<'heap'>, id: number): Json;
  ask(
    progress: Handle<'progress'>,
    heaps: Handle<'heap'>[],
    question: string,
    args: Json,
  ): Promise<Json>;
}
