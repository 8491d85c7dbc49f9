'use strict';
// Joins the page's scripts into one. They are CommonJS like the rest, so that they can share its
// wording and units.
const path = require('node:path');
const { root } = require('./run.js');

function bundlePage() {
  require('esbuild').buildSync({
    absWorkingDir: root,
    entryPoints: ['lib/page/browser/main.js'],
    outfile: path.join(root, 'dist/page.js'),
    bundle: true,
  });
}

module.exports = { bundlePage };
