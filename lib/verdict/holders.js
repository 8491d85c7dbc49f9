'use strict';
// Judges each holder's trend from the looks.
const { sum } = require('../groups.js');
const { greatestFall, totalsOf } = require('./curve.js');
const { trendOf } = require('./trend.js');

/** @typedef {import('./looks').Look} Look */
/** @typedef {import('./looks').Level} Level */
/** @typedef {Pick<import('./looks').Holder, 'id' | 'memberIds' | 'minFactor' | 'intakeRate'>} Subject */

/**
 * A level that is only a number of bytes.
 * @type {(bytes: number) => Level}
 */
const plainLevel = (bytes) => ({
  bytes,
  storeBytes: 0,
  externalBytes: 0,
  cohorts: [],
  grainBytes: 0,
});

/** @param {Level[]} levels */
function addUp(levels) {
  const total = (/** @type {(level: Level) => number} */ of) => sum(levels.map(of));
  const countOf = (/** @type {Level} */ { cohorts }) => sum(cohorts.map(([, count]) => count));
  return {
    bytes: total(({ bytes }) => bytes),
    storeBytes: total(({ storeBytes }) => storeBytes),
    externalBytes: total(({ externalBytes }) => externalBytes),
    cohorts: levels.flatMap(({ cohorts }) => cohorts),
    grainBytes: total((level) => level.grainBytes * countOf(level)) / Math.max(1, total(countOf)),
    isRenewed: levels.some(({ isRenewed }) => isRenewed),
  };
}

/**
 * The looks whose levels can be compared, up to the last that has any.
 * @param {Look[]} looks
 */
const comparable = (looks) =>
  looks.slice(
    Math.max(
      0,
      looks.findLastIndex(({ isBaseline }) => isBaseline),
    ),
    looks.findLastIndex(({ levels }) => levels) + 1,
  );

/**
 * @param {Look[]} looks
 * @returns {boolean} Whether there are two sets of levels to compare.
 */
const hasLevels = (looks) => comparable(looks).filter(({ levels }) => levels).length > 1;

/**
 * @param {Look[]} looks
 * @returns {import('./trend.js').Noise}
 */
function fallsIn(looks) {
  let bytes = 0;
  const inWork = looks.map(({ totalBytes, isAfterWait }, at) => ({
    bytes: (bytes += isAfterWait || at === 0 ? 0 : totalBytes - looks[at - 1].totalBytes),
  }));
  return { bytes: greatestFall(totalsOf(looks)), inWorkBytes: greatestFall(inWork) };
}

/**
 * @param {Look[]} looks With levels to compare.
 * @param {Pick<import('./looks').Terms, 'minBytes' | 'minRate' | 'minSpan'>} terms
 * @returns {(subject: Subject, lifetimeMs?: number) => import('./trend.js').Trend}
 */
function judgeOf(looks, terms) {
  const judged = comparable(looks);
  const falls = fallsIn(
    // Much of what start-up made is freed in the first runs, so those are left out.
    looks.filter(
      ({ at, number }) => at >= judged[0].at / 4 && number <= judged[judged.length - 1].number,
    ),
  );
  return ({ id, memberIds = [], minFactor = 1, intakeRate }, lifetimeMs) => {
    const series = judged.map(({ levels, number, at, work, ms, cohortsSince, totalBytes }) => ({
      number,
      at,
      work,
      ms,
      cohortsSince,
      totalBytes,
      // A look leaves out only what is small.
      level: levels && addUp([id, ...memberIds].flatMap((one) => levels.get(one) ?? [])),
    }));
    return trendOf(series, {
      ...terms,
      minBytes: minFactor * terms.minBytes,
      falls,
      lifetimeMs,
      intakeRate,
    });
  };
}

module.exports = { comparable, hasLevels, judgeOf, plainLevel };
