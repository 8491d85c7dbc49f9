'use strict';

/**
 * Runs a search through the user's code. Deeply nested code can overflow the stack, which is expected,
 * and only costs the report a line. Anything else is a bug of ours. The verdict is still reported,
 * since it does not rest on the search, but the bug is told of on stderr.
 * @template Found, Otherwise
 * @param {() => Found} search It may return a promise.
 * @param {() => Otherwise} otherwise
 * @returns {Found | Otherwise}
 */
function attempt(search, otherwise) {
  /** @param {any} error */
  function giveUp(error) {
    if (error?.name !== 'RangeError') {
      const message =
        'heapline failed to read some code, so a line or a bound may be missing from its report. Please report this.';
      process.emitWarning(message, { code: 'HEAPLINE_BUG', detail: String(error?.stack) });
    }
    return otherwise();
  }
  try {
    const found = search();
    return found instanceof Promise ? /** @type {Found} */ (found.catch(giveUp)) : found;
  } catch (error) {
    return giveUp(error);
  }
}

module.exports = { attempt };
