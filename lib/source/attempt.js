'use strict';

/**
 * Falls back if a search through the user's code throws, as it can on deeply nested code. The
 * verdict must still be reported, even without a line.
 * @template Found, Otherwise
 * @param {() => Found} search
 * @param {() => Otherwise} otherwise
 * @returns {Found | Otherwise}
 */
function attempt(search, otherwise) {
  try {
    return search();
  } catch {
    return otherwise();
  }
}

module.exports = { attempt };
