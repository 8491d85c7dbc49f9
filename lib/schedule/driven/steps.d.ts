// What the schedule of a hunt can ask of a probe. The files in this folder decide on the next step
// from what has been seen, and yield it. The probe does it, and adds what it saw.
import type { Evidence, Holder, Resource } from '../../verdict/looks';

/** What ran out: the runs, the time, the room to grow, or the number of windows. */
export type Limit = 'work' | 'time' | 'memory' | 'windows';

/** All that a hunt has seen and used so far. */
export interface Seen extends Evidence {
  at: number;
  elapsedMs: number;
  /** The part of `elapsedMs` that was spent on the runs. */
  workMs: number;
  /** Since the start, as of the last collection. */
  growthBytes: number;
  /** How much growth the hunt can allow before it endangers the process. */
  allowanceBytes: number;
  /** It was from the start, so that each measurement takes a second or more. */
  isHeapLarge?: boolean;
  /** Another allocator has taken malloc's place and gives no totals. */
  isMallocSilent?: boolean;
  /** After each measurement that is not in a window. Their `at` leaves out the windows' runs. */
  readings: PartReading[];
  /** Set once native memory has been sampled. */
  native?: object;
  windows: number;
  /** The longest wait before a look. */
  waitedMs: number;
  limit?: Limit;
}

export interface PartReading {
  at: number;
  heap: number;
  buffers: number;
  native: number;
  fragmentation: number;
  unexplained: number;
  code: number;
  /** How many have been compiled so far. */
  scripts: number;
  /** See src/core/system/open_resources.h. */
  resources?: Record<Resource | 'descriptorLimit', number> & { shareOfMappings?: number };
  /** What a collection has just freed: of native code's memory, and of all from malloc. */
  freed?: { nativeBytes: number; mallocBytes: number };
}

/** Whichever comes first. `bytes` is growth since the start. */
export interface Goal {
  span?: number;
  ms?: number;
  bytes?: number;
  /** Growth with garbage, since this step began. It takes no collection to tell. */
  rawBytes?: number;
  /** Also end when RSS has risen so far that native code's growth should be measured. */
  watchesRss?: boolean;
}

export interface WindowPlan {
  span: number;
  /** For the work without stacks. */
  ms: number;
  /** How long to let entries expire before the look. */
  waitMs: number;
  /** There is no wait if memory grew more slowly than this in the window. */
  waitsFromRate: number;
  /** By how much memory will grow, if it goes on as it has. */
  expectedBytes: number;
  /** Multiplies the length of the round with stacks. */
  stackEffort: number;
  /** The size of an array's or a table's storage whose stack is wanted, or 0. */
  storeBytes: number;
}

/** `span` and `ms` are for the work between the two readings of a count. */
export interface ReadingPlan {
  holders: Holder[];
  span: number;
  ms: number;
}

/** `span` and `ms` are for one round, and `waitMs` comes before the last reading. */
export interface RoundsPlan {
  rounds: number;
  span: number;
  ms: number;
  waitMs: number;
  /** Native memory is sampled meanwhile, with this many bytes from one sample to the next. */
  interval?: number;
  tracesFiles?: boolean;
}

export type Step =
  | ({ do: 'work' } & Goal)
  | { do: 'wait'; ms: number }
  /** Adds a look at the total, and before the first window a reading of the parts. */
  | { do: 'measure' }
  /** Adds the look that the next window starts from. The heap may grow to `heapBytes` in that. */
  | { do: 'begin'; waitMs: number; heapBytes: number }
  | ({ do: 'window' } & WindowPlan)
  /** Adds to the holders' claims. */
  | ({ do: 'read' } & ReadingPlan)
  /** Adds to `readings`. */
  | ({ do: 'readParts' } & RoundsPlan)
  /** Adds the compilation cache to the parts. */
  | ({ do: 'readCache' } & RoundsPlan);

export type Schedule = Generator<Step, void, void>;

/** What the user allows and accepts. Work is counted in runs. */
export interface Budget {
  warmup: number;
  minRuns?: number;
  maxRuns: number;
  maxMs: number;
  expiryMs: number;
  toleratedBytesPerRun?: number;
  /** Sample native memory even if it does not grow. */
  native?: boolean;
  /** A timeline was asked for, so there must be a window even if memory is flat. */
  needsWindow?: boolean;
}
