'use strict';
// The one search field. Tables, leaks and the flame graph follow it, and report how much they found.
const { count, counted } = require('../../text/units.js');
const { h } = require('./dom.js');

/** @typedef {{ found: number, outside: number }} Matches `outside` the zoom or the chosen range. */

const field = /** @type {HTMLInputElement} */ (
  h('input', { type: 'search', placeholder: 'Search  /', 'aria-label': 'Search' })
);
const total = h('span.matches', { role: 'status' });
/** @type {Map<object, Matches>} By the part of the page that found them. */
const reports = new Map();

const query = () => field.value.trim().toLowerCase();
const isSearching = () => query() !== '';

/** @param {string} text Any text matches an empty search. */
const matchesSearch = (text) => text.toLowerCase().includes(query());

/** @param {() => void} listener */
const onSearch = (listener) => field.addEventListener('input', listener);

/** @param {number} found */
const describeMatches = (found) =>
  found === 0 ? 'No matches' : counted(found, 'match', 'matches');

/**
 * @param {object} part
 * @param {Matches} matches
 */
function reportMatches(part, matches) {
  reports.set(part, matches);
  const sum = (/** @type {keyof Matches} */ name) =>
    [...reports.values()].reduce((all, one) => all + one[name], 0);
  const outside = sum('outside') > 0 ? `, ${count(sum('outside'))} out of view` : '';
  total.textContent = isSearching() ? describeMatches(sum('found')) + outside : '';
}

/**
 * Marks the names in a part of the page that is no table, and shows the first.
 * @param {HTMLElement} part
 */
function searchable(part) {
  reportMatches(part, { found: 0, outside: 0 });
  onSearch(() => {
    const names = [...part.querySelectorAll('code, .place, .tag, .path li')];
    const found = names.filter((name) => isSearching() && matchesSearch(name.textContent ?? ''));
    for (const name of names) name.classList.toggle('found', found.includes(name));
    for (const name of found) name.closest('details')?.setAttribute('open', '');
    reportMatches(part, { found: found.length, outside: 0 });
    document.querySelector('.found')?.scrollIntoView({ block: 'nearest' });
  });
  return part;
}

/** The field and its count, or nothing if no part of the page follows it. */
function searchBox() {
  if (reports.size === 0) return [];
  document.addEventListener('keydown', (event) => {
    if (event.key !== '/' || event.target === field) return;
    event.preventDefault();
    field.focus();
  });
  return [total, field];
}

module.exports = {
  searchBox,
  searchable,
  onSearch,
  isSearching,
  matchesSearch,
  reportMatches,
  describeMatches,
};
