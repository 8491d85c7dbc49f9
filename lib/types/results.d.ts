import type { Selection } from './selection';
import type { Waste } from './waste';

/** A function, by the place where it starts. `file` is empty for V8's built-ins. */
export interface Frame {
  functionName: string;
  file: string;
  line: number;
  column: number;
  /** Set where a source map says that a file outside `node_modules` is not the user's own. */
  isThirdParty?: boolean;
  /** In a bundle without a map: the file of a package that this code is from, by the bundler's comments. */
  module?: string;
}

export interface Excerpt {
  firstLine: number;
  lines: string[];
  /** Where the place is in its line here, from 1. Very long lines are cut. */
  markColumn: number;
}

/** A place inside a function, with the code around it if that can be read. */
export interface CodePlace extends Frame {
  excerpt?: Excerpt;
  /** It is in a build's output that has no usable map, so the code need not be the user's. */
  isBuilt?: boolean;
}

export interface SourceOptions {
  /** Folders with maps that are not beside their scripts, or false to apply no map. Default true. */
  sourceMaps?: boolean | string | URL | (string | URL)[];
}

export interface ProgressReport {
  phase: string;
  /** Of this phase, from 0 to 1. */
  fraction: number;
}

export interface JobOptions {
  signal?: AbortSignal;
  onProgress?: (progress: ProgressReport) => void;
}

/** Selects the objects born in the intervals that overlap the range. */
export interface RangeOptions extends JobOptions {
  fromMs?: number;
  toMs?: number;
}

export interface Cost extends Frame {
  selfBytes: number;
  /** With what it called. Recursion counts once. */
  totalBytes: number;
}

export interface CostTree extends Cost {
  children: CostTree[];
}

export interface GcCost {
  count: number;
  pauseMs: number;
  longestMs: number;
}

/** The optional fields are missing where heapline did not write the file. */
export interface Profile {
  readonly kind: 'profile';
  readonly file?: string;
  readonly totalBytes: number;
  readonly interval?: number;
  readonly includeCollected?: boolean | 'major' | 'minor';
  readonly durationMs?: number;
  /** The program's own collections while sampling. */
  readonly gc?: { minor: GcCost; major: GcCost };
  /** One for each script whose map is missing, stale or broken. */
  readonly notes: string[];
  /** By `selfBytes`. Default 10. */
  top(n?: number): Cost[];
  /** Children are callees. */
  topDown(): CostTree[];
  /** Children are callers. */
  bottomUp(): CostTree[];
  /** The top functions as text. Default 10. */
  format(n?: number): string;
  close(): void;
}

export interface Item {
  id: number;
  /** An object's class, a function's name, or the start of a string. */
  name: string;
  /** V8's kind of node: 'object', 'closure', 'string', 'array', 'native' and so on. */
  type: string;
  selfBytes: number;
  retainedBytes: number;
  distance: number;
}

export interface Neighbour extends Item {
  /** The property, variable or index that joins the two. */
  edge: string;
  /** 'property', 'context' (a variable), 'element', 'internal', 'hidden', 'shortcut' or 'weak'. */
  edgeType: string;
}

export interface Step extends Pick<Neighbour, 'edge' | 'edgeType' | 'name' | 'id' | 'type'> {
  /** The `steps` that end with this one occur `times` times in a row. The last time is shown. */
  repeat?: { steps: number; times: number };
  /** How many steps were left out before this one, to keep the path to 30. */
  skipped?: number;
  /** The edge is a dictionary's key: data, and not a name from the code. */
  isKey?: boolean;
}

/** A holder's name as data. Programs should read this, since a spelling may get better. */
export interface HolderParts {
  /** An `object` has no variable, and goes by its class. `memory` is outside any object. */
  root: { kind: 'variable' | 'object' | 'global' | 'string' | 'memory'; name: string };
  segments: {
    /** `anyEntry` and `mapValue` stand for many entries. A page has `withheld` in place of a key.
     * `leadsTo` passes over what code has no word for, to the next variable or class.
     * `pinnedBy` names the addon, or the function of Node's, that has a strong reference to each.
     * `localOf` names the running or waiting function that has it.
     * `madeBy` comes last, and names the function of Node's that made the entries. So does `chain`,
     * which names the link that repeats. A `mapValue` can be named by its key, and a `weakMapValue` by its WeakMap. */
    kind:
      | 'property'
      | 'symbol'
      | 'index'
      | 'anyEntry'
      | 'mapValue'
      | 'weakMapValue'
      | 'withheld'
      | 'leadsTo'
      | 'localOf'
      | 'madeBy'
      | 'pinnedBy'
      | 'chain';
    name?: string;
    /** The name is a dictionary's key: data, and not a name from the code. */
    isKey?: boolean;
  }[];
  /** The holder's own class, such as `Map`. */
  container: string;
}

export interface Held {
  /** As code would spell it: `activityLog.entries`. */
  holder: string;
  holderParts: HolderParts;
}

/** What makes a holder's entries large, where that is a reference which the code did not ask for. */
export interface Dragged {
  /** The async context that an entry was made in, a variable that only another closure of its
   * scope uses, or modules that were loaded anew for each entry, as for each test file. */
  through: 'asyncContext' | 'sharedScope' | 'modules';
  /** Of the entries' bytes, from 0 to 1. */
  share: number;
  /** From one entry. */
  path: Step[];
  /** Cutting the path's last step in every entry was tried, and frees that share. */
  isTried?: boolean;
}

/** Each is there if the holder's scripts can be read, and tell. */
export interface HolderLines {
  /** Where the holder is declared or made. */
  declaredAt?: CodePlace;
  /** Where its entries come from. It is `exact` if they are closures. Otherwise it is the one
   * statement that adds to the holder, or a function or the class of the entries. */
  site?: CodePlace & { exact: boolean };
  dragsAlong?: Dragged;
}

export interface Frees {
  /** Of a Map, a Set or an array, without those that are only small integers. */
  entries?: number;
  /** By emptying this holder alone. */
  freesBytes: number;
  /** The holders that keep its objects too. Each figure is for emptying that one, this one, and all before it. */
  sharedWith: (Held & { freesTogetherBytes: number })[];
}

export interface Suspect extends Item, Held, HolderLines, Frees {
  path: Step[];
  /** What piles up here. Unlike `retainedBytes`, it includes objects that have other retainers too. */
  heldBytes: number;
  heldCount: number;
  /** Of the heap, from 0 to 1. */
  share: number;
}

export interface ListOptions extends JobOptions {
  /** Default 100. */
  limit?: number;
}

export interface ClassRow {
  /** Names can repeat; keys cannot. */
  key: string;
  name: string;
  /** With `locations`: where its constructor is, if another row has the same name. */
  location?: Frame;
  count: number;
  selfBytes: number;
  retainedBytes: number;
  distance: number;
}

export interface InstanceOptions extends RangeOptions {
  classKey?: string;
  /** The objects that this function made. */
  frame?: Pick<Frame, 'functionName'> & Partial<Frame>;
  /** Default 100. */
  limit?: number;
}

export interface Heap {
  readonly kind: 'snapshot' | 'timeline';
  readonly file?: string;
  readonly nodeCount: number;
  readonly edgeCount: number;
  readonly totalBytes: number;
  readonly hasStacks: boolean;
  /** One for each script met so far whose map is missing, stale or broken. */
  readonly notes: string[];
  object(id: number): Item & { stack?: Frame[] };
  /** A string filter matches anywhere in the name, in either case. */
  classes(
    options?: RangeOptions & { filter?: string | RegExp; locations?: boolean },
  ): Promise<ClassRow[]>;
  instances(options?: InstanceOptions): Promise<Item[]>;
  /** The most readable first, and weak references last. */
  retainers(id: number, options?: ListOptions): Promise<Neighbour[]>;
  children(id: number, options?: ListOptions): Promise<Neighbour[]>;
  /** The nearest first, ending with the root. */
  dominators(id: number, options?: ListOptions): Promise<Item[]>;
  /** The most readable path, root first. Empty if only weak references lead to the object. */
  pathTo(id: number, options?: JobOptions): Promise<Step[]>;
  /** Where memory piles up. Default limit 5. */
  suspects(options?: ListOptions): Promise<Suspect[]>;
  /** A holder as reports spell it, with `[*]` for its entries and `.name` for a field; or `class:Order`; or `@123`. */
  select(selector: string): Selection;
  /** Memory that is no leak, but that a fix would save. Largest first. Default limit 10. */
  waste(options?: ListOptions): Promise<Waste[]>;
  /** Frees the native memory now, rather than when the object is collected. */
  close(): void;
}

export interface Interval {
  startMs: number;
  endMs: number;
  label?: string;
  /** Grey plus blue. */
  allocatedBytes: number;
  /** Blue. */
  liveBytes: number;
  externalAllocatedBytes: number;
  externalLiveBytes: number;
  /** Blue comes from samples, and grey from the heap's counters. */
  estimated?: boolean;
  /** In a watcher's timeline: the three largest parts of the blue. */
  stacks?: { stack: Frame[]; liveBytes: number }[];
}

export interface Survivors {
  /** With the contents of Buffers. */
  liveBytes: number;
  liveCount: number;
  /** Both come from samples, and leave out the contents of Buffers. */
  estimated?: true;
}

export interface StackRow extends Survivors {
  /** Innermost first. */
  stack: Frame[];
}

export interface Recording extends Heap {
  readonly kind: 'timeline';
  /** False for a file saved by DevTools, in which allocated equals live. */
  readonly hasGreyBars: boolean;
  /** Only sampled objects have stacks, so the figures for functions are estimates. */
  readonly hasSampledStacks: boolean;
  timeline(): Interval[];
  /** What V8's and Node's functions allocate is charged to the function that called them. */
  allocations(options?: RangeOptions & { limit?: number }): Promise<(Frame & Survivors)[]>;
  /** Default limit 100. */
  stacks(options?: RangeOptions & { limit?: number }): Promise<StackRow[]>;
}

/** A profile with a timeline of estimates. Once it is in a file, `liveCount` is lost and is 0. */
export interface SampledRecording
  extends Profile, Pick<Recording, 'timeline' | 'allocations' | 'stacks'> {}

/** Tells the kind of file by its content, gzipped or not. */
export function open(file: string | URL, options?: JobOptions & SourceOptions): Promise<Opened>;
export type Opened =
  (Heap & { kind: 'snapshot' }) | Recording | (Profile & Partial<SampledRecording>);

/** A timeline as a chart for a terminal. */
export function formatTimeline(
  intervals: Interval[],
  options?: { maxRows?: number; colour?: boolean },
): string;

export interface Diff {
  matchedBy: 'id' | 'path';
  classes: {
    name: string;
    countDelta: number;
    bytesDelta: number;
    /** If several classes have this name: each that changed, with where its constructor is. */
    byLocation?: { location?: Frame; countDelta: number; bytesDelta: number }[];
  }[];
  /** The 50 greatest changes. V8's compiled code and tables are in `classes` only. The
   * 10 greatest have lines. */
  holders: (Held & HolderLines & { path: Step[]; countDelta: number; bytesDelta: number })[];
  /** Born between the two, and alive in `final`. The first 100 have a path. */
  survivors?: { name: string; count: number; bytes: number; path: Step[] }[];
}

export function diff(
  before: Heap,
  after: Heap,
  options?: JobOptions & { final?: Heap },
): Promise<Diff>;
