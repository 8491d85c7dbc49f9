'use strict';
// A budget's result and a comparison of profiles, for a terminal or as Markdown.
const { checkArgument, checkOptions, is, rule, withDefault } = require('../options.js');
const { BUILT_INS_NOTE, bySizeOfChange, differenceOf } = require('./change-text.js');
const { markdownTable, markdownText } = require('./markdown.js');
const { clip, printable } = require('./printable.js');
const { palette, place, shortPath, table, wantsColour } = require('./terminal.js');
const { bytes, counted, describeChange, signed } = require('./units.js');

/** @typedef {import('../types').Comparison} Comparison */

const MAX_ROWS = 15;
const HEADER = ['difference', 'before', 'after', 'change', 'function', 'file:line'];

/** @param {import('../types').Change} row */
const figuresOf = (row) => [
  (row.isBeforeAtMost ? '≥ ' : '') + signed(differenceOf(row), bytes),
  (row.isBeforeAtMost ? '≤ ' : '') + bytes(row.beforeBytes),
  bytes(row.afterBytes),
  describeChange(row),
];

/**
 * Real changes come first, from the greatest.
 * @param {Comparison} comparison
 * @param {number} maxRows
 */
function rowsOf({ total, functions }, maxRows) {
  const changed = bySizeOfChange(functions, differenceOf).filter((row) => row.change !== 'noise');
  const same = functions
    .filter((row) => row.change === 'noise')
    .sort((a, b) => b.afterBytes - a.afterBytes);
  return [
    [...figuresOf(total), 'Total', ''],
    ...[...changed, ...same]
      .slice(0, maxRows)
      .map((row) => [
        ...figuresOf(row),
        clip(row.functionName, 48) + (row.namesakes ? ` (${row.namesakes} functions)` : ''),
        place(row),
      ]),
  ];
}

/** @param {Comparison} comparison */
const footnotesOf = ({ functions }) => [
  BUILT_INS_NOTE,
  ...(functions.some((row) => row.namesakes)
    ? [
        'This baseline has one sum for the functions of one name in a file. To compare each by itself, write it anew with --update (update: true).',
      ]
    : []),
];

/** @param {Comparison} comparison */
const formatComparison = (comparison, maxRows = MAX_ROWS) =>
  [table([HEADER, ...rowsOf(comparison, maxRows)], 'rrrlll'), '', ...footnotesOf(comparison)].join(
    '\n',
  );

const isResult = rule(
  'a result of checkBudget()',
  (value) => Array.isArray(value?.failures) && Array.isArray(value.functions),
);

/** @type {typeof import('../types').formatBudget} */
function formatBudget(result, options) {
  checkArgument('formatBudget', 'result', result, isResult);
  const { format, colour } = checkOptions('formatBudget', options, {
    format: withDefault(is.oneOf(['text', 'markdown']), 'text'),
    colour: withDefault(is.boolean, wantsColour(process.stdout)),
  });
  const { status, failures, total, baseline, recordings } = result;
  const title = { written: 'Baseline written', within: 'Within budget', exceeded: 'Over budget' }[
    status
  ];
  const advice = recordings < 3 ? ' The median of three is steadier.' : '';
  const lines = {
    written: [
      `${shortPath(baseline)} has ${bytes(total.afterBytes)} in all, from ${counted(recordings, 'recording')}.${advice} Commit it.`,
    ],
    within: [
      `Allocation is ${bytes(total.afterBytes)}, against ${bytes(total.beforeBytes)}: ${describeChange(total)}.`,
    ],
    exceeded: failures.map(({ message }) => printable(message)),
  }[status];
  if (format === 'markdown') {
    const body =
      status === 'written'
        ? []
        : [
            markdownTable([HEADER, ...rowsOf(result, MAX_ROWS)], 'rrrlll'),
            ...footnotesOf(result).map(markdownText),
          ];
    return [`### ${title}`, ...lines.map(markdownText), ...body].join('\n\n');
  }
  const paint = palette(colour);
  const head = [
    paint.bold((status === 'exceeded' ? paint.red : paint.green)(title.toUpperCase())),
    ...lines,
  ].join('\n');
  return status === 'written' ? head : `${head}\n\n${formatComparison(result)}`;
}

module.exports = { formatBudget, formatComparison };
