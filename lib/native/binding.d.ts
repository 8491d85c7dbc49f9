// What src/binding exports. A string called Json is JSON text.
import type { Memory, ProgressReport } from '../types';

type Json = string;
export type Handle<Kind extends string> = { readonly handle: Kind };
export type Output = { file: string; gzip: boolean };

export interface Binding {
  forceGC(): Memory;
  now(): number;
  delay(ms: number, callback: () => void): void;
  setCommandLine(text: string): void;

  checkWritable(output: Output): void;
  startSampler(
    interval: number,
    stackDepth: number,
    includeMinor: boolean,
    includeMajor: boolean,
    inlining: boolean,
    ownFolder: string,
  ): number;
  readSampler(ticket: number, output?: Output): Json;
  stopSampler(ticket: number): void;
  startTracker(stacks: boolean, inlining: boolean, intervalMs: number): number;
  markTracker(ticket: number, label: string): void;
  readTracker(ticket: number): Json;
  writeTracker(ticket: number, output?: Output): Handle<'pipe'>;
  stopTracker(ticket: number): void;
  writeSnapshot(output: Output, keepIds: boolean): void;
  releaseIds(): void;

  tryBeginHunt(): boolean;
  endHunt(): void;
  snapshotInMemory(): Handle<'pipe'>;
  objectId(value: unknown): number;
  addTrackerStacks(ticket: number): void;

  createProgress(): Handle<'progress'>;
  readProgress(progress: Handle<'progress'>): ProgressReport;
  cancel(progress: Handle<'progress'>): void;
  open(
    progress: Handle<'progress'>,
    source: string | Handle<'pipe'>,
  ): Promise<{ json: Json; handle?: Handle<'heap'> }>;
  close(heap: Handle<'heap'>): void;
  describeObject(heap: Handle<'heap'>, id: number): Json;
  ask(
    progress: Handle<'progress'>,
    heaps: Handle<'heap'>[],
    question: string,
    args: Json,
  ): Promise<Json>;
}
