'use strict';
// The reasons of a report, from their codes and figures. Someone who hunts a function sets options
// and makes runs. Someone who hunts a server sets flags and sends requests.
const { unreadLifetimeText, remarksOnPromise } = require('./caveat-text.js');
const { spellHolder } = require('./holder-text.js');
const { lookGroundsText } = require('./look-reasons.js');
const { describeUncollected, isOfResourcesAlone } = require('./native-text.js');
const { PART_WORDS, RESOURCE_WORDS } = require('./parts.js');
const { runGroundsText } = require('./run-reasons.js');
const { remarksOnTraffic } = require('./traffic-text.js');
const { bytes, count, counted, duration, rate, unitOf } = require('./units.js');

/** @typedef {import('../types').Unit} Unit */
/** @typedef {import('../types').LeakReport & { traffic?: import('../types').Traffic }} LeakReport */
/** @typedef {{ unit: Unit, hasFlags: boolean }} Words */

const FLAGS = {
  minRuns: '--min-runs',
  maxRuns: '--max-runs',
  maxMs: '--max-time',
  expiryMs: '--expiry',
  toleratedBytesPerRun: '--tolerate',
  concurrency: '--concurrency',
};

/** A rare leak has to be due this many times to be all but sure of showing. */
const RUNS_TO_SEE = 5;

const OUTSIDE_HEAP = {
  native: 'Outside the heap, the memory of native code',
  fragmentation: 'Outside the heap, memory that is free but too scattered to give back',
  unexplained: "The rest of the process's memory, such as that of threads,",
};

/** @type {(option: keyof typeof FLAGS, words: Words) => string} */
const optionName = (option, { hasFlags }) => (hasFlags ? FLAGS[option] : option);

/**
 * @param {import('../schedule/driven/steps').Limit} limit
 * @param {Words} words
 */
const remedyFor = (limit, words) =>
  ({
    work: `Raise ${optionName('maxRuns', words)}.`,
    time: `Raise ${optionName('maxMs', words)}, or ${optionName('concurrency', words)} if the ${words.unit}s mostly wait.`,
    memory: 'The process was running out of memory: give it more with --max-old-space-size.',
    windows: `Raise ${optionName('minRuns', words)} to let it settle, or ${optionName('expiryMs', words)} if its entries expire.`,
  })[limit];

/**
 * Sentences on growth outside the heap that the leaks do not explain. Every verdict gets them.
 * @param {LeakReport} report
 * @param {string} unit
 */
function remarksOnParts({ growth, leaks, uncollectedNativeBytes }, unit) {
  const uncollected = uncollectedNativeBytes ? [describeUncollected(uncollectedNativeBytes)] : [];
  if (leaks.length > 0 && leaks.every(({ kind }) => kind === 'native'))
    return [
      'The growth is in native code, and no holder on the heap was found to own it.',
      ...uncollected,
    ];
  const countedRate = leaks.reduce((total, leak) => total + leak.bytesPerRun, 0);
  // A leak that is mostly outside the heap already includes such growth, so more is needed then.
  const share = leaks.some((leak) => leak.externalBytesPerRun > countedRate / 2) ? 1.5 : 0.5;
  return /** @type {const} */ (['native', 'fragmentation', 'unexplained'])
    .filter((part) => growth[part] > share * countedRate)
    .flatMap((part) => [
      `${OUTSIDE_HEAP[part]} grew by ${rate(growth[part], unit)}.`,
      ...(leaks.length > 0 ? [] : [PART_WORDS[part].advice]),
    ])
    .concat(uncollected);
}

/**
 * What else could look like the leak that was found, and how to rule that out.
 * @param {Extract<LeakReport['because'], { code: 'growing' }>} because
 * @param {number} runs
 * @param {Words} words
 */
function doubtText({ isThreat, limit, mayBeCache }, runs, words) {
  if (isThreat)
    return 'The hunt ended early, because the program had grown by as much as a hunt allows.';
  if (!mayBeCache) return '';
  const doubt = `This could also be a cache that takes more than ${counted(runs, words.unit)} to fill, if heapline could not read its limit.`;
  if (limit)
    return `${doubt} To check, raise ${optionName(limit === 'work' ? 'maxRuns' : 'maxMs', words)}.`;
  const more = Number((10 * runs).toPrecision(1));
  const setting = words.hasFlags ? `${FLAGS.minRuns} ${more}` : `minRuns: ${more}`;
  return `${doubt} To check, run again with ${setting}, or with more if a cache could be larger.`;
}

/**
 * @param {LeakReport} report
 * @param {Unit} unit
 */
function groundsText(
  { because, runs, elapsedMs, detectableBytesPerRun, traffic, leaks, excused },
  unit,
) {
  const words = { unit, hasFlags: unit !== 'run' || Boolean(traffic) };
  const effort = `${counted(runs, unit)} in ${duration(elapsedMs)}`;
  switch (because.code) {
    case 'growing':
      if (isOfResourcesAlone(leaks))
        return `Their number was still rising steadily after ${effort}.${because.isThreat ? ' The hunt ended early, so as not to use them up.' : ''}`;
      return `Memory was still growing steadily after ${effort}. ${doubtText(because, runs, words)}`.trim();
    case 'missed':
      return 'No leak was seen, but the code that was meant has hardly run.';
    case 'unmeasured':
      return `The hunt could not look into Worker ${because.threadId}. The notes say why. Call findLeaks inside that Worker, or end it before the hunt.`;
    case 'unheld':
      return `Memory was still growing by ${bytes(because.rate)} per ${unit} after ${effort}, but no object of the program holds it: it is in ${because.part ? PART_WORDS[because.part].name : "V8's own structures or in native code"}. Raise ${optionName('minRuns', words)} if it may be warm-up, or accept it with ${optionName('toleratedBytesPerRun', words)}.`;
    case 'resource':
      return `The number of ${RESOURCE_WORDS[because.resource].plural} rose steadily, but ${effort} were too few to tell whether it levels off. ${remedyFor('time', words)}`;
    case 'still': {
      const what =
        because.toleratedRate === undefined
          ? 'Nothing kept growing'
          : `No more than the tolerated ${bytes(because.toleratedRate)} per ${unit} kept growing`;
      const hasPromise = excused.some((row) => 'isTested' in row.because && !row.because.isTested);
      return `${what} after ${effort}${hasPromise ? ', apart from what has a bound in its code' : ''}. A leak under ${bytes(Math.ceil(detectableBytesPerRun))} per ${unit}${because.nativeRate ? ` (${bytes(Math.ceil(because.nativeRate))} in native code)` : ''}, or on fewer than one ${unit} in ${count(Math.ceil(because.span / RUNS_TO_SEE))}, could have been missed.`;
    }
    case 'unsettled': {
      const what = because.holderParts
        ? `${spellHolder(because.holderParts)} grew, but ${effort} were too few to tell whether it levels off`
        : `${effort} were too few to tell whether memory levels off`;
      return `${what}.${unreadLifetimeText(because)} ${remedyFor(because.limit, words)}`;
    }
  }
}

/**
 * @param {LeakReport} report
 * @param {Unit} unit
 */
function reasonText(report, unit) {
  const { observed } = report;
  return [
    !observed
      ? groundsText(report, unit)
      : observed.kind === 'command'
        ? runGroundsText(report, observed)
        : lookGroundsText(report, unitOf(report)),
    ...remarksOnPromise(report),
    ...(observed ? [] : remarksOnTraffic(report)),
    ...(/^(accumulates|withinPeak)$/.test(report.because.code)
      ? []
      : remarksOnParts(report, observed ? unitOf(report) : unit)),
  ].join(' ');
}

/**
 * @param {import('../types').Excuse} because
 * @param {Unit} unit
 * @param {boolean} [isObserved] Nobody drove the program.
 */
function excuseText(because, unit, isObserved) {
  switch (because.code) {
    case 'ignored':
      return 'it is on the ignore list';
    case 'runner':
      return "it is the test runner's own bookkeeping";
    case 'tolerated':
      return `it leaks ${bytes(because.rate)} per ${unit}, which is tolerated`;
    case 'unconfirmed':
      if (because.isOneRise) return 'it rose once, by little or by what another holder gave up';
      return `it grew too, but ${isObserved ? 'not steadily enough to tell' : 'the hunt ended before that was confirmed'}`;
    case 'turnsOver':
      return 'it keeps only its latest entries';
    case 'levelled':
      return 'it levelled off';
    case 'limit':
      return because.isTested
        ? `it keeps to its limit of ${count(because.limit)}, which is about ${bytes(because.ceilingBytes)}`
        : `its code limits it to ${count(because.limit)}, or about ${bytes(because.ceilingBytes)}; ${isObserved ? 'it is not full yet' : 'the hunt did not get that far'}`;
    case 'expires': {
      const pace = because.perSecond
        ? `${count(because.perSecond)} ${unit}s a second`
        : 'this pace';
      const what = `within ${duration(because.ms)}, which at ${pace} is about ${bytes(because.ceilingBytes)}`;
      return because.isTested
        ? `its entries expire ${what}`
        : `its code drops entries ${what}; ${isObserved ? 'that was not seen yet' : 'the hunt did not wait for that'}`;
    }
    case 'filling':
      return `it fills ever more slowly, toward about ${bytes(because.ceilingBytes)}`;
    case 'warmUp':
      return `it levelled off within ${counted(because.span, unit)}`;
  }
}

/**
 * A report with its reasons in the words of this unit. One that was stored before reasons had codes
 * keeps its own, and so does the sum of several routes.
 * @template {LeakReport} Report
 * @param {Report} report
 * @param {Unit} unit
 * @returns {Report}
 */
const inWordsOf = (report, unit) =>
  report.because && !('routes' in report)
    ? {
        ...report,
        reason: reasonText(report, unit),
        excused: report.excused.map((row) => ({
          ...row,
          reason: excuseText(row.because, unit, Boolean(report.observed)),
        })),
      }
    : report;

module.exports = { inWordsOf, reasonText };
