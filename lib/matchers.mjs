import { toLeak, toPeakAtMost, toRetainAtMost } from './matchers.js';

export { toLeak, toPeakAtMost, toRetainAtMost };
// `import * as matchers` has this among them, and Jest refuses any that is no function.
export default Object.assign(toLeak.bind(undefined), { toLeak, toPeakAtMost, toRetainAtMost });
