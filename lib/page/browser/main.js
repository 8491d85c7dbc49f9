'use strict';
// Draws the page from its data.
const { comparisonView, diffView } = require('./diff-view.js');
const { h, search } = require('./dom.js');
const { heapView } = require('./heap-view.js');
const { huntView } = require('./hunt-view.js');
const { profileView } = require('./profile-view.js');
const { intervalsView } = require('./timeline-view.js');

/** @type {Record<import('../page').Page['kind'], (page: any) => import('./dom.js').Leaf[]>} */
const VIEWS = {
  hunt: huntView,
  heap: heapView,
  profile: profileView,
  diff: diffView,
  comparison: comparisonView,
  intervals: intervalsView,
};

/** @type {import('../page').Page} */
const page = JSON.parse(String(document.getElementById('data')?.textContent));

function switchTheme() {
  const { style } = document.documentElement;
  const isDark = style.colorScheme
    ? style.colorScheme === 'dark'
    : matchMedia('(prefers-color-scheme: dark)').matches;
  style.colorScheme = isDark ? 'light' : 'dark';
}

const main = h(
  'main',
  null,
  VIEWS[page.kind](page),
  page.notes.map((note) => h('p.quiet', null, `Note: ${note}`)),
);
search.hidden = !main.querySelector('.table');
document.body.append(
  h(
    'header',
    null,
    h('b', null, 'heapline'),
    h('span.title', null, page.title),
    search,
    h('button', { onclick: switchTheme, 'aria-label': 'Switch between light and dark' }, '◐'),
  ),
  main,
);
document.title = `${main.querySelector('h1')?.textContent} · heapline`;
document.addEventListener('keydown', (event) => {
  if (event.key !== '/' || event.target === search) return;
  event.preventDefault();
  search.focus();
});
