'use strict';
// A peak: memory over time by holder, and each holder's lines.
const { linesOfLeak } = require('../../text/finding-lines.js');
const { describePeak } = require('../../text/peak-words.js');
const { bytes, duration } = require('../../text/units.js');
const { h, section } = require('./dom.js');
const { linesView } = require('./lines-view.js');
const { searchable } = require('./search.js');

/** @typedef {import('../../types').Peak} Peak */

const PLOT = { left: 62, right: 470, top: 10, bottom: 150 };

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
  const x = (/** @type {number} */ at) =>
    PLOT.left + ((PLOT.right - PLOT.left) * curve[at].atMs) / endMs;
  const y = (/** @type {number} */ value) =>
    PLOT.bottom - ((PLOT.bottom - PLOT.top) * value) / high;
  /** @param {number} bands */
  const edge = (bands) => stacks.map((stack, at) => `${x(at)},${y(topOf(stack, bands))}`);
  /** @param {number} band */
  const classOf = (band) =>
    band < holders.length ? `band-${band}` : band === holders.length ? 'band-rest' : 'band-garbage';
  const status = h('span', { role: 'status' });
  const labels = stacks.map(
    (stack, at) =>
      `After ${duration(curve[at].atMs)}: ${names.flatMap((name, band) => (stack[band] > 0 ? `${name} ${bytes(stack[band])}` : [])).join(', ')}`,
  );
  return h(
    'figure.curve.bands',
    null,
    h(
      'svg',
      { viewBox: '0 0 480 172', role: 'group', 'aria-label': 'Memory over time, by holder' },
      [0, high / 2, high].map((value) => [
        h('line.grid', { x1: PLOT.left, x2: PLOT.right, y1: y(value), y2: y(value) }),
        h(
          'text',
          { x: PLOT.left - 6, y: y(value) + 4, 'text-anchor': 'end' },
          value ? bytes(value) : '0',
        ),
      ]),
      h('text', { x: PLOT.left, y: 167 }, '0'),
      h('text', { x: PLOT.right, y: 167, 'text-anchor': 'end' }, duration(endMs)),
      names.map((name, band) =>
        h(
          `polygon.${classOf(band)}`,
          { points: [...edge(band), ...edge(band + 1).reverse()].join(' ') },
          h('title', null, name),
        ),
      ),
      stacks.map((stack, at) =>
        h(
          'circle',
          {
            cx: x(at),
            cy: y(topOf(stack, names.length - 1)),
            r: 2.5,
            tabindex: 0,
            role: 'img',
            onfocus: () => (status.textContent = labels[at]),
          },
          h('title', null, labels[at]),
        ),
      ),
    ),
    h(
      'figcaption.quiet',
      null,
      names.flatMap((name, band) =>
        stacks.some((stack) => stack[band] > 0)
          ? [h(`span.swatch.${classOf(band)}`, null), `${name} `]
          : [],
      ),
      h('div', null, 'Each point is a look. ', status),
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
