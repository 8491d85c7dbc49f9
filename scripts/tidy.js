'use strict';
// Runs clang-tidy. It takes seconds for each file, so one that has passed is not checked again until
// it changes, or a header, the rules or the tool does.
const { execFile } = require('node:child_process');
const { createHash } = require('node:crypto');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { promisify } = require('node:util');
const { root, userCache } = require('./run.js');
const { includeFolder } = require('./third-party.js');

/** @type {(program: string, args: string[]) => Promise<string>} */
const outputOf = async (program, args) =>
  (await promisify(execFile)(program, args, { cwd: root, maxBuffer: 2 ** 26 })).stdout;

function compilerFlags() {
  includeFolder('catch2');
  const nodePrefix = path.join(process.execPath, '../..');
  const systemFolders = [
    includeFolder('json'),
    require('./platform-words.js').platformWordsFolder(),
    path.join(root, 'node_modules/node-addon-api'),
    path.join(nodePrefix, 'include/node'),
    path.join(nodePrefix, 'include'),
  ];
  return [
    '-std=c++20',
    '-Isrc',
    '-DNAPI_CPP_EXCEPTIONS',
    '-DCATCH_CONFIG_FAST_COMPILE',
    ...systemFolders.flatMap((folder) => ['-idirafter', path.relative(root, folder)]),
  ];
}

/** @param {string[]} files */
async function tidy(files) {
  const flags = compilerFlags();
  const passed = path.join(userCache, 'tidy');
  fs.mkdirSync(passed, { recursive: true });
  const rules =
    (await outputOf('clang-tidy', ['--version'])).replace(/Host CPU.*/, '') +
    fs.readFileSync(path.join(root, '.clang-tidy'));

  /** @param {string} file */
  async function check(file) {
    // With its comments, since one of those can turn a rule off.
    const text = await outputOf('c++', ['-E', '-C', '-P', '-dD', ...flags, file]).catch(
      ({ message }) => Promise.reject(new Error(message)),
    );
    const mark = path.join(passed, createHash('sha256').update(rules).update(text).digest('hex'));
    if (fs.existsSync(mark)) return;
    await outputOf('clang-tidy', ['--quiet', file, '--', ...flags]);
    fs.writeFileSync(mark, '');
  }

  const queue = files.map((file) => path.relative(root, file));
  /** @type {string[]} */
  const complaints = [];
  const drain = async () => {
    for (let file; (file = queue.pop());)
      await check(file).catch((error) => complaints.push(error.stdout || error.message));
  };
  await Promise.all(Array.from({ length: os.availableParallelism() }, drain));
  if (complaints.length > 0) throw new Error(`${complaints.join('\n')}\nclang-tidy failed.`);
}

module.exports = { tidy };
