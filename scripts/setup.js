'use strict';
// Takes a fresh clone to a working one: packages first, then the page's script and the addon. Quick if all are current.
const { createHash } = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');
const { main, npmFile, root, run } = require('./run.js');

function installPackages() {
  const stamp = path.join(root, 'node_modules/.heapline-lock');
  const wanted = createHash('sha256')
    .update(fs.readFileSync(path.join(root, 'package-lock.json')))
    .digest('hex');
  if (fs.existsSync(stamp) && fs.readFileSync(stamp, 'utf8') === wanted) return;
  console.error('Installing packages…');
  run(process.execPath, [
    npmFile('bin/npm-cli.js'),
    'ci',
    '--include=dev',
    '--ignore-scripts',
    '--no-audit',
    '--no-fund',
    '--loglevel=error',
  ]);
  fs.writeFileSync(stamp, wanted);
}

main(() => {
  installPackages();
  require('./bundle-page.js').bundlePage();
  require('./build.js').build();
});
