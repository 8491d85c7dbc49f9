export * from './index.js';
import * as heapline from './index.js';
export default heapline;
