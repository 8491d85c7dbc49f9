import type { Held, Item, JobOptions, ListOptions } from './results';

/** A string, a finite number, a boolean or null is itself. Anything else is as util.inspect prints it. */
export type HeapValue = string | number | boolean | null;

export interface SelectedRow {
  /** These two are missing for a small integer or a constant, which is no object. */
  id?: number;
  retainedBytes?: number;
  /** Of the entry that it is, or that it is in. */
  key?: HeapValue;
  value: HeapValue;
  /** Both, as util.inspect prints them. */
  text: string;
}

export interface Group {
  /** Of `keys`: their common beginning, which is empty for all the rest, or their kind in brackets. */
  value: HeapValue;
  count: number;
  /** Of all that hangs from its members by its most readable path. */
  bytes: number;
  /** Of `groupBy`: the value as util.inspect prints it, or `(no such field)`. */
  text?: string;
}

export interface Keeper extends Held {
  /** Of an object that has such a reference. */
  id: number;
  /** How many of the selected objects it refers to. */
  count: number;
}

/** Of all that hangs from the selected objects by its most readable path. */
export interface Breakdown {
  /** The objects themselves, with their storage. */
  ownBytes: number;
  /** By the field that leads there. `count` is how many of those fields do. */
  fields: { name: string; count: number; bytes: number }[];
  classes: { name: string; count: number; bytes: number }[];
}

export interface PageOptions extends ListOptions {
  offset?: number;
}

/** For `groupBy`, `keys`, `breakdown` and `where`, a single container stands for its entries. */
export interface Selection {
  count(options?: JobOptions): Promise<number>;
  /** In their own order. The default depth is 2. */
  rows(options?: PageOptions & { depth?: number }): Promise<SelectedRow[]>;
  /** Those whose field, such as `tenant.name`, has this value. Values are compared as texts. */
  where(path: string, value: string | number | boolean | null | undefined): Selection;
  groupBy(path: string, options?: PageOptions): Promise<Group[]>;
  keys(options?: PageOptions): Promise<Group[]>;
  /** All that refers to them. */
  holders(options?: PageOptions): Promise<Keeper[]>;
  /** The bytes that letting go of them there would free. For a class or an id, that is everywhere. */
  frees(options?: JobOptions): Promise<number>;
  breakdown(options?: PageOptions): Promise<Breakdown>;
}

/** What `heapline inspect --json` prints. The optional parts depend on the question. */
export interface Inspection extends Partial<Breakdown> {
  count: number;
  /** Those of them that are numbers which the file does not have. */
  unlisted: number;
  /** False for a file that V8 wrote. */
  hasNumbers: boolean;
  /** Its texts and numbers are stand-ins. */
  isRedacted: boolean;
  /** Smaller values of other variables that have the selector's first name. */
  namesakes?: Item[];
  freesBytes?: number;
  /** If one container is selected: how many entries it has, and what emptying it would free. */
  entries?: number;
  entriesFreeBytes?: number;
  rows?: SelectedRow[];
  groups?: Group[];
  holders?: Keeper[];
  /** How many rows each list has in all. */
  totals?: Partial<Record<'rows' | 'groups' | 'holders' | 'fields' | 'classes', number>>;
}
