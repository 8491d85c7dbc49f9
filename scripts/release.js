'use strict';
// Packs a tarball that installs without a compiler or any script. It publishes nothing.
//   node scripts/release.js [PLATFORM ...]     default: all of Linux's, each for every Node major
//   node scripts/release.js --as-built         packs what prebuilds/ has, from any platform
const fs = require('node:fs');
const path = require('node:path');
const { NODE_MAJORS, cache, main, npmPack, root, run, withNode } = require('./run.js');
const { PLATFORMS } = require('./toolchains.js');

/** @param {string} staging */
function stage(staging) {
  const { files } = npmPack(['--dry-run', '--ignore-scripts'], root);
  fs.rmSync(staging, { recursive: true, force: true });
  for (const file of files) fs.cpSync(path.join(root, file.path), path.join(staging, file.path));
  // Package managers take a binding.gyp or an install script to mean that they must build, and some
  // then refuse the package. `heapline build` is there for a platform without a binary.
  fs.renameSync(path.join(staging, 'binding.gyp'), path.join(staging, 'heapline.gyp'));
  const { scripts, devDependencies, ...manifest } = JSON.parse(
    fs.readFileSync(path.join(root, 'package.json'), 'utf8'),
  );
  const released = {
    ...manifest,
    files: manifest.files.map((/** @type {string} */ name) =>
      name.replace('binding.gyp', 'heapline.gyp'),
    ),
  };
  fs.writeFileSync(path.join(staging, 'package.json'), `${JSON.stringify(released, null, 2)}\n`);
}

main(() => {
  require('./third-party.js').includeFolder('json');
  const staging = path.join(cache, 'release');
  stage(staging);
  if (!process.argv.includes('--as-built')) {
    fs.rmSync(path.join(staging, 'prebuilds'), { recursive: true, force: true });
    for (const platform of process.argv.length > 2 ? process.argv.slice(2) : PLATFORMS)
      for (const major of NODE_MAJORS)
        run(...withNode(major, ['node', 'scripts/build-portable.js', platform, staging]));
  }
  const out = path.join(root, 'out');
  fs.mkdirSync(out, { recursive: true });
  const { filename } = npmPack(['--pack-destination', out], staging);
  console.log(path.join(out, filename));
});
