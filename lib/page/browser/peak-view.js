'use strict';
// A peak: memory over time by holder, and each holder's lines.
const { linesOfLeak } = require('../../text/finding-lines.js');
const { describePeak } = require('../../text/peak-words.js');
const { bytes, duration } = require('../../text/units.js');
const { h, section } = require('./dom.js');
const { linesView } = require('./lines-view.js');
const { Plot } = require('./plot.js');
const { searchable } = require('./search.js');

/** @typedef {import('../../types').Peak} Peak */

/** @param {Peak} peak */
function bandsView({ holders, curve = [] }) {
  if (curve.length < 2) return null;
  const names = [...holders.map(({ holder }) => holder), 'all else', 'garbage'];
  const stacks = curve.map(({ bytes: live, garbageBytes, byHolder }) => {
    const heldBytes = byHolder.reduce((all, own) => all + own, 0);
    return [...byHolder, Math.max(0, live - heldBytes), garbageBytes];
  });
  /** @type {(stack: number[], bands: number) => number} */
  const topOf = (stack, bands) => stack.slice(0, bands).reduce((all, own) => all + own, 0);
  const [high, endMs] = [
    Math.max(...stacks.map((one) => topOf(one, names.length))),
    curve[curve.length - 1].atMs,
  ];
  const plot = new Plot({ low: 0, high, end: endMs, bottom: 150 });
  /** @param {number} bands */
  const edge = (bands) =>
    stacks.map((stack, at) => plot.corner(curve[at].atMs, topOf(stack, bands)));
  /** @param {number} band */
  const classOf = (band) =>
    band < holders.length ? `band-${band}` : band === holders.length ? 'band-rest' : 'band-garbage';
  const labels = stacks.map(
    (stack, at) =>
      `After ${duration(curve[at].atMs)}: ${names.flatMap((name, band) => (stack[band] > 0 ? `${name} ${bytes(stack[band])}` : [])).join(', ')}`,
  );
  return h(
    'figure.curve.bands',
    null,
    plot.draw({
      label: 'Memory over time, by holder',
      endLabel: duration(endMs),
      shapes: names.map((name, band) =>
        h(
          `polygon.${classOf(band)}`,
          { points: [...edge(band), ...edge(band + 1).reverse()].join(' ') },
          h('title', null, name),
        ),
      ),
      points: stacks.map((stack, at) => ({
        at: curve[at].atMs,
        value: topOf(stack, names.length - 1),
        label: labels[at],
      })),
    }),
    h(
      'figcaption.quiet',
      null,
      names.flatMap((name, band) =>
        stacks.some((stack) => stack[band] > 0)
          ? [h(`span.swatch.${classOf(band)}`, null), `${name} `]
          : [],
      ),
      h('div', null, 'Each point is a look. ', plot.status),
    ),
  );
}

/** @param {Peak} peak */
const peakView = (peak) =>
  section(
    'The peak',
    h('p', null, describePeak(peak)),
    bandsView(peak),
    ...peak.holders.map((row) =>
      searchable(
        h(
          'article.card',
          null,
          h('h2', null, h('code', null, row.holder), ` held ${bytes(row.bytes)}`),
          linesView(linesOfLeak(row), undefined),
        ),
      ),
    ),
  );

module.exports = { peakView };
