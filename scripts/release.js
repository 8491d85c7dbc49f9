'use strict';
// Packs a tarball that installs without a compiler or any script. It publishes nothing.
//   node scripts/release.js [--as-built]     --as-built packs what prebuilds/ has, from any platform
// Otherwise it builds for Linux on x64 and arm64, and for each Node major.
const fs = require('node:fs');
const path = require('node:path');
const { NODE_MAJORS, cache, main, npm, root, run, withNode } = require('./run.js');
const { ARCHES } = require('./toolchains.js');

/** @param {string} staging */
function stage(staging) {
  /** @type {[{ files: { path: string }[] }]} */
  const [{ files }] = JSON.parse(npm(['pack', '--dry-run', '--json', '--ignore-scripts'], root));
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
    for (const arch of Object.keys(ARCHES))
      for (const major of NODE_MAJORS)
        run(...withNode(major, ['node', 'scripts/build-portable.js', arch, staging]));
  }
  const out = path.join(root, 'out');
  fs.mkdirSync(out, { recursive: true });
  const [{ filename }] = JSON.parse(npm(['pack', '--json', '--pack-destination', out], staging));
  console.log(path.join(out, filename));
});
