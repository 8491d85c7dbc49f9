'use strict';
// The lists that binding.gyp needs. Paths are relative, because make cannot cope with spaces.
const fs = require('node:fs');
const path = require('node:path');
const { groupBy } = require('../lib/groups.js');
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

/** @type {Record<string, RegExp>} The platforms that have these folders. See src/capture/proven_platform.h. */
const ONLY_ON = {
  walker: /^(linux|darwin)-(x64|arm64)(-musl)?$/,
  malloc: /^linux-(x64|arm64)(-musl)?$/,
};

/** @param {string} target As the folders in prebuilds/ are named. */
const sourcesFor = (target) =>
  fs
    .readdirSync(path.join(root, 'src'))
    .filter((folder) => ONLY_ON[folder]?.test(target) ?? true)
    .flatMap((folder) => filesIn(path.join(root, 'src', folder)))
    .filter((file) => file.endsWith('.cpp'))
    .sort();

const includeFolders = () => [
  path.dirname(require.resolve('node-addon-api/package.json')),
  includeFolder('json'),
  platformWordsFolder(),
];

/**
 * Writes one file for each folder, which includes all its sources. Most of a compiler's time goes to
 * the headers and templates that they have in common. So names must not clash within a folder.
 * @param {string[]} files
 * @param {string} folder
 */
function writeUnits(files, folder) {
  const names = files.map((file) => forGyp(path.join(root, 'src'), [file]));
  // The hooks count their own frames on the stack, so they must not be inlined into each other.
  const unitOf = (/** @type {string} */ name) =>
    name.startsWith('malloc/') ? name.slice(0, -'.cpp'.length) : path.posix.dirname(name);
  fs.mkdirSync(folder, { recursive: true });
  return [...groupBy(names, unitOf)].map(([unit, own]) => {
    const file = path.join(folder, `${unit.replaceAll('/', '-')}.cpp`);
    const text = own.map((name) => `#include "${name}"\n`).join('');
    // make goes by the time of the last change.
    if (!fs.existsSync(file) || fs.readFileSync(file, 'utf8') !== text)
      fs.writeFileSync(file, text);
    return file;
  });
}

const sources = () =>
  forGyp(
    process.cwd(),
    writeUnits(
      sourcesFor(process.env.HEAPLINE_BUILD_PLATFORM ?? platform),
      path.resolve('build/units'),
    ),
  );
const includes = () => forGyp(process.cwd(), includeFolders());

module.exports = { filesIn, includeFolders, includes, sources, sourcesFor };
