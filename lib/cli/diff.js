'use strict';
const path = require('node:path');
const { codedError } = require('../errors.js');
const { formatDiff } = require('../text/heap-text.js');
const { reportText } = require('../text/leak-text.js');
const { EXIT, act, parse, withSourceMaps } = require('./command.js');
const { openAny, openHeap, openOrRead, openProfile } = require('./inputs.js');
const { checkOutputs, verdictOutcome, withIgnore } = require('./verdict-output.js');

/** @typedef {import('./command.js').Context} Context */
/** @typedef {{ top: number, series?: boolean, markdown?: boolean, ignore?: string[], html?: string, strings?: boolean }} Flags */

/**
 * @param {import('../types').LeakReport} before
 * @param {string} file
 * @param {Flags} flags
 * @param {Context} context
 * @returns {Promise<import('./command.js').Outcome>}
 */
async function proveFix(before, file, { html, markdown }, context) {
  const after = await openOrRead(file, context);
  if (!('verdict' in after))
    throw codedError(
      'WRONG_FORMAT',
      `The first file is a report, but ${file} is a ${after.kind}. Give two reports, as --json prints them.`,
    );
  if (html)
    throw codedError(
      'INVALID_OPTION',
      'Two reports make no page. Use --markdown in place of --html.',
    );
  const data = require('../report/fix.js').compareReports(before, after);
  const { fixMarkdown, fixText } = require('../text/fix-text.js');
  const isInDoubt = data.unproven.length > 0 || after.verdict === 'inconclusive';
  return {
    data,
    status: after.leaks.length > 0 ? EXIT.found : isInDoubt ? EXIT.inconclusive : EXIT.fine,
    text: () => (markdown ? fixMarkdown(data) : fixText(data, context.paint)),
  };
}

/**
 * @param {string[]} files Two, or three that share ids.
 * @param {Flags} flags
 * @param {Context} context
 * @returns {Promise<import('./command.js').Outcome>}
 */
async function compare(files, flags, context) {
  const { top, html, strings } = flags;
  /** @param {any} subject */
  const writePage = (subject) =>
    html && require('../page/write-report.js').writeReport(subject, html, { strings });
  const first = await openOrRead(files[0], context);
  if ('verdict' in first) return proveFix(first, files[1], flags, context);
  if (flags.markdown)
    throw codedError(
      'INVALID_OPTION',
      `--markdown is for two reports, but ${files[0]} is a ${first.kind}. Leave it out.`,
    );
  if (first.kind === 'profile') {
    const second = await openProfile(files[1], context);
    const data = require('../budget/compare.js').compareProfiles(first, second);
    await writePage([first, second]);
    return { data, text: () => require('../text/budget-text.js').formatComparison(data, top) };
  }
  /** @type {import('../types').Heap[]} */
  const heaps = [first];
  for (const file of files.slice(1)) heaps.push(await openHeap(file, context));
  const data = await require('../results/diff.js').diff(heaps[0], heaps[1], {
    final: heaps[2],
    ...context.job,
  });
  await writePage(data);
  return { data, text: () => formatDiff(data, top, context.paint) };
}

/**
 * @param {string} file
 * @param {Context} context
 */
async function openOfSeries(file, context) {
  const opened = await openAny(file, context);
  if (opened.kind !== 'profile') return opened;
  throw codedError(
    'WRONG_FORMAT',
    `A third file needs snapshots, but ${file} is a profile. Compare just two profiles.`,
  );
}

/** @type {Parameters<typeof act>[1]} */
async function perform([before, after, more], flags, context) {
  const files = [before, after, ...more];
  checkOutputs(flags);
  if (flags.series && files.length < 3)
    throw codedError(
      'INVALID_OPTION',
      'A series takes three files or more. Leave out --series to compare two.',
    );
  if (files.length === 2) return compare(files, flags, context);
  const { IdCheck } = require('../results/id-check.js');
  const ids = files.length === 3 && !flags.series ? new IdCheck() : undefined;
  const twice = files.find(
    (file, at) => files.findIndex((other) => path.relative(file, other) === '') < at,
  );
  /** @type {import('../privacy/words.js').Words | undefined} */
  let words;
  const report = await require('../series/series.js').judgeSeries(files, {
    async open(file) {
      const heap = await openOfSeries(file, context);
      await ids?.add(file, heap, context.job);
      return heap;
    },
    async onLastHeap(heap, sources) {
      if (flags.html && !flags.strings)
        words = await require('../results/questions.js').wordsOf(heap, context.job, sources);
    },
    job: context.job,
    sourceMaps: context.sourceMaps,
    ignore: flags.ignore ?? [],
  });
  if (ids?.areShared(files)) return compare(files, flags, context);
  if (twice)
    throw codedError(
      'INVALID_OPTION',
      `${twice} is given twice, which would look as if nothing grew. Name each file once.`,
    );
  if (words) require('../page/code-of.js').wordsByReport.set(report, words);
  return verdictOutcome(report, flags, () => reportText(report, context.paint));
}

/** @param {import('commander').Command} program */
function addTo(program) {
  const command = program
    .command('diff')
    .description(
      'which leaks of a report are fixed, what grew between two files, or whether a series shows a leak',
    )
    .argument('<before>', "a report's JSON, a .heapsnapshot, .heaptimeline or .heapprofile")
    .argument('<after>', 'a later one, from the same process or another')
    .argument(
      '[more...]',
      'a series, in any order. Three that share ids list what was born between the first two and is alive in the third',
    )
    .option('--series', 'take three files as a series, even if they share ids')
    .option('--markdown', 'compare two reports for a pull request')
    .option('--top <count>', 'how many rows to show', parse.count, 10)
    .option('--html <file>', 'also write the result as a page')
    .option('--strings', "include strings' contents and dictionaries' keys in the page");
  act(withSourceMaps(withIgnore(command)), perform);
}

module.exports = { addTo, compare };
