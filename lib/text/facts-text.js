'use strict';
// The facts about a finding, for a terminal: a column of labels, each with its lines beside it.
const { formatCode } = require('./code-text.js');
const { describeDragged, linesOfHolder } = require('./finding-lines.js');
const { moduleName, symbolName, withoutPlumbing } = require('./native-text.js');
const { formatPath } = require('./path-text.js');
const { clip, printable } = require('./printable.js');
const { indent, table } = require('./terminal.js');

/** @typedef {import('./terminal.js').Palette} Palette */
/**
 * One without a text is left out.
 * @typedef {[label: string, text: string | undefined | false]} Fact
 */

const LABEL_WIDTH = 11;
const WIDTH = 96;

/** @param {string} text */
const wrap = (text, width = WIDTH) =>
  printable(text).replace(new RegExp(`(?=.{${width + 1}})(.{1,${width}}) `, 'g'), '$1\n');

/** @param {string} text */
const wrapBesideLabel = (text) => wrap(text, WIDTH - LABEL_WIDTH - 3);

/**
 * @param {Fact[]} facts
 * @param {Palette} paint
 */
const formatFacts = (facts, paint) =>
  facts
    .flatMap(([label, text]) =>
      text
        ? [paint.dim(label.padEnd(LABEL_WIDTH)) + indent(text, LABEL_WIDTH).slice(LABEL_WIDTH)]
        : [],
    )
    .join('\n');

/**
 * Only the first location is shown with the lines of code around it.
 * @param {import('./finding-lines.js').Line[]} lines
 * @param {Palette} paint
 * @returns {Fact[]}
 */
const factsOfLines = (lines, paint) =>
  lines.map(({ label, where, remark }, at) => [
    label,
    formatCode(where, paint, { remark, contextLines: at === 0 ? 2 : 0 }),
  ]);

/** @type {(dragged: import('../types').Dragged | undefined, paint: Palette, hasIds?: boolean) => Fact} */
const factOfDragged = (dragged, paint, hasIds) => [
  'Drags',
  dragged &&
    `${wrapBesideLabel(describeDragged(dragged))}\n${formatPath(dragged.path, paint, hasIds)}`,
];

/**
 * A holder in a snapshot. One without lines has just its path.
 * @param {import('../types').HolderLines & { path: import('../types').Step[] }} row
 * @param {Palette} paint
 */
function formatHolder(row, paint) {
  const facts = [...factsOfLines(linesOfHolder(row), paint), factOfDragged(row.dragsAlong, paint)];
  const path = formatPath(row.path, paint);
  return facts.some(([, text]) => text) ? formatFacts([...facts, ['Path', path]], paint) : path;
}

const MAX_NATIVE_FRAMES = 6;

/** @type {(finding: Pick<import('../types').Leak, 'nativeStack'>) => Fact} */
const factOfNativeStack = ({ nativeStack }) => [
  'Native',
  nativeStack &&
    table(
      withoutPlumbing(nativeStack)
        .slice(0, MAX_NATIVE_FRAMES)
        .map((frame) => [clip(symbolName(frame), 64), clip(moduleName(frame), 40)]),
      'll',
    ),
];

module.exports = {
  factOfDragged,
  factOfNativeStack,
  factsOfLines,
  formatFacts,
  formatHolder,
  wrap,
  wrapBesideLabel,
};
