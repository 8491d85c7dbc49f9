'use strict';
// For Jest and Vitest: expect.extend(require('heapline/matchers'))
const { checkRetention, failureOf, failureText } = require('./hunt/assertions.js');
const { findLeaks } = require('./hunt/find-leaks.js');
const { checkPeak } = require('./hunt/measure-peak.js');

/** @type {typeof import('./types/matchers').toLeak} */
async function toLeak(run, options) {
  const report = await findLeaks(run, options);
  // Returning would let either `toLeak` or `not.toLeak` pass on no evidence.
  if (report.verdict === 'inconclusive') throw failureOf(report);
  return { pass: report.verdict === 'leak', message: () => failureText(report) };
}

/** @type {typeof import('./types/matchers').toRetainAtMost} */
async function toRetainAtMost(fn, limit, options) {
  const { isWithin, message } = await checkRetention('toRetainAtMost', fn, limit, options);
  return { pass: isWithin, message: () => message };
}

/** @type {typeof import('./types/matchers').toPeakAtMost} */
async function toPeakAtMost(fn, bytes, options) {
  const { isWithin, message } = await checkPeak('toPeakAtMost', fn, bytes, options);
  return { pass: isWithin, message: () => message };
}

module.exports = { toLeak, toPeakAtMost, toRetainAtMost };
// Babel would otherwise give `import * as matchers` a `default`, which Jest refuses as a matcher.
Object.defineProperties(module.exports, {
  __esModule: { value: true },
  default: { value: module.exports },
});
