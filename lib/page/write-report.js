'use strict';
// Gathers what a page shows, and writes it.
const path = require('node:path');
const { compareProfiles } = require('../budget/compare.js');
const { JOB_RULES } = require('../native/job.js');
const { checkArgument, checkOptions, is, rule, toPath } = require('../options.js');
const { withoutData } = require('../privacy/without-data.js');
const { fromStored, isWholeReport } = require('../report/stored.js');
const { diff, heapsBehind } = require('../results/diff.js');
const { isTimeline } = require('../text/intervals.js');
const { profileOfNativeSamples } = require('../results/native-profile.js');
const { isProfile } = require('../results/profile.js');
const { isHeap } = require('../results/questions.js');
const {
  bySizeOfChange,
  bytesDeltaOf,
  differenceOf,
  totalDeltaOf,
} = require('../text/change-text.js');
const { inWordsOf } = require('../text/reason-text.js');
const { writeWhole } = require('../whole-file.js');
const { wordsBehind } = require('./code-of.js');
const { renderDocument } = require('./document.js');
const { heapData } = require('./heap-data.js');
const { intervalsData } = require('./intervals-data.js');
const { flameData, profileData } = require('./profile-data.js');

/** @typedef {import('./page').PageContent} PageContent */

const MAX_ROWS = 400;
const MAX_BYTES = 4_800_000;

/** @type {(value: any, item: { accepts: (value: unknown) => boolean }, most: number) => boolean} */
const isSeveral = (value, item, most) =>
  Array.isArray(value) && value.length >= 2 && value.length <= most && value.every(item.accepts);

/** @type {(found: import('../types').Diff, maxRows: number) => PageContent} */
function diffData({ matchedBy, classes, holders, survivors }, maxRows) {
  const largest = bySizeOfChange(classes, bytesDeltaOf);
  return {
    kind: 'diff',
    matchedBy,
    totalDelta: totalDeltaOf(classes),
    holders,
    classes: largest.slice(0, 4 * maxRows),
    survivors: survivors?.slice(0, maxRows),
  };
}

/** @type {(route: import('../types').LeakReport, maxRows: number) => import('./page').HuntPage['routes'][0]} */
const withFlames = ({ nativeSamples = [], ...route }, maxRows) =>
  nativeSamples.length > 0
    ? { ...route, flames: flameData(profileOfNativeSamples(nativeSamples), maxRows) }
    : route;

/** @type {(report: any, maxRows: number) => PageContent} */
const huntData = (report, maxRows) => ({
  kind: 'hunt',
  // The first release stored no unit.
  unit: report.unit ?? (report.routes ? 'request' : 'run'),
  routes: (report.routes ?? [report]).map((/** @type {any} */ route) => withFlames(route, maxRows)),
});

/**
 * A reason can name a holder, so it is worded only after keys have been taken out of the holders.
 * @type {<Content extends PageContent>(content: Content) => Content}
 */
const withReasons = (content) =>
  content.kind === 'hunt'
    ? { ...content, routes: content.routes.map((route) => inWordsOf(route, content.unit)) }
    : content;

/** @type {(profiles: any[], maxRows: number) => PageContent} */
function comparisonData([before, after], maxRows) {
  const { total, functions } = compareProfiles(before, after);
  // Of the functions that changed alike, the larger comes first.
  functions.sort((a, b) => b.afterBytes - a.afterBytes);
  const largest = bySizeOfChange(functions, differenceOf);
  return { kind: 'comparison', total, functions: largest.slice(0, 4 * maxRows) };
}

/** @type {[accepts: (subject: any) => boolean, gather: (subject: any, maxRows: number, job: import('../types').JobOptions) => PageContent | Promise<PageContent>][]} */
const SUBJECTS = [
  [isHeap.accepts, heapData],
  [isProfile.accepts, profileData],
  [isWholeReport, huntData],
  [(subject) => Array.isArray(subject?.holders) && Array.isArray(subject.classes), diffData],
  [(subject) => isSeveral(subject, isProfile, 2), comparisonData],
  [
    (subject) => isSeveral(subject, isHeap, 3),
    async ([before, after, final], maxRows, job) =>
      diffData(await diff(before, after, { final, ...job }), maxRows),
  ],
  [isTimeline.accepts, intervalsData],
];
const isSubject = rule(
  "a hunt's report, a heap, a profile, a diff, a timeline's intervals, two or three heaps, or two profiles",
  (value) => SUBJECTS.some(([accepts]) => accepts(value)),
);

/** @type {typeof import('../types').writeReport} */
async function writeReport(given, file, options) {
  const subject = fromStored(given);
  checkArgument('writeReport', 'subject', subject, isSubject);
  checkArgument('writeReport', 'file', file, is.path);
  const { strings, ...job } = checkOptions('writeReport', options, {
    strings: is.boolean,
    ...JOB_RULES,
  });
  const [, gather] = /** @type {(typeof SUBJECTS)[0]} */ (
    SUBJECTS.find(([accepts]) => accepts(subject))
  );
  const parts = /** @type {{ file?: string, notes?: string[] }[]} */ ([subject].flat());
  // A report that was made without data has been judged where the code was at hand.
  const hidesData = !strings && Reflect.get(subject, 'hasStrings') !== false;
  let words;
  for (let maxRows = MAX_ROWS; ; maxRows /= 2) {
    const gathered = await gather(subject, maxRows, job);
    const whole = { ...gathered, notes: [...new Set(parts.flatMap((part) => part.notes ?? []))] };
    if (hidesData) words ??= await wordsBehind(whole, [...parts, ...heapsBehind(subject)], job);
    const content = withReasons(words ? withoutData(whole, words) : whole);
    const html = renderDocument({
      ...content,
      title:
        content.kind === 'hunt'
          ? ''
          : parts.flatMap(({ file }) => (file ? path.basename(file) : [])).join(' → '),
    });
    if (Buffer.byteLength(html) <= MAX_BYTES || maxRows <= MAX_ROWS / 8)
      return writeWhole(path.resolve(toPath(file)), html);
  }
}

module.exports = { writeReport };
