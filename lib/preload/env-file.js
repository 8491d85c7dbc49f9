'use strict';
// Node takes NODE_OPTIONS from an --env-file only if the environment has none, and our preload has
// put one there. V8 has read its flags by now, so the process has to start again with both.
const fs = require('node:fs');
const { parseEnv } = require('node:util');
const { descriptorsOf, readLink, readProc } = require('../attach/proc.js');
const { withPreload } = require('./option.js');

/** @returns {string | undefined} From the last of the files that has any. */
function nodeOptionsInFiles() {
  const files = process.execArgv.flatMap((flag, at) => {
    const [isOne, , file] = /^--env-file(-if-exists)?(?:=(.*))?$/s.exec(flag) ?? [];
    return isOne ? (file ?? process.execArgv[at + 1]) : [];
  });
  return files
    .filter((file) => fs.statSync(file, { throwIfNoEntry: false })?.isFile())
    .map(
      (file) =>
        /** @type {NodeJS.ProcessEnv} */ (parseEnv(fs.readFileSync(file, 'utf8'))).NODE_OPTIONS,
    )
    .findLast((value) => value !== undefined);
}

/** By now Node has opened only event loops, and pipes of which it has both ends. */
function inheritedDescriptors() {
  const all = descriptorsOf(process.pid).map((fd) => ({
    fd,
    file: readLink(process.pid, `fd/${fd}`) ?? '',
  }));
  const firstOwn = all.findIndex(({ file }) => file.startsWith('anon_inode:'));
  const isOwn = (/** @type {(typeof all)[0]} */ { fd, file }) =>
    file.startsWith('anon_inode:') ||
    (file.startsWith('pipe:') &&
      all.slice(firstOwn).some((other) => other.file === file && other.fd !== fd));
  return all.flatMap((one, at) => (at < firstOwn || (one.file && !isOwn(one)) ? one.fd : []));
}

/**
 * Returns only if there is nothing to do, or no way to do it.
 * @param {import('./option.js').Preload} preload
 */
function restartWithEnvFile(preload) {
  const nodeOptions = nodeOptionsInFiles();
  if (!nodeOptions) return;
  /** @param {string} name */
  const wordsOf = (name) => readProc(process.pid, name).split('\0').slice(0, -1);
  const environment = wordsOf('environ').filter((pair) => !pair.startsWith('NODE_OPTIONS='));
  // A title takes the place of the command line.
  const hasTitle = process.execArgv.some((flag) => flag.startsWith('--title'));
  try {
    require('../native/load.js').native.restart(
      hasTitle
        ? [process.execPath, ...process.execArgv, ...process.argv.slice(1)]
        : wordsOf('cmdline'),
      [...environment, `NODE_OPTIONS=${withPreload(preload, nodeOptions, [])}`],
      inheritedDescriptors(),
    );
  } catch {
    // The binary does not load here, which the report will say.
  }
  console.error(
    'heapline: the NODE_OPTIONS in the --env-file have no effect here. Set them in the environment.',
  );
}

module.exports = { restartWithEnvFile };
