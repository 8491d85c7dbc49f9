'use strict';
// The reasons of a report on a command that was followed to its end.
const { groupBy } = require('../groups.js');
const { describeThread } = require('./finding-lines.js');
const { spellHolder } = require('./holder-text.js');
const { isOfResourcesAlone } = require('./native-text.js');
const { PART_WORDS, RESOURCE_WORDS } = require('./parts.js');
const { bytes, count, duration, rate } = require('./units.js');

/** @typedef {import('../types').LeakReport} LeakReport */
/** @typedef {Extract<import('../types').Observed, { kind: 'command' }>} Command */

const RUN_LONGER = 'To tell, give it more to do.';

/**
 * @param {{ status: number | null, signal: string | null }} ending
 * @param {number} [elapsedMs]
 */
const describeEnding = ({ status, signal }, elapsedMs) =>
  `The command ${signal ? `was ended by ${signal}` : `exited with status ${status}`}${elapsedMs === undefined ? '' : ` after ${duration(elapsedMs)}`}.`;

/** @param {Command} command */
function deathText({ diedAtHeapLimit: [first, ...others], pids }) {
  if (!first) return [];
  const who = pids.length === 1 && first.threadId === 0 ? 'It' : `In it, ${describeThread(first)}`;
  return [
    `${who} ran out of heap${others.length > 0 ? `, and so did ${others.length} more` : ''}.`,
  ];
}

/** @param {LeakReport} report */
function findingText({ because, detectableBytesPerRun, elapsedMs, leaks, curve, peak }) {
  switch (because.code) {
    case 'accumulates':
      return `It held more as it went on. A job may have to, so that is not known to be a leak.${peak?.limitBytes ? '' : ' To make this a check, pass --max-peak.'}`;
    case 'withinPeak':
      return 'It held more as it went on, and kept within its limit.';
    case 'growing':
      if (because.isThreat)
        return because.mayBeCache
          ? 'This is what filled it. If the program has to hold all of that, raise --max-old-space-size.'
          : 'This is what filled it.';
      if (isOfResourcesAlone(leaks))
        return 'Their number was still rising at the end, so a longer run needs more.';
      return `Memory was still growing at the end, so a longer run needs more.${leaks.length > 0 && because.mayBeCache ? ' That may be by design, if the program has to hold all that it reads.' : ''}`;
    case 'still':
      return curve.length === 0
        ? 'That was too short for its memory to grow: it never held 10 MB.'
        : `Nothing was still growing at the end, in ${bytes(Math.max(...curve.map((point) => point.bytes)))} at most. Growth by less than ${bytes((detectableBytesPerRun * elapsedMs) / 1000)} on the heap could have been missed.`;
    case 'unheld':
      return `Memory grew by ${rate(because.rate, 'second')}, but no object of the program holds it: it is in ${because.part ? PART_WORDS[because.part].name : "V8's own structures, or spread over many small holders"}. That may be warm-up. ${RUN_LONGER}`;
    case 'resource':
      return `The number of ${RESOURCE_WORDS[because.resource].plural} rose, but not steadily enough to tell whether it levels off. ${RUN_LONGER}`;
    case 'unsettled':
      return because.holderParts
        ? `${spellHolder(because.holderParts)} grew, but not steadily enough to tell whether it levels off. ${RUN_LONGER}`
        : `There were too few looks at its heap for a verdict. ${RUN_LONGER}`;
    case 'ended':
      return 'That was before it had done enough for a verdict. Its output may say why.';
    default:
      return 'A part of it could not be looked into. The notes say why.';
  }
}

/**
 * @param {LeakReport} report
 * @param {Command} command
 */
const runGroundsText = (report, command) =>
  [
    describeEnding({ status: command.exitCode, signal: command.signal }, report.elapsedMs),
    ...deathText(command),
    findingText(report),
    ...(report.verdict === 'clean' && command.exitCode !== 0
      ? ['It did not end well, so it may not have got to all of its work.']
      : []),
  ].join(' ');

/**
 * @param {import('../observe/journal.js').Journal[]} journals
 * @returns {string[]} On those that were not looked into, or not to their end.
 */
function notesOnThreads(journals) {
  const notes = [...groupBy(journals, ({ problem }) => problem)].flatMap(
    ([problem, [first, ...others]]) =>
      problem
        ? `There was no look at the end of ${describeThread(first)}${others.length > 0 ? `, nor of ${others.length} more` : ''}. ${problem}`
        : [],
  );
  const running = journals.filter(({ isRunning }) => isRunning).map(({ pid }) => pid);
  if (running.length > 0)
    notes.push(
      `The command has left Node running, as process ${running.join(', ')}. That is no longer followed.`,
    );
  const brief = journals.filter(
    ({ censuses, problem }) => censuses.length === 0 && !problem,
  ).length;
  const ofBrief = `${count(brief)} of its ${count(journals.length)} processes and Workers ended too soon to be looked into, with less than 64 MB each.`;
  return brief > 0 && journals.length > 1 ? [...notes, ofBrief] : notes;
}

/** @type {(leak: import('../types').Leak, others: number) => string} */
const noteOnRepeats = ({ holder }, others) =>
  `${holder} grows in ${count(others + 1)} processes or Workers. Its rate is that of one of them.`;

/** @param {import('../run/strays.js').Stray} stray */
const noteOnUnfollowed = ({ pid, name, mostBytes, problem }) =>
  `Process ${pid} (${name}) took ${bytes(mostBytes)}, and was not followed. ${problem} To have it followed from its start, keep what NODE_OPTIONS has when you set it: NODE_OPTIONS="$NODE_OPTIONS …".`;

module.exports = {
  describeEnding,
  noteOnRepeats,
  noteOnUnfollowed,
  notesOnThreads,
  runGroundsText,
};
