import matchers from './matchers.js';

export const { toLeak, toRetainAtMost } = matchers;
export default matchers;
