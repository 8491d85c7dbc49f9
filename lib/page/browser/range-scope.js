'use strict';
// While a range is chosen, each part of the page says whether it follows it. A part is taken to
// ignore the range unless it is marked here, so that a new one cannot mislead by saying nothing.
const { h } = require('./dom.js');

/** @type {WeakMap<Element, 'follows' | 'chooses'>} */
const roles = new WeakMap();

/** @param {HTMLElement} part A section that shows only what is in the range. */
function followsRange(part) {
  roles.set(part, 'follows');
  return part;
}

/**
 * @param {HTMLElement} part The section that has the bars.
 * @param {import('./bar-chart.js').Selection} selection
 * @param {(range: [number, number]) => string} nameRange
 */
function choosesRange(part, selection, nameRange) {
  roles.set(part, 'chooses');
  selection.listeners.push(() => {
    for (const tag of document.querySelectorAll('.scope')) tag.remove();
    if (!selection.range) return;
    for (const other of document.querySelectorAll('main > section, main > .answer')) {
      if (roles.get(other) === 'chooses') continue;
      const tag = roles.has(other)
        ? h('span.tag.scope', null, `only ${nameRange(selection.range)}`)
        : h('span.tag.scope.whole', null, 'whole recording');
      other.querySelector('h2, p')?.append(tag);
    }
  });
  return part;
}

module.exports = { followsRange, choosesRange };
