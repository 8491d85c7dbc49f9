export * from './matchers.js';
import { toLeak, toRetainAtMost } from './matchers.js';

type Matchers = { toLeak: typeof toLeak; toRetainAtMost: typeof toRetainAtMost };

// It is a function too, since Jest takes each export for a matcher.
declare const matchers: Matchers & Record<string, Matchers[keyof Matchers]> & typeof toLeak;
export { matchers as default };
