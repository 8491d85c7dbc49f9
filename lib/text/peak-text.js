'use strict';
// A peak and its holders, for a terminal.
const { factOfNativeStack, factsOfLines, formatFacts, wrap } = require('./facts-text.js');
const { linesOfLeak } = require('./finding-lines.js');
const { describePeak } = require('./peak-words.js');
const { clip } = require('./printable.js');
const { indent, place, shortPath, table } = require('./terminal.js');
const { bytes } = require('./units.js');

/** @typedef {import('../types').Peak} Peak */
/** @typedef {import('./terminal.js').Palette} Palette */

const ENDINGS = {
  killed: 'It did not get to exit: it was killed, or it crashed.',
  diedAtHeapLimit: 'It ran out of heap.',
  exited: 'It exited by itself.',
  running: 'It is still running.',
};

/** @type {(peak: Peak, paint: Palette) => string} */
const peakDetails = ({ holders }, paint) =>
  holders
    .map((row, at) => {
      const facts = [...factsOfLines(linesOfLeak(row), paint), factOfNativeStack(row)];
      const heading = `${at + 1}. ${paint.bold(clip(row.holder, 160))} held ${bytes(row.bytes)}`;
      return `${heading}\n${indent(formatFacts(facts, paint), 3)}`.trimEnd();
    })
    .join('\n\n');

/** @type {(peak: Peak, paint: Palette) => string} */
const peakInFull = (peak, paint) =>
  `${wrap(describePeak(peak))}\n\n${peakDetails(peak, paint)}`.trimEnd();

/** @param {Peak} peak */
function peakInBrief(peak) {
  const rows = peak.holders.slice(0, 2).map((row) => {
    const [line] = linesOfLeak(row);
    return [bytes(row.bytes), clip(row.holder, 60), line ? place(line.where) : ''];
  });
  return `${wrap(describePeak(peak))}\n${indent(table(rows, 'rll'), 3)}`.trimEnd();
}

/** @type {(records: import('../types').RecordSummary[], paint: Palette) => string} */
const formatRecords = (records, paint) =>
  records
    .map(({ folder, state, pids, startedAt, peak }) =>
      [
        `${paint.bold(`Process ${pids[0]}${pids.length > 1 ? ` and ${pids.length - 1} more` : ''}, started at ${startedAt}.`)} ${ENDINGS[state]}`,
        paint.dim(shortPath(folder)),
        peak ? peakInFull(peak, paint) : 'Its memory had not risen enough for a look.',
      ].join('\n'),
    )
    .join('\n\n\n');

module.exports = { formatRecords, peakDetails, peakInBrief, peakInFull };
