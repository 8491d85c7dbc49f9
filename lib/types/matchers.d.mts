export * from './matchers.js';
import { toLeak, toRetainAtMost } from './matchers.js';

declare const matchers: { toLeak: typeof toLeak; toRetainAtMost: typeof toRetainAtMost };
export default matchers;
