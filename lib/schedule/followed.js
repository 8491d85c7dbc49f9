'use strict';
// Which of a followed thread's censuses are judged, and on what terms. They were taken when
// src/capture/looks/journal.cpp said, since the thread may be too busy to run any JavaScript of ours.
const { isModuleCache } = require('../source/structures.js');
const { FOLLOWED, JUDGE } = require('../verdict/policy.js');
const { AT_OWN_PACE } = require('./live.js');

/**
 * They are taken at growing intervals, so the many early ones are thinned out. Of a job's last moments
 * only the final census is kept.
 * @template {{ atMs: number }} Census
 * @param {Census[]} censuses
 */
function thinOut(censuses) {
  const last = censuses[censuses.length - 1];
  let keptMs = -Infinity;
  const earlier = censuses.filter(({ atMs }) => {
    const isKept =
      atMs - keptMs >= last.atMs / JUDGE.maxPoints &&
      atMs < (1 - FOLLOWED.windDownShare) * last.atMs;
    if (isKept) keptMs = atMs;
    return isKept;
  });
  return [...earlier, last];
}

/**
 * @param {import('../verdict/looks').Look} latest
 * @param {{ lifeMs: number, commandMs: number, isFatal: boolean }} thread
 * @returns {import('../verdict/looks').Terms}
 */
function followedTerms({ at, totalBytes }, { lifeMs, commandMs, isFatal }) {
  const { min, brief, warmUpFactor, phaseShare } = FOLLOWED;
  const isBrief = !isFatal && lifeMs < Math.min(brief.ms, brief.shareOfCommand * commandMs);
  const minBytes = Math.max((isBrief ? warmUpFactor : 1) * min.bytes, min.shareOfHeap * totalBytes);
  return {
    minBytes,
    unheld: { minBytes: (warmUpFactor / 2) * minBytes },
    lifetimes: AT_OWN_PACE,
    minSpan: phaseShare * at,
    ...(isFatal && { threat: 'fatal' }),
  };
}

/**
 * Loading code is no leak, so Node's cache of modules has to grow by more.
 * @param {{ holder: import('../types').HolderParts }} holder
 */
const minFactorOf = (holder) => (isModuleCache(holder) ? FOLLOWED.warmUpFactor : 1);

module.exports = { followedTerms, minFactorOf, thinOut };
