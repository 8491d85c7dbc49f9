import type { LeakReport } from './hunt';
import type { Diff, Frame, Heap, Interval, JobOptions, Profile, SourceOptions } from './results';

/** Two or three heaps give their diff, and two profiles their comparison. */
export type ReportSubject =
  LeakReport | Heap | Profile | Diff | Interval[] | Heap[] | [Profile, Profile];

/** Writes one page that needs no network. `strings` adds strings' contents and dictionaries' keys. */
export function writeReport(
  subject: ReportSubject,
  file: string | URL,
  options?: JobOptions & { strings?: boolean },
): Promise<{ file: string; bytes: number }>;

/** `format` defaults to 'devtools' for a name such as `a.heapprofile`, and otherwise to 'pprof'. Of a report, its `nativeSamples` are written. */
export function exportFile(
  result: Heap | Profile | LeakReport,
  file: string | URL,
  options?: JobOptions & { format?: 'pprof' | 'devtools' },
): Promise<{ file: string; bytes: number; format: 'pprof' | 'devtools' }>;

export interface Change {
  beforeBytes: number;
  afterBytes: number;
  change: 'grew' | 'shrank' | 'noise';
  /** The baseline does not list the function, so `beforeBytes` is an upper bound. */
  isBeforeAtMost?: boolean;
}

export interface Comparison {
  total: Change;
  /**
   * What grew most comes first. A function has its place in the later profile, if it is there.
   * What V8's and Node's functions allocate is charged to the function that called them.
   */
  functions: (Frame &
    Change & {
      /** Against a baseline of version 1: the row is the sum of so many functions, and has no line. */
      namesakes?: number;
    })[];
}

export function compareProfiles(
  before: Profile,
  after: Profile,
  options?: { noisePercent?: number },
): Comparison;

export interface BudgetOptions extends SourceOptions {
  /** Written if it is missing, unless the variable CI is set. */
  baseline: string | URL;
  /** Write the baseline anew. */
  update?: boolean;
  /** Of the total. Default 25. */
  maxGrowthPercent?: number;
  /** Names of functions that must stay out of the top. A baseline keeps those it was written with. */
  fixed?: string[];
  /** How many functions the top is. Default 3. */
  fixedRank?: number;
  /** Default 15. */
  noisePercent?: number;
  /** For a function: how often to record it. Default 3. */
  recordings?: number;
  /** For a function: the mean bytes between samples. Default 4096. */
  interval?: number;
}

export interface BudgetResult extends Comparison {
  status: 'written' | 'within' | 'exceeded';
  failures: { rule: 'total' | 'fixed'; message: string }[];
  baseline: string;
  recordings: number;
  notes: string[];
}

/** A function to record, or recordings of the same work, of which the median counts. */
export type BudgetWork = (() => unknown) | Profile | Profile[];

export function checkBudget(work: BudgetWork, options: BudgetOptions): Promise<BudgetResult>;
/** Rejects if the budget is exceeded. The message is the text, and `error.result` has the data. */
export function assertBudget(work: BudgetWork, options: BudgetOptions): Promise<void>;
export function formatBudget(
  result: BudgetResult,
  options?: { format?: 'text' | 'markdown'; colour?: boolean },
): string;
