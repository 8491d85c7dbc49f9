'use strict';
// A watcher's leak, for a log.
const { checkArgument, rule } = require('../options.js');
const { factsOfLines, formatFacts } = require('./facts-text.js');
const { linesOfLeak } = require('./finding-lines.js');
const { PART_WORDS } = require('./parts.js');
const { formatStack } = require('./path-text.js');
const { clip, printable } = require('./printable.js');
const { indent, palette, shortPath } = require('./terminal.js');
const { bytes, duration } = require('./units.js');

const MAX_FRAMES = 6;
const PLAIN = palette(false);
const isLeak = rule(
  "a watcher's leak",
  (value) => Object.hasOwn(PART_WORDS, value?.part) && Array.isArray(value.stack),
);

/** @type {typeof import('../types').formatWatchedLeak} */
function formatWatchedLeak(leak) {
  checkArgument('formatWatchedLeak', 'leak', leak, isLeak);
  const { part, stack, bytesPerHour, msUntilHeapLimit, evidence, holder, file, snapshotError } =
    leak;
  const lines = [
    `It grew steadily by ${bytes(evidence.grownBytes)} in ${duration(evidence.spanMs)}.` +
      (msUntilHeapLimit === null
        ? ''
        : ` At this rate the heap reaches its limit in about ${duration(msUntilHeapLimit)}.`),
    holder && `The holder is ${clip(holder, 100)}.`,
    formatFacts(factsOfLines(linesOfLeak(leak), PLAIN), PLAIN),
    stack.length > 0 &&
      `Made in\n${indent(formatStack(stack.filter((frame) => frame.file).slice(0, MAX_FRAMES)))}`,
    file && `Snapshot: ${shortPath(file)}`,
    snapshotError && `No snapshot: ${printable(snapshotError)}`,
    ...leak.notes.map((note) => `Note: ${printable(note)}`),
    leak.advice,
  ];
  const headline = `${leak.isWorse ? 'LEAK, now worse' : 'LEAK'}: ${bytes(bytesPerHour)} per hour in ${PART_WORDS[part].name}`;
  return `${headline}\n${indent(lines.filter(Boolean).join('\n'))}`;
}

module.exports = { formatWatchedLeak };
