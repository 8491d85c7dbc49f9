// All that a verdict rests on, as plain data. It does not say who made the program work.
// `at` is how far that work has got, in whatever unit it is counted: runs, requests or seconds.
// A `span` is an amount of work, and a `rate` is bytes for each unit of it.
import type { Opening } from '../hunt/tracing/files.js';
import type { HeavyLink } from '../source/dragged.js';
import type { RecordedStep } from '../source/path-names.js';
import type { Specimen } from '../source/shapes.js';
import type { Frame, HolderParts, MemoryPart, NativeFrame } from '../types';

export interface Point {
  at: number;
  bytes: number;
}

export interface PartReading extends Record<MemoryPart, number> {
  at: number;
  /** The time spent on the work so far, without waiting and measuring. */
  workMs: number;
  code: number;
  /** How many have been compiled so far. */
  scripts: number;
  resources?: ResourceCounts;
  /** What the collection before this reading freed: of native code's memory, and of all from malloc. */
  freed?: { nativeBytes: number; mallocBytes: number };
}

export type Resource = 'files' | 'sockets' | 'threads' | 'children';
/** See src/core/system/open_resources.h. */
export type ResourceCounts = Record<Resource | 'descriptorLimit', number> & {
  shareOfMappings?: number;
};

/** What native code had taken since sampling began, and not given back, at each of some readings. */
export interface NativeSeries {
  at: number[];
  stacks: {
    kind: 'malloc' | 'mapping' | 'wasm' | Resource;
    nativeStack: NativeFrame[];
    /** The JavaScript that called in, as recorded. */
    stack: Frame[];
    /** Bytes of memory, and otherwise counts. */
    levels: number[];
    /** At the last reading. */
    samples: number;
  }[];
  /** They seem to have an allocator of their own. */
  unseenModules: string[];
}

/** More readings of a part that no snapshot shows, each taken after what expires has done so. */
export interface Trial {
  /** `cached` is what V8's compilation cache keeps. */
  part: 'native' | 'code' | 'cached' | 'unexplained';
  suspectedRate: number;
  points: Point[];
  /** For `cached`: what emptying the cache gave back, and the stack that made most of it. */
  releasedBytes?: number;
  stack?: Frame[];
}

/** What one holder gained in one window. src/core/analysis/leak_evidence.h explains the figures. */
export interface Row {
  key: string;
  holder: HolderParts;
  script: string;
  /** The name of the package that the script belongs to. Missing for the program's own. */
  owner?: string;
  /** The user has said that this holder does not count. */
  isIgnored: boolean;
  holderId: number;
  parentId: number;
  path: RecordedStep[];
  isChain: boolean;
  isInternal: boolean;
  isNew?: boolean;
  bytesDelta: number;
  countDelta: number;
  externalBytesDelta: number;
  objectsDelta: number;
  bornBytes: number;
  diedBytes: number;
  itemsByInterval: number[];
  storeBytesBefore: number;
  storeBytesAfter: number;
  largestStoreBytes: number;
  kept: { name: string; count: number; bytes: number; origin: Frame | null }[];
  itemClass: string;
  sharesWith: number;
  stack: Frame[];
  specimen: Specimen | null;
  heavyLinks?: HeavyLink[];
}

/** The work between two looks at the whole heap. */
export interface Window {
  from: number;
  span: number;
  /** The work in each interval. The last is the little that follows the wait for expiry. */
  spans: number[];
  rows: Row[];
  /** If set, the rows' bytes are totals, but their items are samples: one for about this many bytes. */
  samplingInterval?: number;
  /** Whether the look at either end was taken without letting entries expire first. */
  skippedWaits?: { before: boolean; after: boolean };
  /** After each of the first intervals. */
  parts?: PartReading[];
  /** These holders' rows count only what was born in the window and outlived a long wait. */
  followedKeys?: string[];
  /**
   * A wait that was long enough for these holders' entries to expire, if they do as was read.
   * `itemRate` is how many each gained before, for each unit of work.
   */
  waited?: { ms: number; holders: { key: string; itemRate: number }[] };
  /** How far memory fell in a further wait after the window, if there was one. */
  lateFallBytes?: number;
}

/** A count in a holder's code that gets to the `limit` which it is compared with in `spanLeft`. */
export interface CountLimit {
  limit: number;
  spanLeft: number;
}

/** How long a holder's entries should live. Unless `isSure`, the code has conditions that were not understood. */
export interface Lifetime {
  ms: number;
  /** The longest delay or age in the code, where `ms` adds up several. */
  periodMs?: number;
  isSure: boolean;
}

/** What was read beside a holder, after the window at this position. It may be nothing. */
export interface Claim {
  row: Row;
  window: number;
  at: number;
  /** The code that adds to it was found, does so whatever the count, and nothing takes from it. */
  onlyGains: boolean;
  /** Some code takes from it, or writes over its entries. */
  mayDrop?: boolean;
  limit?: CountLimit;
  lifetime?: Lifetime;
}

/** What ran out: the work allowed, the time, the room to grow, or the number of windows. */
export type Limit = 'work' | 'time' | 'memory' | 'windows';

export interface Observations {
  version: 1;
  at: number;
  elapsedMs: number;
  /** The part of `elapsedMs` that was spent on the work. */
  workMs: number;
  /** Since the start, as of the last collection. */
  growthBytes: number;
  /** How much growth the observer can allow before it endangers the process. */
  allowanceBytes: number;
  heapRoomBytes: number;
  /** It was from the start, so that each measurement takes a second or more. */
  isHeapLarge?: boolean;
  /** Memory in use after a collection, without compiled code. */
  curve: Point[];
  /** One for each of the curve's points before the first window. Later, our own memory would be in them. */
  parts: PartReading[];
  trials: Trial[];
  windows: Window[];
  claims: Claim[];
  limit?: Limit;
  /** Another allocator has taken malloc's place and gives no totals, so `native` is always 0. */
  isMallocSilent?: boolean;
  /** The last step, if there was cause for it. There is no series where nothing can be sampled. */
  native?: {
    readings: Pick<PartReading, 'at' | 'native' | 'resources'>[];
    series?: NativeSeries;
    openings: Opening[];
  };
}

/** What the user accepts. */
export interface Terms {
  /** No verdict comes before this much work, unless growth threatens the process. */
  minSpan?: number;
  toleratedRate: number;
  ignoredParts: (Trial['part'] | Resource)[];
}
