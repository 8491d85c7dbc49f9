import type { PeakOptions, RetentionOptions, HuntOptions, RetentionLimit, Run } from './index';

type MatcherResult = Promise<{ pass: boolean; message: () => string }>;

export interface HeaplineMatchers {
  /** `await expect(run).not.toLeak()`. An inconclusive hunt fails either way. */
  toLeak(options?: HuntOptions): Promise<void>;
  /** A number of bytes, or `{ instancesOf, count }`. */
  toRetainAtMost(limit: RetentionLimit, options?: RetentionOptions): Promise<void>;
  toPeakAtMost(bytes: number, options?: PeakOptions): Promise<void>;
}

export function toPeakAtMost(
  fn: () => unknown,
  bytes: number,
  options?: PeakOptions,
): MatcherResult;
export function toLeak(run: Run, options?: HuntOptions): MatcherResult;
export function toRetainAtMost(
  fn: Run,
  limit: RetentionLimit,
  options?: RetentionOptions,
): MatcherResult;

// Vitest's assertions extend this interface too.
declare global {
  namespace jest {
    interface Matchers<R, T = {}> extends HeaplineMatchers {}
  }
}

// That of `@jest/globals`.
declare module 'expect' {
  interface Matchers<R extends void | Promise<void>, T = unknown> extends HeaplineMatchers {}
}
