'use strict';
// The one place that loads the addon. It calls V8 directly, so a binary fits one Node major only.
const fs = require('node:fs');
const path = require('node:path');
const { codedError, messageOf, rebuild } = require('../errors.js');
const {
  NO_BINARY,
  binaryPath,
  compiledPath,
  compressesPointers,
  isBundled,
} = require('./binary-path.js');

/** As it was when heapline was loaded, since a program may change NODE_OPTIONS for its children. */
const COMMAND_LINE = [process.env.NODE_OPTIONS, ...process.execArgv].join(' ');

/** @param {string[]} problems */
const refuse = (problems) =>
  codedError(
    problems.length > 0 ? 'BINARY_MISMATCH' : 'BINARY_MISSING',
    [NO_BINARY.problem, ...problems, NO_BINARY.remedy].join(' '),
  );

function findAddon() {
  if (isBundled)
    throw codedError(
      'BINARY_MISSING',
      "heapline has been bundled, and so cannot find its binary. Keep it out of the bundle: pass --external:heapline to esbuild, or list it in webpack's externals, Vite's build.rollupOptions.external or Next's serverExternalPackages.",
    );
  const problems = [];
  for (const file of [binaryPath, compiledPath]) {
    if (!fs.existsSync(file)) continue;
    try {
      const addon = require(file);
      if (String(addon.abi) !== process.versions.modules)
        problems.push(`${file} was built for Node ${addon.nodeMajor} (ABI ${addon.abi}).`);
      else if (addon.compressesPointers !== compressesPointers)
        problems.push(
          `${file} was built for a Node ${compressesPointers ? 'without' : 'with'} pointer compression.`,
        );
      else return addon;
    } catch (error) {
      if (/** @type {NodeJS.ErrnoException} */ (error).code === 'ERR_DLOPEN_DISABLED')
        throw codedError(
          'UNSUPPORTED',
          'This process may load no addon, and heapline is one. Start it without --no-addons, or with --allow-addons under --permission.',
        );
      problems.push(
        `${file} does not load, so it was built for another Node or system (${messageOf(error)}).`,
      );
    }
  }
  const folder = path.dirname(binaryPath);
  const others = fs.existsSync(folder)
    ? fs.readdirSync(folder).flatMap((name) => /^abi-(\d+)\.node$/.exec(name)?.[1] ?? [])
    : [];
  if (problems.length === 0 && others.length > 0)
    problems.push(`It was built for another Node major (ABI ${others.join(', ')}).`);
  throw refuse(problems);
}

/** @returns {import('./binding').Binding} */
function load() {
  const addon = findAddon();
  addon.setCommandLine(COMMAND_LINE);
  const guarded = Object.entries(addon).map(([name, call]) => [
    name,
    /** @param {unknown[]} args */
    (...args) => {
      try {
        return call(...args);
      } catch (error) {
        throw rebuild(error);
      }
    },
  ]);
  return Object.fromEntries(guarded);
}

module.exports = { COMMAND_LINE, native: load() };
