'use strict';
// The thresholds of a hunt on a server, each with its reason.

/** What a server has to answer for a hunt to say `clean`. */
const TRAFFIC = {
  /** With fewer errors and redirects than this, the route has still run often enough to show a leak. */
  missedShare: 0.5,
  /** A rate limit that sets in late makes a leak seem to level off, so the last answers are also judged by themselves. */
  recentAnswers: 200,
  /** With this many errors in a row, it is no use going on. */
  mostErrors: { atFirst: 50, inARow: 500 },
  /** Hang-ups are counted over a whole hunt, and a leak's rate over a part in which more of them can have been late. */
  lateMargin: 3,
  /** Processor time. A launcher that only waits takes far less, and passing on one message takes more. */
  busyProcess: { ms: 20, msPerRun: 0.005 },
};

/** Many routes in one hunt. */
const ROUTES = {
  /** To hunt this few together, and then narrow a leak down, would take longer than a hunt for each. */
  huntedAlone: 3,
  /** For each route. */
  leastRequests: 300,
  /** A route is weighed until the whole leak would come to these bytes, which is well over the noise. */
  weighed: { requests: 30, bytes: 256 * 1024 },
};

module.exports = { TRAFFIC, ROUTES };
