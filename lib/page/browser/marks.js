'use strict';
// The names of a timeline's marks, above its bars. Where they have no room they become numbers, and
// a list spells them out.
const { h, percent } = require('./dom.js');

/**
 * @param {import('./bar-chart.js').Bar[]} bars
 * @param {import('./bar-chart.js').Selection} selection
 */
function marksView(bars, selection) {
  const ends = bars.flatMap(({ label }, last) => (label === undefined ? [] : [{ label, last }]));
  if (ends.length === 0) return [];
  // A mark names the bars back to the mark before it.
  const marks = ends.map((end, at) => ({ ...end, first: at === 0 ? 0 : ends[at - 1].last + 1 }));
  const names = marks.map(({ label, first, last }, at) =>
    h(
      'span',
      {
        title: label,
        'data-number': at + 1,
        style: `--width:${percent(last + 1 - first, bars.length)}`,
      },
      label,
    ),
  );
  const strip = h('div.marks', null, names);
  const list = h(
    'ol.mark-list',
    { 'aria-label': 'Marks' },
    marks.map(({ label, first, last }, at) =>
      h(
        'li',
        null,
        h(
          'button',
          { onclick: () => selection.set([first, last]) },
          h('b', null, at + 1),
          ` ${label}`,
        ),
      ),
    ),
  );
  new ResizeObserver(() => {
    const isCrowded = names.some((name) => name.scrollWidth > name.clientWidth);
    strip.classList.toggle('numbered', isCrowded);
    list.hidden = !isCrowded;
  }).observe(strip);
  return [list, strip];
}

module.exports = { marksView };
