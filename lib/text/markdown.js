'use strict';
// Markdown for a pull request, in which a heap's text stays text.

/** @param {string} text */
const markdownText = (text) =>
  text.replace(/[\\`*_[\]<>|&~$@#!]/g, (mark) => `&#${mark.charCodeAt(0)};`);

/**
 * @param {string[][]} rows The first is the header.
 * @param {string} alignments A letter for each column: `l` or `r`.
 */
const markdownTable = ([header, ...rows], alignments) =>
  [
    header,
    [...alignments].map((side) => (side === 'r' ? '--:' : '--')),
    ...rows.map((row) => row.map(markdownText)),
  ]
    .map((row) => `| ${row.join(' | ')} |`)
    .join('\n');

module.exports = { markdownTable, markdownText };
