'use strict';
// Checks formatting, lint rules and types. With --fix it formats instead.
//   node scripts/lint.js [--fix] [js] [cpp]
const path = require('node:path');
const { filesIn } = require('./gyp-inputs.js');
const { main, root, run } = require('./run.js');
const { tidy } = require('./tidy.js');

const cppFiles = ['src', 'test']
  .flatMap((folder) => filesIn(path.join(root, folder)))
  .filter((file) => /\.(cpp|h)$/.test(file));

/**
 * @param {string} script
 * @param {string[]} args
 */
const runPackage = (script, ...args) =>
  run(process.execPath, [path.join(root, 'node_modules', script), ...args]);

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
    await tidy(cppFiles.filter((file) => file.endsWith('.cpp')));
  }
});
