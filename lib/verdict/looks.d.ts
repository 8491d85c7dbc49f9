// What is known of a program that nobody drives: a row of looks at its heap. They are censuses of a
// running process, or stored snapshots. `at`, `span` and `rate` are as in observations.d.ts.
import type { Frame, HolderParts, MemoryPart } from '../types';
import type { CountLimit, ResourceCounts, Row, Terms } from './observations';

/** What one holder had at one look. src/core/analysis/holdings.h explains the figures. */
export interface Holding {
  /** The same for this holder in every look. */
  track: number;
  bytes: number;
  storeBytes: number;
  externalBytes: number;
  entries: number;
  parts: string;
}

/** Only the latest look needs these. */
export interface NamedHolding extends Holding {
  key: string;
  /** The key of the container that it is within. */
  within: string | null;
  holder: HolderParts;
  script: string;
  bornBytesByAge: [age: number, bytes: number][];
}

export interface Look<Some = Holding> {
  /** How many came before it. Some of those may have been dropped since. */
  number: number;
  at: number;
  /** A second measure of how far the program has got, for traffic that comes and goes. */
  work: number;
  totalBytes: number;
  externalBytes: number;
  /** Its samples were taken at this distance, since so many looks before. Missing without any. */
  sampling?: { interval: number; looks: number };
  holdings: Some[];
}

/** Oldest first. */
export type Looks = [...Look[], Look<NamedHolding>];

/** How one holder changed over the looks. */
export interface Trend {
  holding: NamedHolding;
  /** The keys of holdings within it that are counted as its own. See members.js. */
  memberKeys: string[];
  status: 'leak' | 'open' | 'bounded';
  /** It takes many new objects, and drops about as many. */
  turnsOver: boolean;
  /** The stretch that the status rests on. It ends at the latest look. */
  from: Look;
  span: number;
  /** The holder's bytes at each look of it. */
  levels: number[];
  grownBytes: number;
  externalGrownBytes: number;
  /** What the samples that were taken in it, and are still alive, stand for. */
  bornBytes: number;
}

/** A trend with what the heap and the code say about its holder. */
export interface ExplainedTrend extends Trend {
  row: Row;
  /** The code that adds to it was found, does so whatever the count, and nothing takes from it. */
  onlyGains?: boolean;
  limit?: CountLimit;
  /** `function` is the one that each entry is, or has. */
  contents?: { function?: Frame | null };
}

/** `collections` is how many major ones there have been. */
export type OutsideReading = {
  at: number;
  collections?: number;
  resources?: ResourceCounts;
  isMallocSilent?: boolean;
} & Record<Exclude<MemoryPart, 'heap' | 'buffers'>, number>;

export interface LookTerms {
  /** Less growth than this is not looked into. */
  floorBytes: number;
  /** A leak has to last this long. */
  minSpan: number;
  /** The looks are stored snapshots: few, and far apart. */
  areStored?: boolean;
  /** The looks cover a thread's whole life, from an empty one at its start, so there can be no more. */
  ending?: 'exit' | 'limit';
  /** The thread was killed, or still runs, so it went on unseen after the last look. */
  isCutShort?: boolean;
  ignoredParts?: Terms['ignoredParts'];
}
