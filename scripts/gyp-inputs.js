'use strict';
// The lists that binding.gyp needs. Paths are relative, because make cannot cope with spaces.
const fs = require('node:fs');
const path = require('node:path');
const { includeFolder } = require('./third-party.js');

const root = path.join(__dirname, '..');

/**
 * @param {string} base
 * @param {string[]} files
 */
const forGyp = (base, files) =>
  files.map((file) => path.relative(base, file).split(path.sep).join('/')).join(' ');

/**
 * @param {string} folder
 * @returns {string[]}
 */
function filesIn(folder) {
  return fs.readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const file = path.join(folder, entry.name);
    return entry.isDirectory() ? filesIn(file) : [file];
  });
}

function sources() {
  return forGyp(
    root,
    filesIn(path.join(root, 'src'))
      .filter((file) => file.endsWith('.cpp'))
      .sort(),
  );
}

function includes() {
  const addonApi = path.dirname(require.resolve('node-addon-api/package.json'));
  return forGyp(process.cwd(), [addonApi, includeFolder('json')]);
}

module.exports = { filesIn, sources, includes };
