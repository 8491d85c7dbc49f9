'use strict';
// The one search field. Tables and the flame graph follow it, and report how much they found.
const { count } = require('../../text/units.js');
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
  found === 0 ? 'No matches' : `${count(found)} ${found === 1 ? 'match' : 'matches'}`;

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
  onSearch,
  isSearching,
  matchesSearch,
  reportMatches,
  describeMatches,
};
