'use strict';

/**
 * Code that defeats a search, by its depth for one, must not cost the user the verdict.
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
