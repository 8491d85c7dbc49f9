'use strict';
// How a request can end: with a status, with the code of an error, or in one of these two ways.

/** The client hung up before the answer was complete. */
const HUNG_UP = 'hung up';
/** The server gave the connection to a handler of upgrades, whose answer it does not see. */
const UPGRADED = 'upgrade';

/**
 * Why a request has probably not run the code that was meant.
 * @typedef {'errors' | 'redirects'} Miss
 */

/**
 * @param {string} outcome
 * @param {string[]} [expected] From --expect-status: statuses, classes such as `5xx`, or `any`.
 * @returns {Miss | undefined}
 */
function missOf(outcome, expected) {
  if (outcome === HUNG_UP || outcome === UPGRADED) return undefined;
  if (expected)
    return expected.some((one) => [outcome, `${outcome[0]}xx`, 'any'].includes(one))
      ? undefined
      : 'errors';
  const status = Number(outcome);
  if (!(status < 400)) return 'errors';
  return status >= 300 && status !== 304 ? 'redirects' : undefined;
}

module.exports = { HUNG_UP, UPGRADED, missOf };
