'use strict';
// Runs the programs that the set-up scripts need.
const { execFileSync, spawnSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');

const NODE_MAJORS = [20, 22, 24, 26];
const root = path.join(__dirname, '..');
/** Downloads and build folders. Git ignores it. */
const cache = path.join(root, '.cache');
/** For what all checkouts can share. */
const userCache = path.join(
  process.env.XDG_CACHE_HOME ?? path.join(os.homedir(), '.cache'),
  'heapline',
);

/**
 * Shows the program's output, and throws if it fails.
 * @param {string} command
 * @param {string[]} args
 * @param {import('node:child_process').SpawnSyncOptions} [options]
 */
function run(command, args, options) {
  const result = spawnSync(command, args, { cwd: root, stdio: 'inherit', ...options });
  if (result.status === 0) return;
  const cause = result.error?.message ?? `exit status ${result.status ?? result.signal}`;
  const output = [result.stdout, result.stderr].filter(Boolean).join('\n');
  throw new Error(`${output}\n${[command, ...args].join(' ')} failed: ${cause}`.trim());
}

/**
 * Shows the program's output only if it fails.
 * @type {typeof run}
 */
const runQuietly = (command, args, options) =>
  run(command, args, { stdio: 'pipe', maxBuffer: 2 ** 28, ...options });

/** @param {string} name */
function findProgram(name) {
  const file = process.platform === 'win32' ? `${name}.exe` : name;
  return (process.env.PATH ?? '')
    .split(path.delimiter)
    .map((folder) => path.join(folder, file))
    .find((candidate) => fs.existsSync(candidate));
}

/**
 * A file of the npm that started this script, or else of the one that came with Node.
 * @param {string} file
 */
function npmFile(file) {
  const npm = findProgram('npm');
  const clients = [process.env.npm_execpath, npm && fs.realpathSync(npm)];
  const homes = [
    ...clients.flatMap((client) => (client ? [path.join(client, '../..')] : [])),
    path.join(process.execPath, '../../lib/node_modules/npm'),
    path.join(process.execPath, '../node_modules/npm'),
  ];
  const found = homes
    .map((home) => path.join(home, file))
    .find((candidate) => fs.existsSync(candidate));
  if (!found) throw new Error(`Cannot find npm's ${file}. Install npm, and run this through it.`);
  return found;
}

/**
 * Returns what it printed.
 * @param {string[]} args
 * @param {string} cwd
 */
const npm = (args, cwd) =>
  execFileSync(process.execPath, [npmFile('bin/npm-cli.js'), ...args], {
    cwd,
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'inherit'],
  });

/**
 * npm 12 prints an object by the package's name, where earlier ones print a list.
 * @type {(flags: string[], cwd: string) => { filename: string, files: { path: string }[] }}
 */
const npmPack = (flags, cwd) =>
  Object.values(JSON.parse(npm(['pack', '--json', ...flags], cwd)))[0];

/**
 * The command that runs another under that Node major.
 * @param {number} major
 * @param {string[]} words
 * @returns {[command: string, args: string[]]}
 */
const withNode = (major, words) =>
  parseInt(process.versions.node) === major
    ? [words[0] === 'node' ? process.execPath : words[0], words.slice(1)]
    : [path.join(root, 'scripts/with-node'), [String(major), ...words]];

/**
 * Runs a script's work, and reports a failure without a stack trace.
 * @param {() => unknown} work
 */
async function main(work) {
  try {
    await work();
  } catch (error) {
    console.error(error instanceof Error ? error.message : error);
    process.exitCode = 1;
  }
}

module.exports = {
  NODE_MAJORS,
  root,
  cache,
  userCache,
  run,
  runQuietly,
  findProgram,
  npm,
  npmFile,
  npmPack,
  withNode,
  main,
};
