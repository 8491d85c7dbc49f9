// The data that a page carries. The files beside this one gather it, and those in browser/ draw it.
import type {
  Comparison,
  Diff,
  Frame,
  Interval,
  LeakReport,
  RouteReport,
  Profile,
  Step,
  Suspect,
  Waste,
} from '../types';

/** For each bar that has any: its position, a count and bytes. */
export type BarShares = [bar: number, count: number, bytes: number][];
/** Frames are positions in the page's `frames`. */
export type CallNode = [frame: number, selfBytes: number, totalBytes: number, children: CallNode[]];

/** Some of a class's objects. */
export interface Share {
  count: number;
  bytes: number;
  bars: BarShares;
}

export interface ClassData {
  name: string;
  location?: Frame;
  count: number;
  selfBytes: number;
  retainedBytes: number;
  paths: (Share & { path: Step[] })[];
  stacks: (Share & { stack: number[] })[];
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
  /** heapline's own objects, which `classes` leaves out. */
  own: { count: number; bytes: number };
  /** Empty for a snapshot. */
  bars: Interval[];
  hasGreyBars: boolean;
  hasSampledStacks: boolean;
  functions: FunctionData[];
  frames: Frame[];
}

export interface ProfilePage extends Pick<
  Profile,
  'totalBytes' | 'interval' | 'includeCollected' | 'durationMs' | 'gc'
> {
  kind: 'profile';
  /** The function that allocated most, with the built-in ones that it called. */
  leader?: { frame: number; bytes: number };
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

export type Flames = Pick<ProfilePage, 'topDown' | 'totalBytes' | 'frames'>;

export interface HuntPage {
  kind: 'hunt';
  unit: LeakReport['unit'];
  /** `flames` is made of the native samples. */
  routes: (LeakReport & Partial<RouteReport> & { flames?: Flames })[];
}

export interface DiffPage extends Diff {
  kind: 'diff';
  /** Over all classes, of which the page may have only some. */
  totalDelta: number;
}

export type PageContent =
  | HeapPage
  | ProfilePage
  | HuntPage
  | DiffPage
  | ({ kind: 'comparison' } & Comparison)
  | IntervalsPage;

export type Page = PageContent & { title: string; notes: string[] };
