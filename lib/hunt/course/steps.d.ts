// What the course of a hunt can ask of a probe. The files in this folder decide on the next step
// from the observations alone, and yield it. The probe does it, and adds what it saw.
import type { Row, Trial, Window } from '../../verdict/observations';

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
  /** How long to let entries expire before the snapshot. */
  waitMs: number;
  /** There is no wait if memory grew more slowly than this in the window. */
  waitsFromRate: number;
  /** By how much memory will grow, if it goes on as it has. */
  expectedBytes: number;
  /** Multiplies the length of the interval with stacks. */
  stackEffort: number;
  /** The size of an array's or a table's storage whose stack is wanted, or 0. */
  storeBytes: number;
  /** The holders of which only the new entries count, because the old ones are expected to expire. */
  followedKeys: string[];
  waited?: Window['waited'];
}

/** `span` and `ms` are for the work between the two readings of a count. */
export interface ReadingPlan {
  rows: Row[];
  span: number;
  ms: number;
}

/** `span` and `ms` are for one round, and `waitMs` comes before each reading. */
export interface TrialPlan extends Pick<Trial, 'part' | 'suspectedRate'> {
  rounds: number;
  span: number;
  ms: number;
  waitMs: number;
}

/** `span` and `ms` are for one round, and `waitMs` comes before the last reading. */
export interface SamplingPlan extends Omit<TrialPlan, 'part' | 'suspectedRate'> {
  /** What the first round takes does not count as a gain. */
  firstSpan: number;
  /** The mean number of bytes from one sample to the next. */
  interval: number;
  tracesFiles: boolean;
}

export type Step =
  | ({ do: 'work' } & Goal)
  /** Adds to `curve`, and before the first window to `parts`. */
  | { do: 'measure' }
  | ({ do: 'try' } & TrialPlan)
  /** Sets `native`. */
  | ({ do: 'sample' } & SamplingPlan)
  /** Takes the snapshot that the next window starts from. */
  | { do: 'begin'; waitMs: number }
  | ({ do: 'window' } & WindowPlan)
  /** Adds to `claims`. */
  | ({ do: 'read' } & ReadingPlan)
  /** Sets the last window's `lateFallBytes`, this long after its work ended. */
  | { do: 'recheck'; afterMs: number };

export type Course = Generator<Step, void, void>;

/** What the user allows. Work is counted in runs. */
export interface Budget {
  warmup: number;
  minRuns?: number;
  maxRuns: number;
  maxMs: number;
  expiryMs: number;
  /** Sample native memory even if it does not grow. */
  native?: boolean;
  /** A timeline was asked for, so there must be a window even if memory is flat. */
  needsWindow: boolean;
}
