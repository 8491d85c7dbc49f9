'use strict';
// A report on leaks, to be read from top to bottom.
const { checkArgument, checkOptions, is, rule, withDefault } = require('../options.js');
const { caveatText } = require('./caveat-text.js');
const {
  factOfDragged,
  factOfNativeStack,
  factsOfLines,
  formatFacts,
  wrap,
  wrapBesideLabel,
} = require('./facts-text.js');
const {
  describeFrees,
  describeGrowth,
  describePackage,
  describeThread,
  heapOf,
  linesOfLeak,
  otherHolders,
  spanUntilFull,
} = require('./finding-lines.js');
const { inspectCommand } = require('./inspection-text.js');
const { describeCost, describeParts } = require('./native-text.js');
const { formatPath, formatStack } = require('./path-text.js');
const { peakInBrief, peakInFull } = require('./peak-text.js');
const { describeRequest, isAboutPeak, isOverLimit, isWellAbove } = require('./peak-words.js');
const { inWordsOf } = require('./reason-text.js');
const { describeCount, fromLastVariable } = require('./steps.js');
const { clip, printable } = require('./printable.js');
const { indent, palette, shortPath, table, wantsColour } = require('./terminal.js');
const { bytes, nounOf, rate, spanOf, unitOf } = require('./units.js');
const { isUsersFrame } = require('./whose-code.js');

/** @typedef {import('../types').Leak} Leak */
/** @typedef {import('./terminal.js').Palette} Palette */

const MAX_FRAMES = { users: 5, others: 4 };
const MAX_EXCUSED = 5;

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
 * @param {{ unit: string, hasStacks: boolean, hasIds: boolean }} wording
 * @param {Palette} paint
 */
function formatLeak(leak, at, { unit, hasStacks, hasIds }, paint) {
  const kept = leak.kept.filter((row) => row.bytesPerRun >= leak.kept[0].bytesPerRun / 50);
  const lines = factsOfLines(linesOfLeak(leak), paint);
  /** @type {import('./facts-text.js').Fact[]} */
  const facts = [
    ...lines.splice(0, leak.callSite ? 1 : 0),
    ['Advice', wrapBesideLabel(leak.advice)],
    ['Shared', wrapBesideLabel(describeFrees(leak))],
    ['Parts', wrapBesideLabel(describeParts(leak, unit) ?? '')],
    factOfDragged(leak.dragsAlong, paint, hasIds),
    ['Package', leak.package && printable(describePackage(leak.package, leak.nodeVersion))],
    ...lines,
    [
      'Also in',
      otherHolders(leak)
        .map((holder) => clip(holder, 90))
        .join('\n'),
    ],
    leak.thread?.threadId
      ? ['Worker', describeThread(leak.thread)]
      : ['Process', leak.thread && String(leak.thread.pid)],
    ['Path', leak.path.length > 0 && formatPath(fromLastVariable(leak.path), paint, hasIds)],
    [
      'Keeps',
      kept.length > 0 &&
        table(
          kept.map((row) => [
            nounOf(unit) === 'second' ? rate(row.bytesPerRun, unit) : bytes(row.bytesPerRun),
            clip(row.name, 60),
            describeCount(row.countPerRun, unit),
          ]),
          'rll',
        ),
    ],
    factOfNativeStack(leak),
    [
      'Stack',
      hasStacks && leak.path.length + leak.stack.length > 0 && formatMakers(leak.stack, paint),
    ],
  ];
  const outside =
    !leak.nativeBytesPerRun &&
    leak.kind !== 'native' &&
    leak.externalBytesPerRun > leak.bytesPerRun / 2
      ? ', mostly outside the heap'
      : '';
  return `${at + 1}. ${paint.bold(clip(leak.holder, 160))} keeps ${describeCost(leak.bytesPerRun, [leak], unit)}${outside}\n${indent(formatFacts(facts, paint), 3)}`;
}

/**
 * @param {import('../types').LeakReport} report
 * @returns {string[]}
 */
function howToLookInside(report) {
  const { snapshotFile: snapshot, file, observed, leaks, largest = [] } = report;
  const subject = leaks.length > 0 ? leaks.find(({ path }) => path.length > 0) : largest[0];
  const heap = snapshot ?? (observed?.kind === 'series' ? observed.files.at(-1) : file);
  if (heap && subject && (snapshot || !subject.thread))
    return [`To look inside: ${inspectCommand(shortPath(heap), subject.holder)}`];
  if (snapshot) return [`A snapshot: ${shortPath(snapshot)}`];
  const canKeepOne = observed?.kind === 'process' || 'traffic' in report;
  return canKeepOne && subject && leaks.length > 0
    ? ['To look inside with `heapline inspect`, add --snapshot FILE.']
    : [];
}

/**
 * @param {import('../types').LeakReport} report
 * @param {Palette} paint
 * @param {{ isRepeated?: boolean }} [options] Its leaks have just been shown for another route.
 */
function reportText(report, paint, { isRepeated } = {}) {
  // A report that was stored by the first release has no notes.
  const { notes = [], observed, peak } = report;
  const largest = isAboutPeak(report) ? [] : (report.largest ?? []);
  const unit = unitOf(report);
  const { verdict, reason, bytesPerRun, leaks, excused, file } = inWordsOf(
    report,
    report.unit ?? 'run',
  );
  const headline = {
    leak: paint.red(`LEAK: ${describeCost(bytesPerRun, leaks, unit)}`),
    clean: paint.green('CLEAN') + caveatText(report),
    inconclusive: paint.yellow('INCONCLUSIVE'),
  }[verdict];
  const span = spanUntilFull(report);
  const until = span && spanOf(span, unit);
  const outlook = observed
    ? `. At this rate the heap is full in about ${until}.`
    : `\nAt this rate the heap reaches its limit in about ${until}.`;
  const hasStacks = observed?.kind !== 'series';
  const sections = [
    `${paint.bold(isOverLimit(report) ? paint.red('OVER THE LIMIT') : headline)}${until ? outlook : ''}\n${wrap(reason)}`,
    ...leaks.map((leak, at) =>
      isRepeated
        ? `${at + 1}. ${paint.bold(clip(leak.holder, 160))}, as above`
        : formatLeak(
            leak,
            at,
            { unit, hasStacks, hasIds: !hasStacks || Boolean(file && !leak.thread) },
            paint,
          ),
    ),
  ];
  if (peak && isAboutPeak(report)) sections.push(peakInFull(peak, paint));
  else if (peak && (isWellAbove(report) || peak.limitBytes)) sections.push(peakInBrief(peak));
  if (describeRequest(report)) sections.push(wrap(describeRequest(report)));
  if (excused.length > 0) {
    const rows = excused
      .slice(0, MAX_EXCUSED)
      .map((growth) => [
        growth.bytes > 0 ? bytes(growth.bytes) : '',
        clip(growth.holder, 60),
        growth.reason,
      ]);
    // Processes that run the same code have the same rows.
    const lines = new Set(table(rows, 'rll').split('\n'));
    sections.push(`Growth that is not counted\n${indent([...lines].join('\n'), 3)}`);
  }
  if (observed && !isAboutPeak(report)) sections.push(wrap(describeGrowth(report, unit)));
  if (largest.length > 0) {
    // Each share is of its own thread's heap.
    const rows = largest.map((one) => [
      bytes(one.bytes),
      `${Math.round(100 * one.share)}%`,
      clip(one.holder, 70) + (heapOf(one, largest) && `  (${heapOf(one, largest)})`),
    ]);
    const shared = largest
      .filter(({ sharedWith }) => sharedWith?.length)
      .map((one) => wrap(`${clip(one.holder, 70)}: ${describeFrees(one)}`));
    sections.push(
      `What fills the heap\n${indent([table(rows, 'rrl'), ...new Set(shared)].join('\n'), 3)}`,
    );
  }
  sections.push(...notes.map((note) => paint.dim(wrap(`Note: ${note}`))));
  if (file) sections.push(`For DevTools' Memory panel: ${shortPath(file)}`);
  return [...sections, ...howToLookInside(report)].join('\n\n');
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
  return reportText(report, palette(colour));
}

module.exports = { formatReport, reportText };
