// The data that a page carries. The files beside this one gather it, and those in browser/ draw it.
import type {
  Comparison,
  Diff,
  Frame,
  Interval,
  LeakReport,
  Profile,
  Step,
  Suspect,
  Waste,
} from '../types';

/** For each bar that has any: its position, a count and bytes. */
export type BarShares = [bar: number, count: number, bytes: number][];
/** Frames are positions in the page's `frames`. */
export type CallNode = [frame: number, selfBytes: number, totalBytes: number, children: CallNode[]];

export interface ClassData {
  name: string;
  count: number;
  selfBytes: number;
  retainedBytes: number;
  paths: { count: number; bytes: number; path: Step[] }[];
  stacks: { count: number; bytes: number; stack: number[] }[];
  bars: BarShares;
}

export interface FunctionData {
  frame: number;
  bars: BarShares;
}

export interface HeapPage {
  kind: 'heap';
  totalBytes: number;
  nodeCount: number;
  suspects: Suspect[];
  waste: Waste[];
  classCount: number;
  classes: ClassData[];
  /** Empty for a snapshot. */
  bars: Interval[];
  hasGreyBars: boolean;
  functions: FunctionData[];
  frames: Frame[];
}

export interface ProfilePage extends Pick<
  Profile,
  'totalBytes' | 'interval' | 'includeCollected' | 'durationMs' | 'gc'
> {
  kind: 'profile';
  topDown: CallNode[];
  bottomUp: CallNode[];
  /** Bytes by stretch of the order in which samples were taken. */
  bars: number[];
  /** Of a sampled timeline. */
  timeline?: IntervalsPage;
  functions: FunctionData[];
  frames: Frame[];
}

export interface IntervalsPage {
  kind: 'intervals';
  bars: Interval[];
  functions: FunctionData[];
  frames: Frame[];
}

export interface HuntPage {
  kind: 'hunt';
  unit: LeakReport['unit'];
  routes: (LeakReport & { url?: string })[];
}

export type PageContent =
  | HeapPage
  | ProfilePage
  | HuntPage
  | ({ kind: 'diff' } & Diff)
  | ({ kind: 'comparison' } & Comparison)
  | IntervalsPage;

export type Page = PageContent & { title: string; notes: string[] };
