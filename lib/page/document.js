'use strict';
// The page as one file: its data, its style and its scripts. Its policy lets it load nothing else.
const { createHash } = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');
const { printable } = require('../text/printable.js');
const { shortPath } = require('../text/terminal.js');

/** @param {string} name */
const read = (name) => fs.readFileSync(path.join(__dirname, name), 'utf8');

/**
 * No text from a heap can end the element that it is in, or reorder what is around it.
 * @param {import('./page').Page} page
 */
const serialize = (page) =>
  JSON.stringify(page, (key, value) => {
    if (typeof value !== 'string') return value;
    return key === 'file' ? shortPath(value) : printable(value.replaceAll('\t', ' '));
  }).replaceAll('<', '\\u003c');

/** @param {import('./page').Page} page */
function renderDocument(page) {
  const script = read('../../dist/page.js');
  const hash = createHash('sha256').update(script).digest('base64');
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-${hash}'">
<title>heapline</title>
<style>${read('browser/style.css')}</style>
<body>
<noscript>This report needs JavaScript. It loads nothing from a network.</noscript>
<script type="application/json" id="data">${serialize(page)}</script>
<script>${script}</script>
</body>
</html>
`;
}

module.exports = { renderDocument };
