'use strict';
// A hunt: the verdict, then each leak with its line, its path and what it keeps.
const { caveatText } = require('../../text/caveat-text.js');
const {
  describeFrees,
  describeGrowth,
  describePackage,
  describeThread,
  heapOf,
  linesOfLeak,
  otherHolders,
  spanUntilFull,
} = require('../../text/finding-lines.js');
const {
  describeCost,
  describeParts,
  moduleName,
  symbolName,
} = require('../../text/native-text.js');
const {
  describeRequest,
  isAboutPeak,
  isOverLimit,
  isWellAbove,
} = require('../../text/peak-words.js');
const { describeCount, fromLastVariable } = require('../../text/steps.js');
const { describeRoute, describeTraffic } = require('../../text/traffic-text.js');
const { bytes, count, duration, rate, spanOf, unitOf } = require('../../text/units.js');
const { h, section } = require('./dom.js');
const { flameGraph } = require('./flame-graph.js');
const { linesView } = require('./lines-view.js');
const { peakView } = require('./peak-view.js');
const { answer, fact, pathView, stackView } = require('./pieces.js');
const { Plot } = require('./plot.js');
const { searchable } = require('./search.js');
const { Table } = require('./table.js');

/** @typedef {import('../page').HuntPage['routes'][0]} Route */

/**
 * @param {Route['curve']} curve
 * @param {string} unit
 * @param {string} subject Whose size it is.
 */
function curveView(curve, unit, subject) {
  if (curve.length < 2) return null;
  const [first, last] = [curve[0], curve[curve.length - 1]];
  const grown = curve.map((point) => point.bytes - first.bytes);
  const [low, high] = [Math.min(...grown), Math.max(...grown, 64 * 1024)];
  const plot = new Plot({ low, high, end: last.runs, bottom: 130 });
  const points = curve.map(({ runs }, at) => ({
    at: runs,
    value: grown[at],
    label: `${bytes(grown[at])} after ${spanOf(runs, unit)}`,
  }));
  const corners = points.map(({ at, value }) => plot.corner(at, value));
  return h(
    'figure.curve',
    null,
    plot.draw({
      label: `${subject} changed by ${bytes(last.bytes - first.bytes)} in ${spanOf(last.runs, unit)}`,
      endLabel: spanOf(last.runs, unit),
      shapes: [h('polyline', { points: corners.join(' ') })],
      points,
    }),
    h(
      'figcaption.quiet',
      null,
      `${subject}, by how much it has grown since the first look. `,
      plot.status,
    ),
  );
}

/** @param {import('../../types').NativeFrame[]} frames */
const nativeStackView = (frames) =>
  h(
    'div.stack',
    null,
    frames.map((frame) =>
      h(
        'div',
        { title: frame.symbol },
        h('code', null, symbolName(frame)),
        ' ',
        h('span.quiet', null, moduleName(frame)),
      ),
    ),
  );

/**
 * @param {import('../../types').Leak} leak
 * @param {number} at
 * @param {string} unit
 */
function leakView(leak, at, unit) {
  const { stack, nativeStack = [] } = leak;
  const parts = describeParts(leak, unit);
  const kept = leak.kept.map((row) =>
    h(
      'tr',
      null,
      h('td', null, h('code', null, row.name)),
      h('td.number', null, describeCount(row.countPerRun, unit)),
      h('td.number', null, rate(row.bytesPerRun, unit)),
    ),
  );
  return h(
    'article.card',
    null,
    h(
      'h2',
      null,
      `${at + 1}. `,
      h('code', null, leak.holder),
      ` keeps ${describeCost(leak.bytesPerRun, [leak], unit)}`,
      leak.thread &&
        h(
          'span.tag',
          null,
          leak.thread.threadId > 0 ? `Worker ${leak.thread.threadId}` : describeThread(leak.thread),
        ),
      leak.package && h('span.tag', null, describePackage(leak.package)),
    ),
    leak.advice && h('p.advice', null, leak.advice),
    leak.sharedWith && h('p', null, describeFrees(leak)),
    parts && h('p', null, `${parts}.`),
    linesView(linesOfLeak(leak), leak.dragsAlong),
    leak.path.length + stack.length + nativeStack.length > 0 &&
      h(
        'div.columns',
        null,
        leak.curve && fact('Growth', curveView(leak.curve, unit, 'This holder')),
        leak.path.length > 0 &&
          fact(
            'Held by',
            pathView(fromLastVariable(leak.path)),
            otherHolders(leak).map((holder) =>
              h('p.quiet', null, 'Also in ', h('code', null, holder)),
            ),
          ),
        kept.length > 0 && fact('Kept', h('table.plain', null, kept)),
        nativeStack.length > 0 && fact('Native stack', nativeStackView(nativeStack)),
        fact('Stack', stack.length > 0 ? stackView(stack) : h('p.quiet', null, 'None was caught.')),
      ),
  );
}

/**
 * @param {Route} route
 * @param {string} unit
 * @returns {Parameters<typeof answer>[3]}
 */
function figuresOf(route, unit) {
  const { runs, elapsedMs, observed, curve } = route;
  const until = spanUntilFull(route);
  return observed
    ? [
        [count(curve.length), observed.kind === 'series' ? 'snapshots' : 'looks at the heap'],
        elapsedMs > 0 && [duration(elapsedMs), 'time covered'],
        until !== undefined && [spanOf(until, unit), 'until the heap is full'],
      ]
    : [
        [count(runs), `${unit}s made`],
        [duration(elapsedMs), 'time taken'],
        until !== undefined && [count(until), `${unit}s to the heap limit`],
      ];
}

/** @param {import('../../types').LargeHolder[]} largest */
function largestView(largest) {
  /** @type {Table<import('../../types').LargeHolder>} */
  const table = new Table([
    { title: 'Holder', value: (row) => row.holder, show: (holder) => h('code', null, holder) },
    { title: 'Holds', value: (row) => row.bytes, show: bytes },
    { title: 'Share', value: (row) => row.share, show: (share) => `${Math.round(100 * share)}%` },
    ...(heapOf(largest[0], largest)
      ? [{ title: 'In', value: (/** @type {typeof largest[0]} */ row) => heapOf(row, largest) }]
      : []),
    ...(largest[0].sharedWith ? [{ title: 'Frees', value: describeFrees }] : []),
  ]);
  return table.show(largest);
}

/** @param {import('../../types').Traffic} traffic */
function trafficView(traffic) {
  const { summary, rows } = describeTraffic(traffic);
  const cells = rows.map(([name, statuses]) =>
    h('tr', null, h('td', null, h('code', null, name)), h('td', null, statuses)),
  );
  return [h('p', null, summary), rows.length > 0 && h('table.plain', null, cells)];
}

/**
 * @param {Route} route
 * @param {string} unit
 */
function routeView(route, unit) {
  const { verdict, leaks, excused, observed, largest = [] } = route;
  const headline = {
    leak: [
      `Leak: ${describeCost(route.bytesPerRun, leaks, unit)}, in `,
      h('code', null, leaks[0]?.holder),
      leaks.length > 1 && ` and ${leaks.length - 1} more`,
    ],
    clean: `Clean${caveatText(route) || ': nothing keeps growing'}`,
    inconclusive: 'Inconclusive',
  }[verdict];
  /** @type {Table<import('../../types').ExcusedGrowth>} */
  const table = new Table([
    { title: 'Holder', value: (row) => row.holder, show: (holder) => h('code', null, holder) },
    { title: 'Grew by', value: (row) => row.bytes, show: bytes },
    { title: 'Why', value: (row) => row.reason },
  ]);
  return [
    route.url &&
      h(
        'p.url',
        null,
        route.traffic ? describeRoute({ url: route.url, traffic: route.traffic }) : route.url,
      ),
    answer(
      /** @type {const} */ ({ leak: 'bad', clean: 'good', inconclusive: 'unsure' })[
        isOverLimit(route) ? 'leak' : verdict
      ],
      isOverLimit(route) ? 'Over the limit' : headline,
      route.reason,
      figuresOf(route, unit),
    ),
    ...leaks.map((leak, at) => searchable(leakView(leak, at, unit))),
    route.peak && (isAboutPeak(route) || isWellAbove(route)) && peakView(route.peak),
    describeRequest(route) && h('p', null, describeRequest(route)),
    route.curve.length > 1 &&
      section('Growth', curveView(route.curve, unit, 'Memory without its garbage')),
    route.flames && section('Native memory that was not freed', ...flameGraph(route.flames)),
    excused.length > 0 && section('Growth that is not counted', table.show(excused)),
    route.traffic && section('Traffic', ...trafficView(route.traffic)),
    observed && !isAboutPeak(route) && h('p', null, describeGrowth(route, unit)),
    largest.length > 0 && section('What fills the heap', largestView(largest)),
  ];
}

/** @param {import('../page').HuntPage} page */
function huntView({ routes, unit }) {
  const order = ['leak', 'inconclusive', 'clean'];
  return [...routes]
    .sort(
      (a, b) =>
        order.indexOf(a.verdict) - order.indexOf(b.verdict) || b.bytesPerRun - a.bytesPerRun,
    )
    .flatMap((route) => routeView(route, unitOf({ ...route, unit })));
}

module.exports = { huntView };
