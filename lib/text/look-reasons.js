'use strict';
// The reasons of a report on a running process, or on a series of snapshots.
const { unreadLifetimeText } = require('./caveat-text.js');
const { spellHolder } = require('./holder-text.js');
const { isOfResourcesAlone } = require('./native-text.js');
const { PART_WORDS, RESOURCE_WORDS } = require('./parts.js');
const { bytes, counted, inWords, rate } = require('./units.js');

/** @typedef {import('../types').LeakReport} LeakReport */

/** @param {number} ms As a flag's value, rounded up. */
const flagTime = (ms) =>
  ms > 7_200_000 ? `${Math.ceil(ms / 3_600_000)}h` : `${Math.ceil(ms / 60_000)}m`;

/**
 * @param {LeakReport} report
 * @param {string} unit
 */
function lookGroundsText(
  { because, leaks, observed, excused, elapsedMs, detectableBytesPerRun },
  unit,
) {
  const time = inWords(elapsedMs);
  const files = observed?.kind === 'series' && counted(observed.files.length, 'snapshot');
  const effort = files ? `over ${files}${elapsedMs > 0 ? ` in ${time}` : ''}` : `in ${time}`;
  /** @param {number} factor */
  const goOn = (factor) =>
    files
      ? 'add later snapshots'
      : `run again with --for ${flagTime(Math.max(120_000, factor * elapsedMs))}`;
  const hasLimited = excused.some((row) => row.ceilingBytes);
  switch (because.code) {
    case 'growing':
      if (isOfResourcesAlone(leaks))
        return `Their number rose steadily ${effort}. This could also be a pool that has yet to fill. To check, ${goOn(20)}.`;
      return `Memory grew steadily ${effort}.${because.mayBeCache ? ` This could also be a cache that has yet to fill, or whose entries live longer than that. To check, ${goOn(20)}.` : ''}`;
    case 'still':
      return `Nothing kept growing ${effort}${hasLimited ? ', apart from what has a bound' : ''}. A leak under ${rate(detectableBytesPerRun, unit)}${because.nativeRate ? ` (${rate(because.nativeRate, unit)} in native code)` : ''} could have been missed, or one in code that did not run meanwhile.`;
    case 'unheld':
      return `Memory grew by ${rate(because.rate, unit)} ${effort}, but no object of the program holds it: it is in ${because.part ? PART_WORDS[because.part].name : "V8's own structures, or spread over many small holders"}. That may be warm-up. To tell, ${goOn(5)}.`;
    case 'resource':
      return `The number of ${RESOURCE_WORDS[because.resource].plural} rose ${effort}, but not steadily enough to tell whether it levels off. To tell, ${goOn(5)}.`;
    case 'unsettled':
      return because.holderParts
        ? `${spellHolder(because.holderParts)} grew ${effort}, but not steadily enough to tell whether it levels off.${unreadLifetimeText(because)} To tell, ${goOn(5)}.`
        : `There were too few looks at the heap ${effort} for a verdict. To get one, ${goOn(5)}.`;
    case 'quiet':
      return `Nothing grew ${effort}, but the process did too little for that to mean much: it allocated only ${bytes(because.allocatedBytes)}. ${
        because.neededMs === null
          ? 'Run this again while it has traffic, and watch for at least 2 minutes (--for 2m).'
          : `At this pace, watch it for about ${inWords(because.neededMs)} (--for ${flagTime(because.neededMs)}), or while it has more traffic.`
      }`;
    case 'ended':
      return `A process ended after ${time}, before there was a verdict on it. If it ran out of memory, run \`heapline attach --on-oom\` on the next one, and then this again.`;
    case 'unfollowed':
      return `Nothing that was seen kept growing ${effort}, but not all of it could be seen. The notes say what was not.`;
    case 'unreached':
      return `Nothing that was seen kept growing ${effort}, but ${because.processes} of the processes could not be armed. The errors above say why.`;
    case 'unmeasured':
      return `Nothing that was seen kept growing ${effort}, but thread ${because.threadId} could not be looked into. The notes say why.`;
  }
}

module.exports = { lookGroundsText };
