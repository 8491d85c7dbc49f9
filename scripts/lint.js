'use strict';
// Checks formatting, lint rules and types. With --fix it formats instead.
//   node scripts/lint.js [--fix] [js] [cpp]
const { execFile } = require('node:child_process');
const os = require('node:os');
const path = require('node:path');
const { promisify } = require('node:util');
const { filesIn } = require('./gyp-inputs.js');
const { main, root, run } = require('./run.js');
const { includeFolder } = require('./third-party.js');

const cppFiles = ['src', 'test']
  .flatMap((folder) => filesIn(path.join(root, folder)))
  .filter((file) => /\.(cpp|h)$/.test(file));

/**
 * @param {string} script
 * @param {string[]} args
 */
const runPackage = (script, ...args) =>
  run(process.execPath, [path.join(root, 'node_modules', script), ...args]);

async function tidy() {
  includeFolder('catch2');
  const nodePrefix = path.join(process.execPath, '../..');
  const systemFolders = [
    includeFolder('json'),
    path.join(root, 'node_modules/node-addon-api'),
    path.join(nodePrefix, 'include/node'),
    path.join(nodePrefix, 'include'),
  ];
  const flags = [
    '-std=c++20',
    '-Isrc',
    '-DNAPI_CPP_EXCEPTIONS',
    '-DCATCH_CONFIG_FAST_COMPILE',
    ...systemFolders.flatMap((folder) => ['-idirafter', folder]),
  ];
  const queue = cppFiles.filter((file) => file.endsWith('.cpp'));
  /** @type {string[]} */
  const complaints = [];
  const drain = async () => {
    for (let file; (file = queue.pop());) {
      await promisify(execFile)('clang-tidy', ['--quiet', file, '--', ...flags], {
        cwd: root,
        maxBuffer: 2 ** 26,
      }).catch((error) => complaints.push(error.stdout || error.message));
    }
  };
  await Promise.all(Array.from({ length: os.availableParallelism() }, drain));
  if (complaints.length > 0) throw new Error(`${complaints.join('\n')}\nclang-tidy failed.`);
}

main(async () => {
  const args = process.argv.slice(2);
  /** @param {string} language */
  const wants = (language) => args.includes(language) || !args.some((arg) => !arg.startsWith('-'));
  if (args.includes('--fix')) {
    run('clang-format', ['-i', ...cppFiles]);
    runPackage('prettier/bin/prettier.cjs', '--write', '--log-level=warn', '.');
    return;
  }
  if (wants('js')) {
    runPackage('prettier/bin/prettier.cjs', '--check', '--log-level=warn', '.');
    runPackage('eslint/bin/eslint.js', '--max-warnings=0', '.');
    runPackage('typescript/bin/tsc', '--strict');
  }
  if (wants('cpp')) {
    run('clang-format', ['--dry-run', '--Werror', ...cppFiles]);
    await tidy();
  }
});
