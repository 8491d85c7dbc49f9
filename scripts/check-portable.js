'use strict';
// Runs a release's Linux binaries on glibc 2.28: that for x64 directly, and that for arm64 under
// QEMU, which Debian has as qemu-user. It is for Node 20.
//   node scripts/check-portable.js x64|arm64 [test file's name ...]
const fs = require('node:fs');
const path = require('node:path');
const { buildPortable } = require('./build-portable.js');
const { cache, main, root, run } = require('./run.js');
const { armNode, portableGcc } = require('./toolchains.js');

const TESTS = ['memory', 'sampler', 'tracker', 'files', 'hunt-options', 'walker-oracle'];

/**
 * @param {import('./toolchains.js').Arch} arch
 * @returns {string[]} The command that starts Node with the old C library.
 */
function nodeCommand(arch) {
  const { compiler, sysroot } = portableGcc(arch);
  if (arch === 'arm64') return ['qemu-aarch64', '-L', sysroot, armNode()];
  const libraries = [path.join(sysroot, 'lib64'), path.join(compiler, '../../lib')];
  const loader = path.join(sysroot, 'lib64/ld-linux-x86-64.so.2');
  return [loader, '--library-path', libraries.join(':'), process.execPath];
}

main(() => {
  const [arch, ...names] = /** @type {[import('./toolchains.js').Arch, ...string[]]} */ (
    process.argv.slice(2)
  );
  const folder = path.join(cache, `check-${arch}`);
  fs.rmSync(folder, { recursive: true, force: true });
  for (const name of ['package.json', 'bench', 'examples', 'lib', 'scripts', 'src', 'test'])
    fs.cpSync(path.join(root, name), path.join(folder, name), { recursive: true });
  fs.symlinkSync(path.join(root, 'node_modules'), path.join(folder, 'node_modules'));
  buildPortable(arch, folder);

  // The tests start Node by process.execPath, and build their addons with $CXX and Node's headers.
  const [node, preload] = ['bin/node', 'exec-path.js'].map((name) => path.join(folder, name));
  for (const name of ['bin', '.cache']) fs.mkdirSync(path.join(folder, name));
  fs.symlinkSync(path.join(process.execPath, '../../include'), path.join(folder, 'include'));
  const words = nodeCommand(arch).map((word) => JSON.stringify(word));
  fs.writeFileSync(node, `#!/bin/sh\nexec ${words.join(' ')} -r "${preload}" "$@"\n`, {
    mode: 0o755,
  });
  fs.writeFileSync(preload, `process.execPath = ${JSON.stringify(node)};\n`);
  const files = (names.length > 0 ? names : TESTS).map((name) => `test/${name}.test.js`);
  run(node, ['--test', '--test-reporter=spec', '--test-concurrency=2', ...files], {
    cwd: folder,
    env: { ...process.env, CXX: portableGcc(arch).compiler },
  });
});
