'use strict';
// Bars over which a range can be dragged, or chosen with the arrow keys. Grey is hatched as well.
const { bytes } = require('../../text/units.js');
const { h, percent } = require('./dom.js');
const { marksView } = require('./marks.js');

/** @typedef {{ total: number, live: number, label?: string }} Bar */
/** @typedef {[first: number, last: number] | undefined} Range */

/** The chosen range. Charts over the same bars share one selection. */
class Selection {
  /** @type {Range} */
  range;
  /** @type {(() => void)[]} */
  listeners = [];

  /** @param {Range} range */
  set(range) {
    if (String(range) === String(this.range)) return;
    this.range = range;
    for (const listener of this.listeners) listener();
  }

  /** @param {number} bar */
  has = (bar) => !this.range || (bar >= this.range[0] && bar <= this.range[1]);

  /** @param {import('../page').BarShares} shares */
  sum(shares) {
    const within = shares.filter(([bar]) => this.has(bar));
    return {
      count: within.reduce((total, share) => total + share[1], 0),
      bytes: within.reduce((total, share) => total + share[2], 0),
    };
  }
}

/**
 * @param {HTMLElement} plot
 * @param {number} barCount
 * @param {Selection} selection
 */
function makeSelectable(plot, barCount, selection) {
  let [anchor, cursor] = [0, -1];
  /** @type {(bar: number, isExtending: boolean) => void} */
  const moveTo = (bar, isExtending) => {
    cursor = Math.max(0, Math.min(barCount - 1, bar));
    if (!isExtending) anchor = cursor;
    selection.set([Math.min(anchor, cursor), Math.max(anchor, cursor)]);
  };
  /** @param {PointerEvent} event */
  const barUnder = ({ clientX }) => {
    const { left, width } = plot.getBoundingClientRect();
    return Math.floor(((clientX - left) / width) * barCount);
  };
  plot.addEventListener('pointerdown', (event) => {
    plot.setPointerCapture(event.pointerId);
    moveTo(barUnder(event), event.shiftKey);
  });
  plot.addEventListener(
    'pointermove',
    (event) => plot.hasPointerCapture(event.pointerId) && moveTo(barUnder(event), true),
  );
  plot.addEventListener('dblclick', () => selection.set(undefined));
  plot.addEventListener('keydown', (event) => {
    const bar = { ArrowLeft: cursor - 1, ArrowRight: cursor + 1, Home: 0, End: barCount }[
      event.key
    ];
    if (event.key === 'Escape') selection.set(undefined);
    if (bar === undefined) return;
    event.preventDefault();
    moveTo(bar, event.shiftKey);
  });
}

/**
 * @param {Bar[]} bars
 * @param {(boundary: number) => string} tick Names the start of a bar, or the end of the last.
 * @param {Selection} selection
 */
function barChart(bars, tick, selection) {
  const most = Math.max(1, ...bars.map((bar) => bar.total));
  const columns = bars.map(({ total, live, label }, at) =>
    h(
      'div.bar',
      {
        title: `${tick(at)} to ${tick(at + 1)}: ${bytes(live)} of ${bytes(total)}${label ? `\n${label}` : ''}`,
      },
      h('div.grey', { style: `height:${percent(total - live, most)}` }),
      live > 0 && h('div.blue', { style: `height:${percent(live, most)}` }),
    ),
  );
  const band = h('div.band');
  const plot = h(
    'div.plot',
    {
      tabindex: 0,
      role: 'group',
      'aria-label': 'Bars. Arrow keys choose one, Shift extends, Escape clears.',
    },
    columns,
    band,
  );
  makeSelectable(plot, bars.length, selection);
  const paint = () => {
    const [first, last] = selection.range ?? [0, -1];
    Object.assign(band.style, {
      left: percent(first, bars.length),
      width: percent(last + 1 - first, bars.length),
    });
    band.hidden = !selection.range;
    columns.forEach((column, at) => column.classList.toggle('outside', !selection.has(at)));
  };
  selection.listeners.push(paint);
  paint();
  const every = Math.ceil(bars.length / 8);
  return h(
    'div.chart',
    null,
    marksView(bars, selection),
    h(
      'div.scale',
      null,
      h('span', null, bytes(most)),
      h('span', null, bytes(most / 2)),
      h('span', null, '0'),
    ),
    plot,
    h(
      'div.axis',
      null,
      [...bars, null].map(
        (_, at) =>
          at % every === 0 && h('span', { style: `left:${percent(at, bars.length)}` }, tick(at)),
      ),
    ),
  );
}

/**
 * Says what is selected, and offers to clear it.
 * @param {Selection} selection
 * @param {(range: NonNullable<Range>) => string} describe
 * @param {string} hint
 */
function selectionStatus(selection, describe, hint) {
  const status = h('p.status', { role: 'status' });
  const clear = h('button', { onclick: () => selection.set(undefined) }, 'Show all');
  const draw = () =>
    status.replaceChildren(...(selection.range ? [describe(selection.range), clear] : [hint]));
  selection.listeners.push(draw);
  draw();
  return status;
}

module.exports = { Selection, barChart, selectionStatus };
