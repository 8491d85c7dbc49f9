'use strict';
// Runs tests with a release's binary, for the Node major that runs this script. Those for glibc run
// on version 2.28. For musl it needs `patchelf`.
//   node scripts/check-portable.js PLATFORM [test file's name ...]
const fs = require('node:fs');
const path = require('node:path');
const { buildPortable } = require('./build-portable.js');
const { nodeCommand } = require('./foreign-node.js');
const { cache, main, root, run } = require('./run.js');
const { compilerFor } = require('./toolchains.js');

const TESTS = ['memory', 'walker-oracle', 'walker-timeline', 'native-sampler'];
/** These depend on a program's pace, or on its being Node to /proc, and so rule out emulation. */
const OF_COMMANDS = ['hunt-census', 'diagnose', 'run', 'attach'];

main(() => {
  const [platform, ...names] = process.argv.slice(2);
  const words = nodeCommand(platform).map((word) => JSON.stringify(word));
  const folder = path.join(cache, `check-${platform}-${process.versions.modules}`);
  fs.rmSync(folder, { recursive: true, force: true });
  for (const name of ['package.json', 'bench', 'dist', 'examples', 'lib', 'scripts', 'src', 'test'])
    fs.cpSync(path.join(root, name), path.join(folder, name), { recursive: true });
  fs.symlinkSync(path.join(root, 'node_modules'), path.join(folder, 'node_modules'));
  buildPortable(platform, folder);

  // The tests start Node by process.execPath, and build their addons with $CXX and Node's headers.
  const [node, preload] = ['bin/node', 'exec-path.js'].map((name) => path.join(folder, name));
  for (const name of ['bin', '.cache']) fs.mkdirSync(path.join(folder, name));
  fs.symlinkSync(path.join(process.execPath, '../../include'), path.join(folder, 'include'));
  if (words.length === 1) {
    fs.symlinkSync(JSON.parse(words[0]), node);
  } else {
    fs.writeFileSync(node, `#!/bin/sh\nexec ${words.join(' ')} -r "${preload}" "$@"\n`, {
      mode: 0o755,
    });
    fs.writeFileSync(preload, `process.execPath = ${JSON.stringify(node)};\n`);
  }
  const usual = [...TESTS, ...(words.length === 1 ? OF_COMMANDS : [])];
  const files = (names.length > 0 ? names : usual).map((name) => `test/${name}.test.js`);
  run(node, ['--test', '--test-reporter=spec', '--test-concurrency=2', ...files], {
    cwd: folder,
    env: {
      ...process.env,
      IS_FOREIGN_NODE: '1',
      CXX: compilerFor(platform),
      PATH: `${path.dirname(node)}:${process.env.PATH}`,
    },
  });
});
