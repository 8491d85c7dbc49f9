'use strict';
// Draws the page from its data.
const { comparisonView } = require('./comparison-view.js');
const { diffView } = require('./diff-view.js');
const { h } = require('./dom.js');
const { heapView } = require('./heap-view.js');
const { huntView } = require('./hunt-view.js');
const { profileView } = require('./profile-view.js');
const { searchBox } = require('./search.js');
const { themeButton } = require('./theme.js');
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

const main = h(
  'main',
  null,
  VIEWS[page.kind](page),
  page.notes.map((note) => h('p.quiet', null, `Note: ${note}`)),
);
document.body.append(
  h(
    'header',
    null,
    h('b', null, 'heapline'),
    h('span.title', null, page.title),
    searchBox(),
    themeButton(),
  ),
  main,
);
document.title = `${main.querySelector('h1')?.textContent} · heapline`;
