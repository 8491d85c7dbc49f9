'use strict';
// The lines of code that explain a leak or a holder, and what its entries drag along.
const { describeDragged, linesOfHolder } = require('../../text/finding-lines.js');
const { h } = require('./dom.js');
const { codeView, fact, pathView } = require('./pieces.js');

const TITLES = {
  callSite: 'Your line',
  store: 'Stored here',
  site: 'Made here',
  declaredAt: 'The holder is declared here',
};

/**
 * @param {import('../../text/finding-lines.js').Line[]} lines
 * @param {import('../../types').Dragged | undefined} dragged
 */
const linesView = (lines, dragged) => [
  ...lines.map(({ role, where, remark }) => fact(TITLES[role], codeView(where, remark))),
  dragged &&
    fact(
      'What makes it large',
      describeDragged(dragged).map((sentence) => h('p', null, sentence)),
    ),
];

/** @param {import('../../types').HolderLines & { path: import('../../types').Step[] }} row */
const holderView = (row) => [...linesView(linesOfHolder(row), row.dragsAlong), pathView(row.path)];

module.exports = { holderView, linesView };
