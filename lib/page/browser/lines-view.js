'use strict';
// The lines of code that explain a leak or a holder, and what its entries drag along.
const { describeDragged, linesOfHolder } = require('../../text/finding-lines.js');
const { h } = require('./dom.js');
const { codeView, fact, pathView } = require('./pieces.js');

/** @type {Record<string, string | undefined>} */
const TITLES = {
  store: 'Stored here',
  site: 'Made here',
  declaredAt: 'The holder is declared here',
};

/**
 * @param {import('../../text/finding-lines.js').Line[]} lines
 * @param {import('../../types').Dragged | undefined} dragged
 */
const linesView = (lines, dragged) => [
  ...lines.map(({ role, label, where, remark }) =>
    fact(TITLES[role] ?? label, codeView(where, remark)),
  ),
  dragged &&
    fact('What makes it large', h('p', null, describeDragged(dragged)), pathView(dragged.path)),
];

/** @param {import('../../types').HolderLines & { path: import('../../types').Step[] }} row */
const holderView = (row) =>
  h('div', null, linesView(linesOfHolder(row), row.dragsAlong), pathView(row.path));

module.exports = { holderView, linesView };
