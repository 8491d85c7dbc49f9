'use strict';
// The lists that binding.gyp needs. Paths are relative, because make cannot cope with spaces.
const fs = require('node:fs');
const path = require('node:path');
const { platform } = require('../lib/native/binary-path.js');
const { platformWordsFolder } = require('./platform-words.js');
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

/**
 * The walker and the malloc profiler are for Linux with glibc. See src/capture/proven_platform.h.
 * @param {string} target As the folders in prebuilds/ are named.
 */
const sourcesFor = (target) =>
  fs
    .readdirSync(path.join(root, 'src'))
    .filter(
      (folder) => /^linux-(x64|arm64)$/.test(target) || !['walker', 'malloc'].includes(folder),
    )
    .flatMap((folder) => filesIn(path.join(root, 'src', folder)))
    .filter((file) => file.endsWith('.cpp'))
    .sort();

const includeFolders = () => [
  path.dirname(require.resolve('node-addon-api/package.json')),
  includeFolder('json'),
  platformWordsFolder(),
];

const sources = () => forGyp(root, sourcesFor(process.env.HEAPLINE_BUILD_PLATFORM ?? platform));
const includes = () => forGyp(process.cwd(), includeFolders());

module.exports = { filesIn, includeFolders, includes, sources, sourcesFor };
