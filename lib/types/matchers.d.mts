export * from './matchers.js';
import { toLeak, toPeakAtMost, toRetainAtMost } from './matchers.js';

type Matchers = {
  toLeak: typeof toLeak;
  toPeakAtMost: typeof toPeakAtMost;
  toRetainAtMost: typeof toRetainAtMost;
};

// It is a function too, since Jest takes each export for a matcher.
declare const matchers: Matchers & Record<string, Matchers[keyof Matchers]> & typeof toLeak;
export { matchers as default };
