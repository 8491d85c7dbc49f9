'use strict';
// What each holder's growth is: its trend, weighed against later measurements and against its code.
const { boundOf, promisedLifetime } = require('./bounds.js');
const { keepTheSame } = require('./causes.js');
const { hasLevels, judgeOf } = require('./holders.js');
const { FOLLOWED } = require('./policy.js');
const { outdatedIn, withCurveOfTotal } = require('./totals.js');

/** @typedef {import('./looks').Holder} Holder */
/** @typedef {import('./looks').Look} Look */
/** @typedef {import('./looks').Terms} Terms */
/** @typedef {import('./trend.js').Trend} Trend */
/**
 * @template {Holder} [Some=Holder]
 * @typedef {Some & {
 *   trend: Trend, rate: number, status: Trend['status'] | 'promised',
 *   isOutdated: boolean, bound?: import('./bounds.js').Bound }} Finding
 *   `isOutdated` means that memory stopped growing after its last level.
 */

/**
 * Something has filled a heap that reached its limit, however unsteadily. What has levelled off
 * counts only if nothing else explains it.
 * @template {Finding} Some
 * @param {Some[]} findings
 * @param {Look[]} looks
 * @returns {Some[]}
 */
function withCausesOfDeath(findings, looks) {
  const [first, last] = [looks[0], looks[looks.length - 1]];
  /** @param {Finding} finding */
  const heapBytesOf = ({ trend: { stretch } }) =>
    stretch[stretch.length - 1].bytes - stretch[stretch.length - 1].level.externalBytes;
  const largest = findings.toSorted((a, b) => heapBytesOf(b) - heapBytesOf(a));
  const large = largest.filter(
    (one) => heapBytesOf(one) >= FOLLOWED.fatalShare * (last.totalBytes - last.externalBytes),
  );
  const growing = large.filter(({ status }) => status !== 'bounded');
  const isExplained = growing.length > 0 || findings.some(({ status }) => status === 'leak');
  const causes = isExplained ? growing : largest.slice(0, Math.max(1, large.length));
  return findings.map((one) =>
    causes.includes(one) && one.status !== 'leak'
      ? { ...one, status: 'leak', rate: one.rate || heapBytesOf(one) / (last.at - first.at) }
      : one,
  );
}

/**
 * Whether a library fills two holders together: they keep the same objects, they are fields of one
 * object, or the function that fills the one goes on to fill the other.
 * @type {(holder: Holder, other: Holder) => boolean}
 */
function isFilledWith(holder, other) {
  const { row, owner, claims } = holder;
  const isBeside = row.holder.segments.length > 0 && row.parentId === other.row.parentId;
  // A list's links and an array of numbers have no code of their own that could be read.
  if (row.isChain && keepTheSame(holder, other)) return true;
  if (isBeside && (row.isChain ? owner : !row.itemClass)) return true;
  const filler = row.stack.find(({ file }) => file === row.script);
  const hasOneFiller = other.row.stack.some(
    ({ file, line, column }) =>
      file === filler?.file && line === filler.line && column === filler.column,
  );
  return Boolean(owner && claims.at(-1)?.mayDrop) && (isBeside || hasOneFiller);
}

/**
 * @param {Trend} trend
 * @param {boolean} isProven Its growth has outlasted what expires, and has not stopped since.
 * @param {import('./bounds.js').Bound} [bound]
 * @returns {Finding['status']}
 */
function statusOf({ status }, isProven, bound) {
  if (status === 'bounded') return status;
  if (bound?.state === 'promised' || bound?.state === 'kept') return 'promised';
  if (bound?.state === 'broken' && 'ms' in bound) return 'leak';
  return isProven && bound?.state !== 'unsure' ? status : 'open';
}

/**
 * @template {Holder} Some
 * @param {import('./looks').Evidence<Some>} evidence
 * @param {Terms} terms
 * @returns {Finding<Some>[]}
 */
function findingsOf({ looks, holders, heapRoomBytes }, terms) {
  if (!hasLevels(looks)) return [];
  const { minBytes, lifetimes, expiryMs = 0 } = terms;
  const judge = judgeOf(looks, terms);
  const judged = holders.map((holder) => {
    const trend = judge(holder);
    const rate = Math.max(trend.rate, holder.intakeRate ?? 0, holder.row.bytesDelta / holder.span);
    const lifetime = promisedLifetime(holder.claims, { rate, heapRoomBytes, lifetimes });
    // The code tells how old the cohorts have to be before they can be believed.
    const aged = lifetime && lifetime.state !== 'tooLarge' ? judge(holder, lifetime.ms) : trend;
    return { holder, rate, trend: withCurveOfTotal(looks, aged, minBytes) };
  });
  const growing = judged.map(({ trend }) => trend).filter(({ status }) => status !== 'bounded');
  const hasStopped = outdatedIn(looks, growing, minBytes);
  const { at } = looks[looks.length - 1];
  const allGrownBytes =
    Math.max(...looks.map(({ totalBytes }) => totalBytes)) - looks[0].totalBytes;
  const waits = looks.map((look, next) =>
    look.levels && look.isAfterWait ? look.ms - looks[next - 1].ms : 0,
  );
  const findings = judged.map(({ holder, rate, trend }) => {
    const isOutdated = growing.includes(trend) && hasStopped(trend);
    const grewUntil = isOutdated ? trend.stretch[trend.stretch.length - 1].at : at;
    const conduct = {
      trend,
      rate,
      grewUntil,
      at,
      allGrownBytes,
      waitedMs: Math.max(...waits),
      heapRoomBytes,
      lifetimes,
    };
    const own = boundOf(holder.claims, conduct);
    const shared = (own && own.state !== 'unsure' ? [] : holders)
      .filter((other) => other !== holder && other.claims.length > 0 && isFilledWith(holder, other))
      .flatMap(({ claims }) => boundOf(claims, conduct) ?? [])
      .filter(({ state }) => state !== 'broken' && state !== 'tooLarge');
    const bound = shared.find(({ state }) => state !== 'unsure') ?? own ?? shared[0];
    const status = statusOf(trend, !isOutdated && trend.lastedMs >= expiryMs, bound);
    return { ...holder, trend, rate: trend.rate, status, bound, isOutdated };
  });
  return terms.threat === 'fatal' ? withCausesOfDeath(findings, looks) : findings;
}

module.exports = { findingsOf };
