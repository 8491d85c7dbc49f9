// All that a verdict rests on, as plain data. It does not say who made the program work.
// `at` is how far the work has got, in the report's unit: runs, requests or seconds.
// A `span` is an amount of that, and a `rate` is bytes for each unit of it.
import type { HeavyLink } from '../source/dragged.js';
import type { RecordedHolder, RecordedStep } from '../source/path-names.js';
import type { Specimen } from '../source/shapes.js';
import type { Frame, HolderParts, MemoryPart } from '../types';

export interface Moment {
  /** How many looks came before it. Some of those may have been dropped since. */
  number: number;
  at: number;
  /** A second measure of how far the program has got, for traffic that comes and goes. */
  work: number;
  ms: number;
}

/** What one holder has at one look. Only the differences between its levels matter. */
export interface Level {
  bytes: number;
  /** The part that is made anew as it grows, and so is always young: a table, or a string's text. */
  storeBytes: number;
  externalBytes: number;
  /** How many of its entries, or samples of them, were born just before the look with each number. */
  cohorts: [number: number, count: number][];
  /** The bytes that one of those stands for. */
  grainBytes: number;
  /** Its entries are made anew without any work, so their ages say nothing. */
  isRenewed?: boolean;
}

export interface Look extends Moment {
  totalBytes: number;
  externalBytes: number;
  /** By the holder's id. A look without them is a measurement of the total alone. */
  levels?: Map<number, Level>;
  /** The number of the look from which on births were recorded, if they were. */
  cohortsSince?: number;
  /** Its levels cannot be compared with earlier ones. */
  isBaseline?: boolean;
  /** The program was left alone before it, for entries to expire. */
  isAfterWait?: boolean;
}

/** One holder, or one part of memory, at one look. */
export type Point = Moment & Partial<Pick<Look, 'cohortsSince' | 'totalBytes'>> & { level?: Level };

/** What the heap says about one holder. src/core/analysis/growth/leak_evidence.h explains it. */
export interface Row {
  key: string;
  holder: HolderParts;
  script: string;
  holderId: number;
  parentId: number;
  path: RecordedStep[];
  isChain: boolean;
  isInternal: boolean;
  isNew?: boolean;
  bytesDelta: number;
  externalBytesDelta: number;
  objectsDelta: number;
  bornBytes: number;
  itemsByInterval: number[];
  storeBytesBefore: number;
  storeBytesAfter: number;
  largestStoreBytes: number;
  kept: {
    name: string;
    count: number;
    isCountSure: boolean;
    bytes: number;
    origin: Frame | null;
  }[];
  classes?: { name: string; count: number; bytes: number }[];
  itemClass: string;
  freesBytes?: number | null;
  sharedWith?: (RecordedHolder & { freesTogetherBytes: number })[];
  sharesWith: number[];
  stack: Frame[];
  specimen: Specimen | null;
  heavyLinks?: HeavyLink[];
}

/** A count in a holder's code that gets to the `limit` which it is compared with in `spanLeft`. */
export interface CountLimit {
  limit: number;
  spanLeft: number;
  /** How long it takes from zero. */
  lapSpan?: number;
  wraps?: boolean;
  /** Since the reading before. */
  isJustReached?: boolean;
}

/** How long a holder's entries should live. Unless `isSure`, the code has conditions that were not understood. */
export interface Lifetime {
  ms: number;
  /** The longest delay or age in the code, where `ms` adds up several. */
  periodMs?: number;
  isSure: boolean;
}

/** What was read in a holder's code. It proves nothing, but says how long to go on. */
export interface Claim {
  at: number;
  /**
   * How likely a bound is that was not understood.
   * - none: nothing takes from it, or it is of a kind that no code limits.
   * - some: code takes from it, but on no condition that looks like a bound.
   * - much: there is such a condition, or the code was not found.
   */
  doubt: 'none' | 'some' | 'much';
  /** Some code takes from it, or writes over its entries. */
  mayDrop?: boolean;
  /** It has keys, of which there may be only so many. */
  mayBeMemo?: boolean;
  /** A timer is pending whose callback is in the holder's scripts. */
  hasTimer?: boolean;
  limit?: CountLimit;
  lifetime?: Lifetime;
}

export interface Holder {
  id: number;
  /** Holders within it whose levels count as its own. See lib/observe/members.js. */
  memberIds?: number[];
  /** Its least growth, as a multiple of the usual one. */
  minFactor?: number;
  /** The most that it was seen to take in, where its cohorts are seen only once. */
  intakeRate?: number;
  row: Row;
  /** The work that the row's figures are for. */
  span: number;
  /** Other holders that were shown to keep the same objects. */
  sharesWith?: number[];
  /** The name of the package whose code it is. Missing for the program's own. */
  owner?: string;
  /** Why it does not count, whatever it does. */
  excuse?: 'ignored' | 'runner';
  /** Its objects can own native memory, descriptors or threads. */
  ownsNative?: boolean;
  /** Oldest first. */
  claims: Claim[];
}

export type Resource = 'files' | 'sockets' | 'threads' | 'children';

/** A part of memory or a count of resources, as a whole. Counts are in the place of bytes. */
export interface Part {
  /** `cached` is V8's compilation cache, and `mapped` is what samples show of `unexplained`. */
  name: MemoryPart | Resource | 'code' | 'cached' | 'mapped';
  points: { at: number; bytes: number }[];
  minBytes: number;
  /** Its growth is known not to be garbage or warm-up. Otherwise it can only raise a doubt. */
  isProven: boolean;
  isIgnored?: boolean;
}

export interface Evidence<Some extends Holder = Holder> {
  /** Oldest first. */
  looks: Look[];
  /** Those that are worth a judgement. The others are part of the rest of the heap. */
  holders: Some[];
  parts: Part[];
  heapRoomBytes: number;
}

/** What differs between the commands, and what the user accepts. */
export interface Terms {
  /** Less growth than this, or growth at less than this rate, is not looked into. */
  minBytes: number;
  minRate?: number;
  /** The same for growth that no holder accounts for. */
  unheld: { minBytes: number; minRate?: number };
  /** A leak has to last this long. */
  minSpan?: number;
  /** Entries that live no longer than this are no leak. */
  expiryMs?: number;
  /** The verdicts for which there has not been enough work. */
  isTooEarlyFor?: { leak?: boolean; clean?: boolean };
  /** Without these, a lifetime in the code counts for nothing, since the looks have no clock. */
  lifetimes?: {
    /** The most that a lifetime of over a minute may allow. */
    mostBytes: number;
    /** The pace at which that is worked out, if `at` is not in seconds. */
    perSecond?: number;
  };
  toleratedRate?: number;
  /** A leak of this rate could have been missed, whatever the holders show. */
  unseenRate?: number;
  /** The program has grown so far that it is in danger, or has died of it. */
  threat?: 'near' | 'fatal';
}
