'use strict';
// Provides the two header-only C++ libraries, which are not on npm and not committed. It takes the
// system's copy, or else Debian's package, or else a pinned release. It never needs root.
//   node scripts/third-party.js json|catch2     prints the folder to include
const { createHash } = require('node:crypto');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { cache, findProgram, main, runQuietly } = require('./run.js');

/** @typedef {{ header: string, debian: string, url: string, sha256: string }} Library */

/** @type {Record<string, Library>} */
const LIBRARIES = {
  json: {
    header: 'nlohmann/json.hpp',
    debian: 'nlohmann-json3-dev',
    url: 'https://raw.githubusercontent.com/nlohmann/json/v3.11.3/single_include/nlohmann/json.hpp',
    sha256: '9bea4c8066ef4a1c206b2be5a36302f8926f7fdc6087af5d20b417d0cf103ea6',
  },
  catch2: {
    header: 'catch2/catch.hpp',
    debian: 'catch2',
    url: 'https://raw.githubusercontent.com/catchorg/Catch2/v2.13.10/single_include/catch2/catch.hpp',
    sha256: '3725c0f0a75f376a5005dde31ead0feb8f7da7507644c201b814443de8355170',
  },
};

const SYSTEM_FOLDERS = ['/usr/include', '/usr/local/include', '/opt/homebrew/include'];

/**
 * @typedef {(library: Library, scratch: string) => string | undefined} Source
 * Returns a folder that should have the library's header.
 */

/** @type {Source} */
const fromSystem = (library) =>
  SYSTEM_FOLDERS.find((folder) => fs.existsSync(path.join(folder, library.header)));

/**
 * @param {string} name Of a package of Debian's.
 * @param {string} scratch
 * @param {string[]} [settings] For another release or architecture than this machine's.
 * @returns {string} The folder that it has been unpacked into.
 */
function unpackDebian(name, scratch, settings = []) {
  const options = settings.flatMap((setting) => ['-o', setting]);
  /** @param {string[]} args */
  const apt = (...args) => runQuietly('apt-get', [...options, ...args], { cwd: scratch });
  const ownLists = ['-o', `Dir::State::Lists=${scratch}/lists`, '-o', `Dir::Cache=${scratch}`];
  try {
    apt(...(options.length > 0 ? ownLists : []), 'download', name);
  } catch {
    // A fresh machine has no package lists, and only root may update the system's.
    fs.mkdirSync(path.join(scratch, 'lists/partial'), { recursive: true });
    apt(...ownLists, 'update');
    apt(...ownLists, 'download', name);
  }
  const archive = fs.readdirSync(scratch).filter((file) => file.startsWith(`${name}_`));
  runQuietly('dpkg-deb', ['--extract', ...archive, 'unpacked'], { cwd: scratch });
  return path.join(scratch, 'unpacked');
}

/** @type {Source} */
const fromDebian = (library, scratch) =>
  findProgram('apt-get') &&
  findProgram('dpkg-deb') &&
  path.join(unpackDebian(library.debian, scratch), 'usr/include');

/** @type {Source} */
function fromUpstream(library, scratch) {
  const file = path.join(scratch, library.header);
  // In a child process, because gyp needs its answer synchronously.
  const download = `fetch(process.argv[1], { signal: AbortSignal.timeout(120000) })
    .then((response) => response.ok ? response.arrayBuffer() : Promise.reject(new Error(response.statusText)))
    .then((body) => fs.writeFileSync(process.argv[2], Buffer.from(body)),
      (error) => { console.error(error.cause?.message ?? error.message); process.exitCode = 1; })`;
  fs.mkdirSync(path.dirname(file), { recursive: true });
  runQuietly(process.execPath, ['-e', download, library.url, file]);
  const sha256 = createHash('sha256').update(fs.readFileSync(file)).digest('hex');
  if (sha256 !== library.sha256)
    throw new Error(`${library.url} has the checksum ${sha256}, not ${library.sha256}`);
  return scratch;
}

/**
 * Copies the library's own folder alone, so that no other header shadows Node's.
 * @param {Library} library
 * @param {string} destination
 * @param {Source[]} sources
 */
function obtain(library, destination, sources = [fromSystem, fromDebian, fromUpstream]) {
  const folder = path.dirname(library.header);
  const failures = [];
  for (const source of sources) {
    const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'heapline-'));
    try {
      const found = source(library, scratch);
      if (!found || !fs.existsSync(path.join(found, library.header))) continue;
      const partial = path.join(destination, `${folder}.${process.pid}.tmp`);
      fs.cpSync(path.join(found, folder), partial, { recursive: true, dereference: true });
      fs.renameSync(partial, path.join(destination, folder));
      return;
    } catch (error) {
      failures.push(/** @type {Error} */ (error).message);
    } finally {
      fs.rmSync(scratch, { recursive: true, force: true });
    }
  }
  const remedy = `Cannot get ${library.header}. Install ${library.debian}, or put the header under ${destination}.`;
  throw new Error([...failures, remedy].join('\n'));
}

/** @param {string} name */
function includeFolder(name) {
  const library = LIBRARIES[name];
  if (!library) throw new Error(`Expected json or catch2, but got ${name}.`);
  const destination = path.join(cache, 'include');
  if (!fs.existsSync(path.join(destination, library.header))) obtain(library, destination);
  return destination;
}

if (require.main === module) main(() => console.log(includeFolder(process.argv[2])));
module.exports = { includeFolder, obtain, fromUpstream, unpackDebian };
