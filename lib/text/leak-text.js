'use strict';
// A hunt's report, to be read from top to bottom.
const { checkArgument, checkOptions, is, rule, withDefault } = require('../options.js');
const { isUsersFrame } = require('../results/packages.js');
const { formatPath, formatStack } = require('./path-text.js');
const {
  bytes,
  clip,
  count,
  counted,
  indent,
  palette,
  printable,
  shortPath,
  table,
  wantsColour,
} = require('./terminal.js');

/** @typedef {import('../types').Leak} Leak */
/** @typedef {import('./terminal.js').Palette} Palette */

const MAX_FRAMES = { users: 5, others: 4 };
const MAX_STEPS_TO_VARIABLE = 7;
const MAX_EXCUSED = 5;
const LABEL_WIDTH = 9;
const WIDTH = 96;

/** @param {string} text */
const wrap = (text, width = WIDTH) =>
  printable(text).replace(new RegExp(`(?=.{${width + 1}})(.{1,${width}}) `, 'g'), '$1\n');

/** @param {number} perRun */
function describeCount(perRun) {
  if (perRun <= 0) return '';
  return perRun < 0.7 ? `1 in ${counted(1 / perRun, 'run')}` : `${count(perRun)} per run`;
}

/**
 * How a module or a framework is reached does not matter to someone who can search for the variable.
 * @param {Leak['path']} path
 */
function fromLastVariable(path) {
  const variable = path.findLastIndex(
    (step, at) =>
      step.edgeType === 'context' &&
      !path.slice(0, at + 1).some((before) => before.repeat && before.repeat.times > 5),
  );
  if (variable < MAX_STEPS_TO_VARIABLE) return path;
  return [path[0], { ...path[variable], skipped: variable - 1 }, ...path.slice(variable + 1)];
}

/**
 * The user's own frames come first, since the fix is usually among them.
 * @param {Leak['stack']} stack
 * @param {Palette} paint
 */
function formatMakers(stack, paint) {
  const users = stack.filter(isUsersFrame).slice(0, MAX_FRAMES.users);
  const innermost = stack.slice(0, users.length > 0 ? stack.indexOf(users[0]) : undefined);
  const others = innermost.filter((frame) => frame.file).slice(0, MAX_FRAMES.others);
  if (users.length === 0)
    return others.length > 0
      ? formatStack(others)
      : 'No stack was caught: it is made too seldom, or by native code.';
  return (
    formatStack(users) +
    (others.length > 0 ? `\n${paint.dim('through')}\n${indent(formatStack(others))}` : '')
  );
}

/**
 * @param {Leak} leak
 * @param {number} at
 * @param {string} unit
 * @param {Palette} paint
 */
function formatLeak(leak, at, unit, paint) {
  const kept = leak.kept.filter((row) => row.bytesPerRun >= leak.bytesPerRun / 50);
  /** @type {[string, string | undefined | false][]} */
  const facts = [
    ['Also in', leak.alsoHeldBy.map((holder) => clip(holder, 90)).join('\n')],
    ['Path', formatPath(fromLastVariable(leak.path), paint)],
    [
      'Keeps',
      kept.length > 0 &&
        table(
          kept.map((row) => [
            bytes(row.bytesPerRun),
            clip(row.name, 60),
            describeCount(row.countPerRun).replace('run', unit),
          ]),
          'rll',
        ),
    ],
    ['Made in', formatMakers(leak.stack, paint)],
    ['Package', leak.package && printable(`${leak.package.name}@${leak.package.version}`)],
    ['Advice', wrap(leak.advice, WIDTH - LABEL_WIDTH - 3)],
  ];
  const body = facts.flatMap(([label, text]) =>
    text
      ? [paint.dim(label.padEnd(LABEL_WIDTH)) + indent(text, LABEL_WIDTH).slice(LABEL_WIDTH)]
      : [],
  );
  const outside =
    leak.externalBytesPerRun > leak.bytesPerRun / 2 ? ', mostly outside the heap' : '';
  return `${at + 1}. ${paint.bold(clip(leak.holder, 100))} keeps ${bytes(leak.bytesPerRun)} per ${unit}${outside}\n${indent(body.join('\n'), 3)}`;
}

/**
 * @param {import('../types').LeakReport} report
 * @param {'run' | 'request'} unit
 * @param {Palette} paint
 */
function reportText(
  { verdict, reason, bytesPerRun, runsUntilHeapLimit, leaks, excused, file },
  unit,
  paint,
) {
  const headline = {
    leak: paint.red(`LEAK: ${bytes(bytesPerRun)} per ${unit}`),
    clean: paint.green('CLEAN'),
    inconclusive: paint.yellow('INCONCLUSIVE'),
  }[verdict];
  const outlook =
    runsUntilHeapLimit === null
      ? []
      : [
          `At this rate the heap reaches its limit in about ${counted(Number(runsUntilHeapLimit.toPrecision(2)), unit)}.`,
        ];
  const sections = [
    [paint.bold(headline), ...outlook, wrap(reason)].join('\n'),
    ...leaks.map((leak, at) => formatLeak(leak, at, unit, paint)),
  ];
  if (excused.length > 0) {
    const rows = excused
      .slice(0, MAX_EXCUSED)
      .map((growth) => [
        bytes(growth.bytes),
        clip(growth.holder, 60),
        growth.reason.replace(/\brun(?=s?\b)/, unit),
      ]);
    sections.push(`Growth that is not counted\n${indent(table(rows, 'rll'), 3)}`);
  }
  if (file) sections.push(`For DevTools' Memory panel: ${shortPath(file)}`);
  return sections.join('\n\n');
}

const isReport = rule(
  'a report from findLeaks()',
  (value) => Array.isArray(value?.leaks) && Array.isArray(value.excused),
);

/** @type {typeof import('../types').formatReport} */
function formatReport(report, options) {
  checkArgument('formatReport', 'report', report, isReport);
  const { colour } = checkOptions('formatReport', options, {
    colour: withDefault(is.boolean, wantsColour(process.stdout)),
  });
  return reportText(report, 'run', palette(colour));
}

module.exports = { formatReport, reportText };
